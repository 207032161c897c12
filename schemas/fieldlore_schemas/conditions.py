"""When a piece of advice applies, as data that can be checked against a caller's facts."""

from math import inf, nextafter
from typing import Literal

from pydantic import Field

from fieldlore_schemas.envelope import Record, Text

Comparison = Literal["below", "at_most", "equal", "at_least", "above", "between"]


class Threshold(Record):
    """The amounts that meet a test. `low` and `high` are in SI base units, and null where there is no bound."""

    measured: Text  # such as "the oil temperature"; empty where the source leaves it unsaid
    comparison: Comparison
    numbers: list[float]  # in the source's unit: two for a range, otherwise one
    unit: Text  # as written; for a count, the thing counted
    dimension: str
    low: float | None = None
    high: float | None = None
    low_open: bool = False
    high_open: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest amount that meet it."""
        low, high = -inf if self.low is None else self.low, inf if self.high is None else self.high
        return nextafter(low, inf) if self.low_open else low, nextafter(high, -inf) if self.high_open else high


class Criterion(Record):
    """One test of a situation. When it is negated, it is met where its words, or its threshold, do not hold."""

    words: Text
    negated: bool = False
    quantity: Threshold | None = None


class AllOf(Record):
    """Tests that must hold together."""

    tests: list[Criterion]


class Conditions(Record):
    """Each list holds alternatives: one that is met is enough. An empty list asks nothing and excepts nothing."""

    trigger: list[AllOf] = Field(default_factory=list)
    prerequisites: list[AllOf] = Field(default_factory=list)
    exceptions: list[AllOf] = Field(default_factory=list)
