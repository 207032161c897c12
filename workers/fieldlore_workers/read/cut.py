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
        if held and block.end - start > PASSAGE_CHARACTERS * (2 if _belongs_with(held[-1], block) else 1):
            yield Passage(start, text[start : block.start], tuple(held), markdown)
            start, held = block.start, []
        held.append(block)
    yield Passage(start, text[start:], tuple(held), markdown)


def _belongs_with(before: Block, block: Block) -> bool:
    return block.role in ("item", "step", "code") or block.depth > 0 or before.role == "heading"
