"""Questions about what not to do. The embedder barely tells "do" from "don't", so these are ranked by rule."""

import re
from collections.abc import Mapping
from typing import Any

from fieldlore_workers.search.overlap import stems

KINDS = ("constraint", "negative_example")

# "The pump is not starting" has a "not", but asks for a remedy.
_ASKS = re.compile(
    r"\b(avoid(ed)?|never|mistakes|pitfalls?|anti-?patterns?|forbidden|prohibited|banned|don['’]ts|not to"
    r"|(should|must)(n['’]t|( \w+){0,4} not)|not (do|allowed))\b|不得|不能|不应|避免|禁止",
    re.I,
)
_NAMES_BANS = re.compile(r"\b(avoid(ed)?|never|mistakes|pitfalls?|don['’]ts)\b|避免", re.I)
_FORBIDS = re.compile(
    r"\b(avoid|never|((?<!\bwe )(?<!\bthey )do|should|must)( not|n['’]t))\b|不得|不能|不应|避免|禁止", re.I
)
_OBLIGES_NOT_TO = re.compile(r"\b(should|must)( not| never|n['’]t)\b|不得|禁止", re.I)


def asks_for_bans(asked: str) -> bool:
    return bool(_ASKS.search(asked))


def without_asking(asked: str) -> str:
    """A ban seldom has the word with which it is asked for."""
    return _NAMES_BANS.sub(" ", asked)


def strength(payload: Mapping[str, Any], sought: set[int]) -> float:
    """From 0 to 1. A ban is stronger for saying so, and for standing under a title that the question names."""
    forbids = bool(_FORBIDS.search(payload["statement"]))
    if not (payload["kind"] in KINDS if "kind" in payload else forbids):
        return 0
    title = stems((payload.get("topic") or "").partition(" > ")[0])
    return (1 + forbids + bool(_OBLIGES_NOT_TO.search(payload["statement"])) + (set() < title <= sought)) / 4
