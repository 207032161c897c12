"""Kleene's three-valued logic. Each result keeps the question that would settle it, or the test that did."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

Part = Literal["trigger", "exception", "prerequisite"]


@dataclass(frozen=True)
class Weighed:
    holds: bool | None
    follow_up: str | None = None  # when it is unknown
    unmet: str | None = None  # the test that decided it: a false trigger or prerequisite, or a true exception
    part: Part | None = None  # where that test stands, or the one that is asked about


def all_of(tests: Iterable[Weighed]) -> Weighed:
    return _settled(tests, by=False)


def any_of(tests: Iterable[Weighed]) -> Weighed:
    return _settled(tests, by=True)


def opposite(test: Weighed) -> Weighed:
    return test if test.holds is None else replace(test, holds=not test.holds)


def _settled(tests: Iterable[Weighed], *, by: bool) -> Weighed:
    """Takes no test after one that settles it, since each may cost a model's time."""
    seen = []
    for test in tests:
        if test.holds is by:
            return test
        seen.append(test)
    return next((test for test in seen if test.holds is None), seen[0] if seen else Weighed(not by))
