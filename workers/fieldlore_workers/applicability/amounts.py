"""Amounts as intervals in SI, compared exactly."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from fieldlore_schemas.conditions import Threshold
from fieldlore_workers.assertions.numerals import NUMBER
from fieldlore_workers.assertions.quantities import Quantity, quantity
from fieldlore_workers.operators.spelling import HAN, respelled

_START = re.compile(rf"(?:[<>≤≥] ?|\bbetween |(?<![A-Za-z\d.-]))[$€£]?-?{NUMBER}")
_CLOSED = str.maketrans("<>", "≤≥")  # then an open end is the very next float, as a threshold's is


@dataclass(frozen=True)
class Amount:
    dimension: str
    low: float
    high: float

    @classmethod
    def of(cls, limit: Threshold) -> Amount:
        return cls(limit.dimension, *limit.bounds)

    def within(self, other: Amount) -> bool | None:
        """None where it lies partly inside, as "over a minute" does in "under an hour"."""
        if other.low <= self.low and self.high <= other.high:
            return True
        return False if self.high < other.low or other.high < self.low else None

    def denied(self) -> Amount:
        """What is left. Of a range or a single value, that could be anything."""
        if self.low == -math.inf:
            return replace(self, low=math.nextafter(self.high, math.inf), high=math.inf)
        high = math.nextafter(self.low, -math.inf) if self.high == math.inf else math.inf
        return replace(self, low=-math.inf, high=high)


@lru_cache(maxsize=4096)
def amounts_in(text: str) -> tuple[Amount, ...]:
    text, found, end = re.sub(f"(?<![{HAN}])(?=[{HAN}])", " ; ", respelled(text)), [], 0
    for start in _START.finditer(text):
        if start.start() >= end and (read := quantity(text[start.start() :][:80].strip().translate(_CLOSED))):
            found.append(_interval(read, start[0][0]))
            end = start.start() + len(read.said)
    return tuple(found)


def _interval(read: Quantity, sign: str) -> Amount:
    low, high = read.exact.low, read.exact.high
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    low = math.nextafter(low, math.inf) if sign == ">" else low
    return Amount(read.dimension, low, math.nextafter(high, -math.inf) if sign == "<" else high)
