"""Brings the ways of writing one phrase to one form: "the max dose of aspirin" is "aspirin maximum dose"."""

import re
from functools import lru_cache

import snowballstemmer

from fieldlore_schemas.envelope import derive_id

_WORD = re.compile(r"(?<!\w)-\d+(?:\.\d+)*|\d+(?:\.\d+)+|[^\W_]+[+#]*|[^\w\s.,;:'’\"“”`()\[\]-]")
_UNSPOKEN = re.compile(r"['’]s\b|^An? |\ban? (?=\w)|\b(?:[Tt]he|[Yy]our|[Oo]ur)\b")
_LONGEST_STEMMED = 40
_SPELLED_OUT = {
    "max": "maximum",
    "maximal": "maximum",
    "min": "minimum",
    "minimal": "minimum",
    "avg": "average",
    "db": "database",
    "config": "configuration",
    "dosage": "dose",
    "temp": "temperature",
    "num": "number",
    "app": "application",
    "postgres": "postgresql",
}


def words(phrase: str) -> list[str]:
    owned_first = reversed(_UNSPOKEN.sub(" ", phrase).casefold().split(" of "))
    return [_SPELLED_OUT.get(word, word) for part in owned_first for word in _WORD.findall(part)]


def stems(phrase: str) -> list[str]:
    return [stem(word) for word in words(phrase)]


def stem(word: str) -> str:
    return _stem(word) if len(word) <= _LONGEST_STEMMED else word


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    # A final s can tell two names apart, and the short ones are mostly names: HTTP and HTTPS, TL and TLS.
    return str(snowballstemmer.stemmer("english").stemWord(word)) if re.search("[aeiouy]", word) else word


def subject_id(subject: str) -> str:
    """Spaces do not count, so "quick sort" is "quicksort", but those between numbers do."""
    return derive_id("s", "".join(f"{each} " if each[-1].isdigit() else each for each in stems(subject)) or subject)
