"""Cuts a record's text into passages that can be worked on apart."""

import re
from collections.abc import Iterable, Iterator, Sequence

from fieldlore_schemas.passages import Block, Passage

PASSAGE_CHARACTERS = 20_000
# Best first. Each matches up to the last such place in a stretch.
_BREAKS = [re.compile(rf".*(?:{place})", re.DOTALL) for place in (r"[.!?]\s|[。！？]", r"\n", r"\s")]


def pieces(
    text: str, start: int, end: int, longest: int = PASSAGE_CHARACTERS, places: Sequence[re.Pattern[str]] = _BREAKS
) -> Iterator[tuple[int, int]]:
    """The span in parts that each fit a passage."""
    while end - start > longest:
        limit = start + longest
        breaks = (pattern.match(text, start + longest // 2, limit) for pattern in places)
        cut = next((found.end() for found in breaks if found), limit)
        yield start, cut
        start = cut
    if start < end:
        yield start, end


def into_passages(text: str, blocks: Iterable[Block], *, markdown: bool) -> Iterator[Passage]:
    start = 0
    held: list[Block] = []
    for block in blocks:
        full = block.end - start > PASSAGE_CHARACTERS * (2 if held and _belongs_with(held[-1], block) else 1)
        if full and (held or block.start - start > PASSAGE_CHARACTERS):
            yield from _closed(text, start, block.start, held, markdown)
            start, held = block.start, []
        held.append(block)
    yield from _closed(text, start, len(text), held, markdown)


def _closed(text: str, start: int, end: int, blocks: list[Block], markdown: bool) -> Iterator[Passage]:
    """What follows the last block, such as an embedded picture, may be long enough for passages of its own."""
    cut = min(end, max((block.end for block in blocks), default=start) + PASSAGE_CHARACTERS)
    yield Passage(start, text[start:cut], tuple(blocks), markdown)
    yield from (Passage(since, text[since:until], (), markdown) for since, until in pieces(text, cut, end))


def _belongs_with(before: Block, block: Block) -> bool:
    return block.role in ("item", "step", "code") or block.depth > 0 or before.role == "heading"
