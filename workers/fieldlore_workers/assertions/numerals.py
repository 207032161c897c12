"""Rewrites numbers as plain digits: "half a minute" becomes "0.5 minute", and "1,200" becomes "1200"."""

import re
from decimal import Decimal

from text_to_num import alpha2digit

NUMBER = r"(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?(?!\d)"

_SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALED = re.compile(rf"(?<![\w.])({NUMBER})(k| thousand| million| billion| trillion)\b")
_GROUPED = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!,?\d)")
_SECOND = re.compile(r"\b(second)\b", re.IGNORECASE)
_ONE_UNIT = r"\ban? (?=(?:second|minute|hour|day|week|month|year|mile|inch|foot|lit(?:er|re)|kilo\w*|met(?:er|re))\b)"
_FRACTIONS = [
    (r"\b(\d+) and a half\b", r"\1.5"),
    (r"\ban? (\w+) and a half\b", r"1.5 \1"),
    (r"\bhalf (?:of )?an? ", "0.5 "),
    (r"\b(?:a )?quarter of an? ", "0.25 "),
    (r"\ba dozen\b", "12"),
    (r"\ba (?=10{2,}\b)", ""),
    (rf"(?:^|(?<=\bis )|(?<=\bin )|(?<=about )|(?<=most )|(?<=least )|(?<=than )){_ONE_UNIT}", "1 "),
]


def in_digits(text: str) -> str:
    text = _GROUPED.sub(lambda found: found[0].replace(",", ""), text.replace("−", "-"))
    text = _SCALED.sub(lambda found: f"{(Decimal(found[1]) * _SCALES[found[2].strip()]).normalize():f}", text)
    # The library would read "thirty second" as 32nd.
    parts = _SECOND.split(text)
    text = "".join(part if index % 2 else alpha2digit(part, "en", threshold=0) for index, part in enumerate(parts))
    for pattern, digits in _FRACTIONS:
        text = re.sub(pattern, digits, text, flags=re.IGNORECASE)
    return text


def last_place(number: str) -> float:
    """What one step of the last written digit is worth."""
    return 10.0 ** int(Decimal(number).as_tuple().exponent)
