"""One step of an agent's standing, over arrays. A single score is a batch of one."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_streams.confidence.forecast import FORECAST, observe

Table = NDArray[Any]  # a structured array

SCORE, CONTRADICTION, ENGAGEMENT, FIELD = range(4)  # in the order of StepKind

TERMS = np.dtype([(name, "f8") for name, field in FieldTerms.model_fields.items() if field.annotation is float])
# `efficacy` is this step's sample of it, or NaN where there is none.
SIGNAL = np.dtype(
    [("pass_rate", "f8"), ("penalty", "f8"), ("efficacy", "f8"), ("at", "i8"), ("novel", "?")], align=True
)
STANDING = np.dtype(
    [
        *((name, "<f8") for name in ("confidence", "efficacy", "curiosity", "utility", "passes", "fails")),
        *FORECAST,
        ("count", "<i8"),
        ("scored_at", "<i8"),
        ("familiar", "<i8"),  # tasks since a novel one
        ("drift", "<i8"),  # what the last step found
        ("measured", "?"),  # whether efficacy ever had a sample
        ("open", "?"),
    ],
    align=True,
)


def untried(count: int) -> Table:
    standings = np.zeros(count, STANDING)
    standings["confidence"] = standings["efficacy"] = standings["forecast"] = 0.5
    return standings


def relative(ratio: Any) -> Any:
    """A result relative to the human baseline, as a share: one half at par."""
    return ratio / (1 + ratio)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def advance(standings: Table, slots: Table, terms: Table, fields: Table, kind: int, signals: Table) -> Table:
    """Apply each signal to the standing in its slot, and return the standing after each."""
    after = np.empty(len(slots), standings.dtype)
    for row in range(len(slots)):
        now, field, signal = standings[slots[row]], terms[fields[row]], signals[row]
        if kind in (SCORE, CONTRADICTION):
            pass_rate = signal.pass_rate if kind == SCORE else now.confidence
            penalty = min(1.0, signal.penalty * field.multiplier)
            now.confidence = (1 - field.alpha) * now.confidence + field.alpha * pass_rate * (1 - penalty)
        if not np.isnan(signal.efficacy):
            now.efficacy = (1 - field.alpha) * now.efficacy + field.alpha * signal.efficacy
            now.measured = True
        now.drift = 0
        if kind == SCORE:
            now.count += 1
            now.scored_at = signal.at
            now.familiar = 0 if signal.novel else now.familiar + 1
            now.passes = field.discount * now.passes + signal.pass_rate
            now.fails = field.discount * now.fails + 1 - signal.pass_rate
            now.drift = observe(now, signal.pass_rate)
        _weigh(now, field)
        after[row] = now
    return after


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _weigh(now: Any, field: Any) -> None:
    """Curiosity is capped so that it is never more than half of utility."""
    earned = field.efficacy_weight * now.efficacy + field.confidence_weight * now.confidence
    now.curiosity = field.curiosity_ceiling * (1 - now.confidence) * (1 + field.growth * np.log1p(now.familiar))
    if field.curiosity_weight * now.curiosity > earned:
        now.curiosity = earned / field.curiosity_weight
    now.utility = earned + field.curiosity_weight * now.curiosity
