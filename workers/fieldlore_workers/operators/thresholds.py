"""Reads the one amount in a test, such as "the oil is above 90 °C", as an interval in SI."""

import re

from fieldlore_schemas.conditions import Comparison, Threshold
from fieldlore_workers.assertions.numerals import NUMBER
from fieldlore_workers.assertions.quantities import quantity
from fieldlore_workers.operators.spelling import HAN, as_written, respelled

_COMPARISONS: dict[str, Comparison] = {"<": "below", "≤": "at_most", "≥": "at_least", ">": "above"}
_START = re.compile(rf"(?:(?P<sign>[<>≤≥]) ?|\b(?:between|from) |(?<![A-Za-z\d.-]))[$€£]?-?{NUMBER}")
_HAN_RANGE = re.compile(r" ?[至到~] ?(?=\d)")
_UNDECIDED = re.compile(r"[\d<>≤≥或]|\b(?:or|and)\b")
_LINKING = re.compile(
    r"(?:(?:^| )(?:is|are|was|were|has|have|been|goes|gets|rises|climbs|falls|drops|stays|remains|reads|for|of|at"
    r"|there))+$|[在为是]$",
    re.IGNORECASE,
)


def threshold(words: str) -> Threshold | None:
    """None unless the test holds exactly one amount or range, and it is clear how it is meant."""
    text = _HAN_RANGE.sub(" to ", respelled(words))
    if not (start := _START.search(text)):
        return None
    phrase = re.sub(f"(?=[{HAN}])", " ; ", text[start.end("sign") if start["sign"] else start.start() :], count=1)
    amount = quantity(phrase.strip())
    if not amount or _UNDECIDED.search(amount.rest) or amount.exact.low is None or amount.exact.high is None:
        return None
    numbers = [float(number) for number in re.findall(rf"(?:(?<![\w%])-)?{NUMBER}", amount.said)]
    is_range = amount.exact.low != amount.exact.high
    # A number with neither unit nor comparison is as likely a name ("error 503"), and versions do not order as numbers.
    is_name = not amount.dimension and (not (start["sign"] or is_range) or re.search(r"(?i)version|版本", text))
    if is_name or len(numbers) != 1 + is_range or (is_range and (start["sign"] or " or " in amount.said)):
        return None
    comparison = _COMPARISONS.get(start["sign"], "between" if is_range else "equal")
    money = re.search("[$€£]", amount.said)
    unit = money[0] if money else re.split(NUMBER, amount.said)[-1].strip(" -")
    return Threshold(
        measured=_LINKING.sub("", text[: start.start()].strip()),
        comparison=comparison,
        numbers=numbers,
        unit=as_written(unit, words),
        dimension=amount.dimension,
        low=None if comparison in ("below", "at_most") else amount.exact.low,
        high=None if comparison in ("above", "at_least") else amount.exact.high,
        low_open=comparison == "above",
        high_open=comparison == "below",
    )
