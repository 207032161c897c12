"""Whether two claims can both be true. When that is unsure, they can."""

import math

from fieldlore_schemas.claims import Claim, Condition, Interval

_OPPOSITE = 1.0
# Two names may be one thing, and a loose bound on growth is still a bound.
_DIFFERENT = 0.8
_NEAR_MISS = 0.5


def severity(a: Claim, b: Claim) -> float:
    """0 when the claims do not contradict each other, otherwise up to 1. The order does not matter."""
    if not (_comparable(a, b) and _hold_together(a.conditions, b.conditions)):
        return 0.0
    if a.affirmed != b.affirmed:
        return _OPPOSITE if (a.terms, a.interval) == (b.terms, b.interval) else 0.0
    if not a.affirmed or a.sort == "calculation":
        return 0.0
    if a.interval and b.interval:
        return _distance(a.interval, b.interval)
    return 0.0 if _one_name(a, b) else _DIFFERENT


def restates(a: Claim, b: Claim) -> bool:
    """Whether `b` answers the question that `a` did, and so would replace it in a memory."""
    return _comparable(a, b) and set(a.conditions) == set(b.conditions)


def _comparable(a: Claim, b: Claim) -> bool:
    alike = (a.subject_id, a.sort, a.dimension) == (b.subject_id, b.sort, b.dimension)
    return alike and (a.sort != "quantity" or _one_name(a, b))


def _one_name(a: Claim, b: Claim) -> bool:
    """Whether one's terms only spell out the other's: "20" and "20 connections", "Einstein" and "Albert Einstein"."""
    ours, theirs = set(a.terms), set(b.terms)
    return ours <= theirs or theirs <= ours


def _hold_together(ours: list[Condition], theirs: list[Condition]) -> bool:
    """Whether both name the same circumstances, and some case falls under all of them."""
    if {each.id for each in ours} != {each.id for each in theirs}:
        return False
    if set(ours) == set(theirs):
        return True
    shared: dict[str, tuple[float, float]] = {}
    for condition in (*ours, *theirs):
        low, high = _ends(condition.interval or Interval())
        known_low, known_high = shared.get(condition.id, (low, high))
        shared[condition.id] = max(low, known_low), min(high, known_high)
    return all(low <= high for low, high in shared.values())


def _distance(a: Interval, b: Interval) -> float:
    """From a half, for intervals that nearly touch, to 1 for those far apart."""
    (a_low, a_high), (b_low, b_high) = _ends(a), _ends(b)
    above, below = max(a_low, b_low), min(a_high, b_high)
    if above <= below:
        return 0.0
    gap = min(1.0, (above - below) / max(abs(above), abs(below)))
    return _NEAR_MISS + (1 - _NEAR_MISS) * gap


def _ends(interval: Interval) -> tuple[float, float]:
    return -math.inf if interval.low is None else interval.low, math.inf if interval.high is None else interval.high
