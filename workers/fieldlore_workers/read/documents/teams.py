"""Meeting transcripts as Microsoft Teams saves them for Word: one paragraph a turn."""

import re
from dataclasses import replace

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.parts import Part, tidy
from fieldlore_workers.read.voices.speakers import credit
from fieldlore_workers.read.writer import Piece

_LAYOUTS = (
    re.compile(r"(?P<time>\d{1,2}:\d{1,2}:\d{1,2})\.\d{1,3} --> [\d:.]{5,14} ?\n(?P<speaker>[^\n]{1,80})\n"),
    re.compile(r"(?P<speaker>[^\n]{1,80}?) {2,8}(?P<time>(?:\d{1,2}:)?\d{1,2}:\d\d) ?\n"),
)


def turns(parts: list[Part]) -> list[Part]:
    """An agenda may hold a line that looks like a turn, so a transcript is a document made mostly of them."""
    heard = [_turn(part) if part.role == "paragraph" else part for part in parts]
    spoken = sum(part.role == "turn" for part in heard)
    return heard if 3 * spoken >= sum(part.role == "paragraph" for part in parts) else parts


def _turn(part: Part) -> Part:
    found = next(filter(None, (layout.match(part.words) for layout in _LAYOUTS)), None)
    if not found:
        return part
    time = ":".join(number.zfill(2) for number in ["0", *found["time"].split(":")][-3:])
    return Part(part.words[found.end() :], time, "turn", practitioner=tidy(found["speaker"]))


def credited(pieces: list[Piece], reading: Reading) -> list[Piece]:
    spoken = [(piece.block, piece.words) for piece in pieces if piece.block.role == "turn"]
    blocks = iter(credit(spoken, reading) if spoken else ())
    return [replace(piece, block=next(blocks)) if piece.block.role == "turn" else piece for piece in pieces]
