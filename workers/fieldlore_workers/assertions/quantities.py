"""Reads a quantity at the start of a phrase, as the interval of values that would make it true."""

import re
from dataclasses import dataclass

from fieldlore_schemas.claims import Interval
from fieldlore_workers.assertions.numerals import NUMBER, last_place
from fieldlore_workers.assertions.units import Unit, unit

_BOUNDS = {
    "most": r"at most|up to|no more than|not more than|a maximum of|<=|≤",
    "least": r"at least|no less than|no fewer than|a minimum of|>=|≥",
    "under": r"less than|fewer than|lower than|under|below|<",
    "over": r"more than|greater than|higher than|over|above|exceeds?|>",
    "about": r"about|around|roughly|approximately|approx\.|nearly|almost|~|≈",
}
BOUND = "|".join(_BOUNDS.values())
_UNIT = r"(?:[°º][CF]?|[℃℉%]|[^\W\d][\w/·^-]{0,40})"
_QUANTITY = re.compile(
    rf"(?:(?:{'|'.join(f'(?P<{name}>{said})' for name, said in _BOUNDS.items())}|exactly|only|just) ?)?"
    rf"(?:(?P<between>between )|from )?(?P<money>[$€£])?(?P<low>-?{NUMBER})"
    rf"(?:(?: ?(?P<low_unit>{_UNIT}))??(?: to | ?[-–] ?|(?(between) and | or ))[$€£]?(?P<high>-?{NUMBER}))?"
    rf"(?![.,:/]\d)(?:[ -]?(?P<unit>{_UNIT}))?(?: ?(?:±|\+/-) ?(?P<margin>{NUMBER})(?: ?(?P<margin_unit>{_UNIT}))?)?",
    re.IGNORECASE,
)
_RESPELLED = [
    (re.compile(r"(?:degrees? |[°º] ?)([CF])(?:elsius|ahrenheit)?\b", re.IGNORECASE), lambda m: f"°{m[1].upper()}"),
    (re.compile(r"\bnewton met", re.IGNORECASE), lambda _: "newton-met"),
    (re.compile(r"(?<=\d )N m\b"), lambda _: "Nm"),
    (re.compile(r"(?<=\d )per cent\b"), lambda _: "%"),
    (re.compile(r" (?:per|an?) (\w+)"), lambda m: f"/{m[1]}" if unit(m[1]) else m[0]),
]
_OR_BEYOND = re.compile(r" or (?:(?P<most>less|fewer|lower|below|under)|more|higher|above|over|later|newer|longer)\b")
_NOT_A_NOUN = re.compile(r"(?:in|on|at|for|by|to|of|if|when|with|without|under|and|or|per|as|is|every|after|before)$")
_WIDEST_ROUNDING = 0.1
_ROUND_NUMBER = 0.005
_APPROXIMATE = 0.2
_JUST = 1e-9


@dataclass(frozen=True, slots=True)
class Quantity:
    dimension: str
    counted: str  # the noun of a count, such as "connections"
    exact: Interval  # as written
    allowed: Interval  # widened by what rounding may hide
    said: str
    rest: str


def quantity(phrase: str) -> Quantity | None:
    """The quantity that opens `phrase`, whose numbers are already in digits."""
    for pattern, spelling in _RESPELLED:
        phrase = pattern.sub(spelling, phrase)
    if not (found := _QUANTITY.match(phrase)):
        return None
    written, end = found["unit"] or "", found.end()
    if _NOT_A_NOUN.match(written) and not (written == "in" and end == len(phrase)):
        written, end = "", found.start("unit")
    measure, counted = _measure(written, found["money"])
    if re.search(r"\d|^(?:half|quarters?|dozen)$", counted):
        return None
    first = unit(found["low_unit"]) if found["low_unit"] else measure
    beyond = _OR_BEYOND.match(phrase, end := len(phrase[:end].rstrip()))
    rest = phrase[beyond.end() if beyond else end :]
    if first is None or first.dimension != measure.dimension or re.match(r" ?[-+*/×^\d]|\w| and \d", rest):
        return None
    bound = next((name for name in _BOUNDS if found[name]), ("most" if beyond["most"] else "least") if beyond else "")
    low, high = found["low"], found["high"] or found["low"]
    ends = [
        (first.in_si(float(low)), _slack(low, first, found)),
        (measure.in_si(float(high)), _slack(high, measure, found)),
    ]
    (least, below), (most, above) = sorted(ends)
    exact, allowed = _bounded(least, most, bound), _bounded(least - below, most + above, bound, loosely=True)
    return Quantity(measure.dimension, counted, exact, allowed, phrase[: len(phrase) - len(rest)], rest.strip())


def _measure(written: str, money: str | None) -> tuple[Unit, str]:
    if money:
        return Unit(f"currency {ord(money)}"), written
    if known := unit(written):
        return known, ""
    noun, _, period = written.partition("/")
    if per := unit(period):
        return Unit(f"per {per.dimension}", 1 / per.scale, leeway=per.leeway), noun
    return Unit(), written


def _slack(number: str, measure: Unit, found: re.Match[str]) -> float:
    """How far, in SI, the truth may lie from a number that is written this way."""
    size = abs(float(number))
    rounding = 0.499 * last_place(number)
    if not measure.zero:
        rounding = min(rounding, _WIDEST_ROUNDING * size)
    if measure.dimension and number.endswith("000") and "." not in number:
        rounding = _ROUND_NUMBER * size
    if found["about"]:
        rounding = max(0.499 * last_place(number), _APPROXIMATE * size)
    margin = float(found["margin"] or 0)
    if (apart := unit(found["margin_unit"] or "")) and apart != measure:
        margin *= size * apart.scale if apart.dimension == "percent" else apart.scale / measure.scale
    return (rounding + margin + measure.leeway * size) * measure.scale


def _bounded(low: float, high: float, bound: str, *, loosely: bool = False) -> Interval:
    # Twelve digits shed the noise of converting, so that equal amounts in other units are equal floats.
    low, high = float(f"{low:.12g}"), float(f"{high:.12g}")
    step = 0.0 if loosely or bound not in ("under", "over") else _JUST * (abs(high) or 1)
    if bound in ("most", "under"):
        return Interval(high=high - step)
    return Interval(low=low + step) if bound in ("least", "over") else Interval(low=low, high=high)
