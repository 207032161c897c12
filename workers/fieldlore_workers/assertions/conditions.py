"""Finds the conditions around a statement, and normalises them."""

import re
from collections.abc import Iterable

from fieldlore_schemas.claims import Condition
from fieldlore_schemas.envelope import derive_id
from fieldlore_workers.assertions.numerals import in_digits
from fieldlore_workers.assertions.quantities import BOUND, quantity
from fieldlore_workers.assertions.words import stems

OPENER = (
    r"(?:on|in|for|when|whenever|if|with|without|under|at|below|above|during|after|before|unless|except|until|while"
    r"|once|using|inside|outside|by default|as of|as long as|provided)\b"
)
_TRAILING = re.compile(rf",? (?={OPENER})")
_NUMBERED = re.compile(rf"(?<![\w.-])(?:(?:{BOUND}|between|from) ?)?-?\d")
# These say only that the condition holds. "Unless", "without" and "before" say more, and so they stay.
_HOLDS = re.compile(r"^(?:(?:on|in|for|when|whenever|if|with|at|during|while|using|under(?! -?\d)) )+", re.IGNORECASE)
_FILLERS = {"is", "are", "it", "you", "case", "temperatur"}
_LONGEST = 300


def apart(phrase: str) -> tuple[str, list[str]]:
    """A phrase, and the conditions that trail it."""
    head, *tail = _TRAILING.split(phrase, maxsplit=1)
    return head, tail


def normalised(conditions: Iterable[str]) -> list[Condition]:
    found = {_condition(each.strip()) for each in conditions if each.strip()}
    return sorted(found, key=lambda each: (each.id, str(each.interval)))


def _condition(written: str) -> Condition:
    text = _HOLDS.sub("", in_digits(written) if len(written) <= _LONGEST else written)
    number = _NUMBERED.search(text.lower()) if len(text) <= _LONGEST else None
    amount = quantity(text[number.start() :]) if number else None
    # As numbers, versions 3.1 and 3.10 would be equal and 3.9 would follow both.
    if not number or not amount or (not amount.dimension and "." in amount.said):
        return Condition(id=derive_id("c", _gist(text)))
    around = _gist(f"{text[: number.start()]} {amount.counted} {amount.rest}")
    if re.search(r"\b(?:not|no|unless|except|until|without|outside)\b|n['’]t", text, re.IGNORECASE):
        return Condition(id=derive_id("c", around, amount.dimension, str(amount.exact)))
    return Condition(id=derive_id("c", around, amount.dimension), interval=amount.exact)


def _gist(text: str) -> list[str]:
    return [each for each in stems(text) if each not in _FILLERS]
