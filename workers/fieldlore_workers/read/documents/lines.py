"""Joins the lines of a printed or scanned page into paragraphs, list items and headings."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from fieldlore_workers.read.documents.parts import LONGEST_HEADING, Part, has_marker, prose

_COLUMNS = 6  # how many paragraphs may be under way side by side
_UNSPACED = re.compile(r"[\u3000-\u9fff\uff00-\uffef]{2}|[^\W\d]-\Z")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)]?\Z")


@dataclass(frozen=True, slots=True)
class Line:
    words: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool = False
    scanned: bool = False  # then its size is only the height of a box drawn around it


def paragraphs(lines: Iterable[Line]) -> list[list[Line]]:
    found: list[list[Line]] = []
    for line in lines:
        above = next((held for held in reversed(found[-_COLUMNS:]) if _is_under(held[-1], line)), None)
        if above and _carries_on(above, line):
            above.append(line)
        else:
            found.append([line])
    return found


def _is_under(above: Line, line: Line) -> bool:
    return above.left < line.right and line.left < above.right and above.top < line.top


def _carries_on(paragraph: list[Line], line: Line) -> bool:
    last = paragraph[-1]
    gap, ended = (line.top - last.bottom) / max(line.size, 1), ends_sentence(last.words)
    if has_marker(line.words) or abs(last.size - line.size) > line.size * (0.4 if line.scanned else 0.08):
        return False
    if not ended and line.words[0].islower():
        return gap < 1.6  # double spacing
    # A line that left room for the next word was ended on purpose.
    word = (line.right - line.left) * min(len(line.words.split()[0]) + 2, 12) / len(line.words)
    is_short = last.right + word < max(line.right, paragraph[0].right)
    if last.bold and not ended and (line.bold or len(paragraph) == 1):  # a heading, which is broken where it looks best
        return gap < 0.6 and line.bold
    return gap < 0.6 and not is_short


def ends_sentence(words: str) -> bool:
    return bool(_SENTENCE_END.search(words[-2:]))


def joined(before: str, after: str) -> str:
    """Chinese has no spaces between words, and a hyphen is kept: it may belong to the word."""
    is_tight = _UNSPACED.fullmatch(before[-1:] + after[:1]) or _UNSPACED.fullmatch(before[-2:])
    return before + ("" if is_tight and not before.endswith(" ") else " ") + after


def sizes(lines: Iterable[Line]) -> Counter[int]:
    """How many characters are set in each size. The commonest is the body text's."""
    counted = Counter[int]()
    for line in lines:
        counted[round(line.size)] += 0 if line.scanned else len(line.words)
    return counted


def as_part(paragraph: list[Line], where: str, body_size: float) -> Part:
    words, size = reduce(joined, (line.words for line in paragraph)), paragraph[0].size
    is_larger = size > 1.15 * body_size and not words.endswith((".", "。"))
    is_bold = all(line.bold for line in paragraph) and size > 0.95 * body_size and not ends_sentence(words)
    stands_out = is_larger or (is_bold and prose(words, where).role != "item" and len(words) < 80)
    if stands_out and len(words) <= LONGEST_HEADING and not paragraph[0].scanned and re.search(r"[^\W\d]{2}", words):
        return Part(words, where, "heading", level=1000 - round(size))  # larger type is further out
    return prose(words, where)


def nested(parts: list[Part], paragraphs: list[list[Line]]) -> list[Part]:
    """An item that is indented a little from the item before it is nested in that one."""
    margins: list[float] = []
    placed = []
    for part, (first, *_) in zip(parts, paragraphs, strict=True):
        is_item = part.role in ("item", "step")
        margins = [left for left in margins if is_item and first.size / 2 < first.left - left < first.size * 8]
        placed.append(replace(part, depth=len(margins)))
        margins += [first.left] * is_item
    return placed
