"""Whether advice applies in a situation: it does, it does not, or there is a question to ask."""

from fieldlore_workers.applicability.decision import applies
from fieldlore_workers.applicability.entailment import fetch_model
from fieldlore_workers.applicability.logic import Weighed
from fieldlore_workers.applicability.situation import Situation, apart
from fieldlore_workers.applicability.weigher import Weigher

__all__ = ["Situation", "Weighed", "Weigher", "apart", "applies", "fetch_model"]
