"""Checks a proposal against its source, and turns its conditions into data. No model takes part."""

from fieldlore_workers.operators.conditions import conditions_of
from fieldlore_workers.operators.refusals import Refusal, refusal_of

__all__ = ["Refusal", "conditions_of", "refusal_of"]
