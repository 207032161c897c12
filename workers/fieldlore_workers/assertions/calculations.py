"""Checks the equalities in a clause: arithmetic, conversions of units and bounds on growth."""

import re
from dataclasses import dataclass
from itertools import pairwise

from fieldlore_workers.assertions.algebra import Expression, expression
from fieldlore_workers.assertions.growth import growth
from fieldlore_workers.assertions.numerals import NUMBER, last_place
from fieldlore_workers.assertions.quantities import quantity
from fieldlore_workers.assertions.units import unit

_EQUALS = re.compile(r"( ?(?:(?<![<>!=])==?|≈) ?| (?:is equal to|is the same as|equals|is|are|makes|gives) )")
_IN_SIGNS = [
    (r"(?<=[\d)]) ?(?:x|times|multiplied by) ?(?=[\d(])(?<!\b0x)", " × "),
    (r"(?<=\d) plus ", " + "),
    (r"(?<=\d) minus ", " - "),
    (r"(?<=\d) divided by ", " / "),
    (r"(?<=\d) to the power of ", "^"),
    (r"(?<=\d) squared\b", "^2"),
    (r"(?<=\d) cubed\b", "^3"),
    (r"(?<=\d) percent\b", "%"),
    (r"(?:the )?square root of (\d+(?:\.\d+)?)", r"√\1"),
    (r"^there are (.+) in (.+)", r"\2 is \1"),
]
_MATHEMATICS = r"(?:[-+*/×÷·^√!()\d.%²³$ ]|sqrt|(?<=% )of)+"
# Anything else before the digits may be part of the sum, as in "half of 10 + 2" or "x + 3 × 2".
_LEADS = r"that|gets?|ha(?:ve|s)|us|compute|calculate|be|(?:need|take|cost|use|require|hold|leave|yield|total)s?"
_LEFT = re.compile(rf"(?:.*(?::|\b(?:{_LEADS})) )?({_MATHEMATICS})", re.IGNORECASE)
_RIGHT = re.compile(rf"(about |approximately |roughly |around |~)?({_MATHEMATICS})(?:(?<= )([a-z]+s|in total))?")
_OPERATION = re.compile(r"[\d)] ?[+*×÷·^]|[\d)] [-/] |% of|√|sqrt|\d[!²³]")
_BOUND = re.compile(r"(?:in )?([OΘΩ])\((.+)\)")
_APPROXIMATE = 0.2
_ROUND = 0.05
# Bits or bytes, and the physicist's calorie or the cook's.
_TWO_SIZES = re.compile(r"(?<![a-z])(?:[kmg]b|calories?)\b")


@dataclass(frozen=True, slots=True)
class Calculation:
    left: str
    right: str
    disproof: str = ""


def calculations(clause: str) -> list[Calculation]:
    """The equalities that can be checked in `clause`, whose numbers are already in digits."""
    for words, sign in _IN_SIGNS:
        clause = re.sub(words, sign, clause, flags=re.IGNORECASE)
    parts = _EQUALS.split(clause)
    found = (
        _arithmetic(left, sign.strip(), right) or _conversion(left, sign.strip(), right) or _bound(left, right)
        for (left, right), sign in zip(pairwise(parts[::2]), parts[1::2], strict=True)
    )
    return [each for each in found if each]


def _arithmetic(before: str, sign: str, after: str) -> Calculation | None:
    sum_, result = _LEFT.fullmatch(before), _RIGHT.fullmatch(after)
    if not sum_ or not result or unit(result[3] or ""):
        return None
    left, right = sum_[1].strip(), result[2].strip()
    # Without an equals sign, "24/7" is no division. "9-5" is no subtraction even with one.
    if not (_OPERATION.search(left) or (sign in ("=", "==", "≈") and "/" in left)) or re.search(r"[+-] ?[\d.]+%", left):
        return None
    truth, stated = _value(left), _value(right)
    if truth is None or stated is None:
        return None
    if _excusable(left, right, truth, stated, approximate=bool(result[1]) or sign == "≈"):
        return Calculation(left, right)
    shown = f"{_shown(truth * 100)}%" if right.endswith("%") else _shown(truth)
    return Calculation(left, right, f"{left.replace('**', '^').replace('*', '×')} is {shown}, not {right}")


def _value(text: str) -> Expression | None:
    built = expression(re.sub(rf"({NUMBER}) ?%", r"(\1/100)", text.replace("$", "")).replace(" of ", "*"))
    return built if built is not None and built.is_Rational else None


def _excusable(left: str, right: str, truth: Expression, stated: Expression, *, approximate: bool) -> bool:
    """Whether some ordinary reading makes the equality true."""
    if truth == stated or (approximate and abs(truth - stated) <= _APPROXIMATE * abs(truth)):
        return True
    if (bits := re.fullmatch(r"(\d+) ?\^ ?(\d+)", left)) and int(bits[1]) ^ int(bits[2]) == stated:
        return True
    if not (first := re.match(rf"\$?-?({NUMBER})( ?%)?", right)):
        return False
    # "17/20 × 100 = 85%", and running sums such as "2 + 3 = 5 × 2 = 10", are loose but not wrong.
    readings = [(stated, last_place(first[1]) / (100 if first[2] else 1))] if first[0] == right else []
    readings.append((_value(first[0].rstrip("% ")), last_place(first[1])))
    if (zeros := re.fullmatch(r"\$?\d*[1-9](0{3,})", right)) and abs(truth - stated) <= _ROUND * abs(truth):
        return bool(2 * abs(truth - stated) <= 10 ** len(zeros[1]))
    rounded = not truth.is_Integer
    return any(
        said is not None and (said == truth or (rounded and abs(truth - said) < max(0.999 * step, abs(truth) / 10**12)))
        for said, step in readings
    )


def _shown(number: Expression) -> str:
    return str(number) if number.is_Integer else f"{float(number):.10g}"


def _conversion(before: str, sign: str, after: str) -> Calculation | None:
    if _TWO_SIZES.search(f"{before} {after}"):
        return None
    given, stated = quantity(before), quantity(f"about {after}" if sign == "≈" else after)
    written = re.fullmatch(rf"(?:about )?-?{NUMBER} ?(\S+)", stated.said) if stated else None
    if not given or not stated or not written or given.rest or stated.rest or given.dimension != stated.dimension:
        return None
    source = re.fullmatch(rf"-?{NUMBER} ?(\S+)", given.said)
    ours, theirs = unit(source[1]) if source else None, unit(written[1])
    exact, low, high = given.exact.low, stated.allowed.low, stated.allowed.high
    if not ours or not theirs or ours == theirs or exact is None or low is None or high is None:
        return None
    # Rules of thumb, such as 2.2 lb to the kilogram, are off by up to a percent.
    leeway = abs(exact - theirs.zero) * (ours.leeway + 0.01)
    if low - leeway <= exact <= high + leeway:
        return Calculation(before, after)
    return Calculation(
        before, after, f"{before} is {(exact - theirs.zero) / theirs.scale:.6g} {written[1]}, not {after}"
    )


def _bound(before: str, after: str) -> Calculation | None:
    stated = _BOUND.fullmatch(after)
    # A bare name, as in "T(n)" or "ls", stands for a cost that is not given here.
    if not stated or not re.search(r"[+^*²³!]|log", before) or re.search(r"[A-Z]|\b[a-z]\(|[a-z]\*$", before):
        return None
    actual, bound = growth(before), growth(stated[2])
    if not actual or not bound or actual.variables != bound.variables or len(actual.variables) > 1:
        return None
    if stated[1] != "Ω" and not actual.within(bound):
        return Calculation(before, after, f"{before} grows faster than {stated[2]}, so it is not {after}")
    if stated[1] != "O" and not bound.within(actual):
        return Calculation(before, after, f"{before} grows more slowly than {stated[2]}, so it is not {after}")
    return Calculation(before, after)
