"""Whether an agent may answer in a field, and why."""

from collections.abc import Mapping
from typing import Any, get_args

import numba
import numpy as np
from scipy.special import betainc, betaincinv

from fieldlore_schemas.events.confidence import FieldTerms, Gate, Shortfall
from fieldlore_streams.confidence.formulas import Table

SHORTFALLS: tuple[Shortfall, ...] = get_args(Shortfall)
NONE, CONFIDENCE, EFFICACY, EVIDENCE = range(4)
RISK = 0.05  # the evidence bound is one-sided, at 95%, from a uniform prior


def shortfalls(after: Table, confidence_floor: Table, efficacy_floor: Table) -> Table:
    """For each standing, the first test that it fails."""
    found = np.where(after["measured"] & (after["efficacy"] < efficacy_floor), EFFICACY, EVIDENCE)
    found[after["confidence"] < confidence_floor] = CONFIDENCE
    asked = np.flatnonzero((found == EVIDENCE) & (after["count"] > 0))
    found[asked[_shown(after["passes"][asked] + 1, after["fails"][asked] + 1, confidence_floor[asked])]] = NONE
    return found


def _shown(a: Table, b: Table, floor: Table) -> Table:
    """Whether Beta(a, b) puts at most RISK below the floor.

    That integral is the dearest part of a step, so it is taken only where Cantelli's inequality cannot tell.
    """
    mean = a / (a + b)
    lead, spread = mean - floor, np.sqrt(mean * (1 - mean) / (a + b + 1))
    shown = lead > spread * np.sqrt(1 / RISK - 1)
    close = np.flatnonzero(~shown & (lead > -spread * np.sqrt(RISK / (1 - RISK))))
    shown[close] = betainc(a[close], b[close], floor[close]) <= RISK
    return np.asarray(shown)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def swing(standings: Table, slots: Table, shortfall: Table) -> Table:
    """Move each gate in turn, and say at which rows one changed."""
    changed = np.zeros(len(slots), np.bool_)
    for row in range(len(slots)):
        now, opens = standings[slots[row]], shortfall[row] == NONE
        changed[row] = now.open != opens
        now.open = opens
    return changed


def gate_of(step: Mapping[str, Any]) -> Gate:
    return "open" if step["shortfall"] == "none" else "closed"


def evidence_bound(step: Mapping[str, Any]) -> float:
    return float(betaincinv(step["passes"] + 1, step["fails"] + 1, RISK))


def highest_floor(discount: float) -> float:
    """Discounting caps the evidence, so even a perfect agent's bound stays under this."""
    return float(RISK ** (1 / (1 / (1 - discount) + 1))) if discount < 1 else 1.0


def reason_for(step: Mapping[str, Any]) -> str:
    confidence, floor = step["confidence"], step["confidence_floor"]
    if step["shortfall"] == "confidence":
        return f"confidence {_under(confidence, floor)} is below the floor of {floor:g}"
    if step["shortfall"] == "efficacy":
        needed = step["efficacy_floor"]
        return f"efficacy {_under(step['efficacy'], needed)} is below the floor of {needed:g}"
    if not step["count"]:
        return "no answer has been scored yet"
    scores = f"{step['count']:,} score{'s' * (step['count'] != 1)}"
    shown, bound = f"after {scores} the pass rate is shown to be at least", evidence_bound(step)
    if step["shortfall"] == "evidence":
        return f"too little evidence: {shown} {_under(bound, floor)}, and the floor is {floor:g}"
    return f"confidence {confidence:.3f} meets the floor of {floor:g}, and {shown} {bound:.3f}"


def shortfall_against(step: Mapping[str, Any], terms: FieldTerms) -> str:
    """Why a standing does not meet floors that were blended for one turn, or nothing if it does."""
    failed = {
        "confidence": step["confidence"] < terms.confidence_floor,
        "efficacy": step["efficacy"] is not None and step["efficacy"] < terms.efficacy_floor,
        "evidence": not step["count"] or evidence_bound(step) < terms.confidence_floor,
    }
    floors = {"confidence_floor": round(terms.confidence_floor, 3), "efficacy_floor": round(terms.efficacy_floor, 3)}
    if step["shortfall"] != "none":  # a blend may raise a field's own floors, but never lowers them
        return reason_for(step)
    return next((reason_for({**step, **floors, "shortfall": name}) for name, fails in failed.items() if fails), "")


def _under(share: float, floor: float) -> str:
    """Rounded so that it never reads as equal to the floor that it misses."""
    return f"{max(0, min(share, floor - 0.001)):.3f}"
