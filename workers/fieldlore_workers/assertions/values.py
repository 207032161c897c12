"""Normalises a value into the fields of a claim."""

import re
from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_workers.assertions.growth import growth
from fieldlore_workers.assertions.numerals import in_digits
from fieldlore_workers.assertions.quantities import quantity
from fieldlore_workers.assertions.words import stems

Fields = dict[str, Any]

_NAMED = {"constant": "1", "logarithmic": "log n", "linear": "n", "quadratic": "n^2", "cubic": "n^3"}
COMPLEXITY = re.compile(
    r"(?<!\w)(?P<bound>[OΘΩ])\((?P<formula>(?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)"
    rf"|(?<![\w-])(?P<named>{'|'.join(_NAMED)}) (?:time|space|memory)\b"
)
_STANCES = dict.fromkeys(("yes", "true", "do", "always", "on", "enabled"), True)
_STANCES |= dict.fromkeys(("no", "false", "avoid", "never", "off", "disabled"), False)
_LONGEST = 300
_MOST_TERMS = 8


def normalised(value: str, sort: str | None = None) -> Fields:
    """The first reading that fits. Anything can be a choice."""
    if sort == "choice" or len(value) > _LONGEST:
        return _choice(value)
    return _stance(value) or _complexity(value) or _quantity(value) or _choice(value)


def _stance(value: str) -> Fields | None:
    return {"sort": "stance", "affirmed": _STANCES[value.lower()]} if value.lower() in _STANCES else None


def _complexity(value: str) -> Fields | None:
    found = COMPLEXITY.fullmatch(value)
    if not found or not (grown := growth(found["formula"] or _NAMED[found["named"]])):
        return None
    # O(h) may well be O(log n), so only classes in the same variables compare.
    dimension = derive_id("v", grown.variables, found["bound"] == "Ω")
    return {"sort": "complexity", "dimension": dimension, "terms": [derive_id("t", grown.canonical)]}


def _quantity(value: str) -> Fields | None:
    if not (amount := quantity(in_digits(value))) or amount.rest:
        return None
    terms = [derive_id("t", stems(amount.counted))] if amount.counted else []
    return {"sort": "quantity", "dimension": amount.dimension, "interval": amount.allowed, "terms": terms}


def _choice(value: str) -> Fields:
    """A term for each word, so that "Einstein" agrees with "Albert Einstein"."""
    name = re.sub(r"^not ", "", value, flags=re.IGNORECASE)
    found = stems(re.sub(r"(?<=[A-Za-z])[- ]?(?=\d)", " ", name)) or [name]
    terms = {derive_id("t", each) for each in found} if len(found) <= _MOST_TERMS else {derive_id("t", found)}
    return {"sort": "choice", "terms": sorted(terms), "affirmed": name == value}
