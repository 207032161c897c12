"""Whether two pieces of advice apply in the same situations. Quantities are compared exactly."""

import math
from typing import Literal

from fieldlore_schemas.conditions import AllOf, Conditions, Criterion, Threshold
from fieldlore_workers.operators.marks import gist
from fieldlore_workers.operators.swaps import are_opposites

Scope = Literal["same", "overlapping", "disjoint", "unknown"]


def scope_of(one: Conditions, other: Conditions) -> Scope:
    ours, theirs = _ways(one), _ways(other)
    if _shape(ours) == _shape(theirs):
        return "same"
    if all(_exclude(a, b) or _excepted(a, other) or _excepted(b, one) for a in ours for b in theirs):
        return "disjoint"
    return "overlapping" if any(_meet(a, b) for a in ours for b in theirs) else "unknown"


def _ways(conditions: Conditions) -> list[list[Criterion]]:
    triggers, required = (each or [AllOf(tests=[])] for each in (conditions.trigger, conditions.prerequisites))
    return [[*trigger.tests, *needed.tests] for trigger in triggers for needed in required]


def _shape(ways: list[list[Criterion]]) -> set[frozenset[object]]:
    return {frozenset(map(_meaning, way)) for way in ways}


def _meaning(test: Criterion) -> tuple[object, ...]:
    said = gist(test.words)
    return test.negated, tuple(said.words), tuple((mark.sort, mark.value) for mark in said.marks)


def _excepted(way: list[Criterion], conditions: Conditions) -> bool:
    """Whether this situation is one that the other piece of advice makes an exception for."""
    return any(set(map(_meaning, each.tests)) <= set(map(_meaning, way)) for each in conditions.exceptions)


def _exclude(ours: list[Criterion], theirs: list[Criterion]) -> bool:
    return any(_cannot_both_hold(a, b) for a in ours for b in theirs)


def _meet(ours: list[Criterion], theirs: list[Criterion]) -> bool:
    """Whether one situation lies within the other, but for thresholds that overlap."""

    def within(narrow: list[Criterion], wide: list[Criterion]) -> bool:
        return all(any(_meaning(a) == _meaning(b) or _measure_alike(a, b) for a in narrow) for b in wide)

    return not _exclude(ours, theirs) and (within(ours, theirs) or within(theirs, ours))


def _cannot_both_hold(one: Criterion, other: Criterion) -> bool:
    if _meaning(one)[1:] == _meaning(other)[1:]:
        return one.negated != other.negated
    if one.quantity and other.quantity and _measure_alike(one, other):
        return not any(
            a[0] <= b[1] and b[0] <= a[1]
            for a in _ranges(one.quantity, one.negated)
            for b in _ranges(other.quantity, other.negated)
        )
    ours, theirs = set(gist(one.words).words), set(gist(other.words).words)
    return one.negated == other.negated and len(ours ^ theirs) == 2 and are_opposites(ours - theirs, theirs - ours)


def _measure_alike(one: Criterion, other: Criterion) -> bool:
    if not (one.quantity and other.quantity) or one.quantity.dimension != other.quantity.dimension:
        return False
    ours, theirs = (set(gist(each.measured).words) for each in (one.quantity, other.quantity))
    return ours <= theirs or theirs <= ours


def _ranges(amounts: Threshold, negated: bool) -> list[tuple[float, float]]:
    low, high = amounts.bounds
    outside = [(-math.inf, math.nextafter(low, -math.inf)), (math.nextafter(high, math.inf), math.inf)]
    return [(start, end) for start, end in outside if start < end] if negated else [(low, high)]
