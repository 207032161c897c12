"""Writes raised type on the line, so that ten to the fifth never reads as 105."""

import re
from collections.abc import Iterable
from itertools import groupby

_BASE = re.compile(
    r"(?:[\d)]|(?<![^\W\d])(?:[b-zB-HJ-Zα-ω]|[kcdmnµμ]?[mgslLAVWN]|ft|yd|mi|hr|min|sec|mol|Hz|[kM]?Pa|inch|met(?:er|re)s?)"
    r"|(?:\d ?|/)in)\Z"
)
_ORDINAL = re.compile(r"st|nd|rd|th|er|re|ème")
_NUMBERS = re.compile(r"\d[\d, –-]*")


class Raised(str):
    """Text that is set as a superscript."""


def on_the_line(runs: Iterable[str]) -> str:
    written = [""]
    for is_raised, same in groupby(filter(None, runs), lambda run: isinstance(run, Raised)):
        text = "".join(same)
        mark = text.strip()
        written.append(text.replace(mark, _lowered(mark, written[-1][-10:])) if is_raised and mark else text)
    return "".join(written)


def _lowered(mark: str, before: str) -> str:
    if _ORDINAL.fullmatch(mark) or mark.startswith("[") or not any(map(str.isalnum, mark)):
        return mark
    if _BASE.search(before) or (before[-1:].isalpha() and (mark[0] in "-−–" or mark[-1] in "+-−")):
        return "^" + mark.replace("−", "-").replace("–", "-")
    if not _NUMBERS.fullmatch(mark):
        return mark
    # A footnote's mark. After punctuation it would hide the end of the sentence.
    return "" if before.endswith(tuple('.,;:!?"”。，')) else f"[{mark}]"
