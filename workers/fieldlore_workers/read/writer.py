"""Writes out the text of a record whose file is not itself text, block by block, without holding it whole."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fieldlore_schemas.passages import Block, Passage
from fieldlore_workers.read import cut


@dataclass(frozen=True, slots=True)
class Piece:
    """A block's words. `label`, such as "Speaker: " or "- ", is in the record's text but outside the block's span."""

    words: str
    block: Block  # its start and end are set when it is written
    label: str = ""
    ending: str = "\n\n"


def written(pieces: Iterable[Piece]) -> Iterator[Passage]:
    """Pieces are gathered until there are enough for a few passages, and a case's stay together where they can."""
    start, length, texts, blocks = 0, 0, list[str](), list[Block]()
    for piece in pieces:
        enough = cut.PASSAGE_CHARACTERS * (
            0.8 if piece.block.case and blocks and piece.block.case != blocks[-1].case else 10
        )
        if length >= enough:
            yield from _passages(start, "".join(texts), blocks)
            start, length, texts, blocks = start + length, 0, [], []
        first = length + len(piece.label)
        spans = cut.pieces(piece.words, 0, len(piece.words))
        blocks += (replace(piece.block, start=first + since, end=first + until) for since, until in spans)
        texts += (piece.label, piece.words, piece.ending)
        length = first + len(piece.words) + len(piece.ending)
    if texts:
        yield from _passages(start, "".join(texts), blocks)


def _passages(start: int, text: str, blocks: list[Block]) -> Iterator[Passage]:
    return (moved(passage, start) for passage in cut.into_passages(text, blocks, markdown=False))


def moved(passage: Passage, by: int) -> Passage:
    blocks = tuple(replace(block, start=block.start + by, end=block.end + by) for block in passage.blocks)
    return replace(passage, start=passage.start + by, blocks=blocks)
