"""Finds the turns of a conversation that is written out as text or Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby, islice

from fieldlore_schemas.passages import Block
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.voices.labels import TIME, Label, label_at, speakers_among
from fieldlore_workers.read.voices.speakers import credit, is_part

_OPENING_BLOCKS = 200  # enough to tell a conversation from a document
_NEW_LINE = re.compile(r"\r\n?|\n")
_STAMP = re.compile(rf"\s*(?:(?=\\?[\[(]){TIME}\s*)?")
_INTERLUDES = {"break", "intro", "outro", "music", "sponsor", "advertisement"}
_TALK = re.compile(r"[?？我你您]|\b(?:I|[Ww]e|[Yy]ou|[Yy]es|[Yy]eah|[Tt]hanks)\b")


def with_turns(text: str, blocks: Iterable[Block], reading: Reading) -> Iterable[Block]:
    """The blocks of a conversation, each with its speaker. Those of any other document are left as they are."""
    rest = iter(blocks)
    opening = list(islice(rest, _OPENING_BLOCKS))
    if not _is_conversation(text, opening, reading):
        return chain(opening, rest)
    turns = _turns(text, [*opening, *rest], reading)
    return credit([(block, text[block.start : block.end]) for block in turns], reading)


def _is_conversation(text: str, blocks: list[Block], reading: Reading) -> bool:
    labels = [label for found in _labels(text, blocks, reading) for label in found]
    names = {label.name for label in labels}
    if not names:
        return False
    if {name.casefold() for name in names} & {name.strip().casefold() for name in reading.interviewers}:
        return True
    said = [block for block in _turns(text, blocks, reading) if block.practitioner]
    turns = [list(turn) for _, turn in groupby(said, lambda block: block.practitioner)]
    talking = sum(any(_TALK.search(text, block.start, block.end) for block in turn) for turn in turns)
    if len(names) < 2 or 4 * talking < len(turns):
        return False
    if sum(map(is_part, names)) >= 2 or all(label.is_timed for label in labels):
        return True
    # A form repeats its labels too, but only from one heading to the next.
    sections = [list(section) for _, section in groupby(turns, lambda turn: turn[0].headings)]
    returns = sum(len(section) - len({turn[0].practitioner for turn in section}) for section in sections)
    takes_turns = 4 * returns >= len(turns) or (len(names) == 2 and any(map(is_part, names)))
    return takes_turns and 2 * _length(said) >= _length(blocks)


def _length(blocks: list[Block]) -> int:
    return sum(block.end - block.start for block in blocks)


def _labels(text: str, blocks: list[Block], reading: Reading) -> list[list[Label]]:
    found = [list(_labels_in(text, block)) for block in blocks]
    speakers = speakers_among([label.name for labels in found for label in labels], reading)
    return [[label for label in labels if label.name in speakers] for labels in found]


def _labels_in(text: str, block: Block) -> Iterator[Label]:
    if block.role in ("paragraph", "item", "step"):
        starts = [block.start, *(line.end() for line in _NEW_LINE.finditer(text, block.start, block.end))]
        yield from filter(None, (label_at(text, start, block.end) for start in starts))


def _turns(text: str, blocks: list[Block], reading: Reading) -> Iterator[Block]:
    """A speaker goes on until the next label or heading."""
    speaker = None
    for block, labels in zip(blocks, _labels(text, blocks, reading), strict=True):
        speaker = None if block.role == "heading" else speaker
        for name, part in _parts(text, block, labels):
            is_interlude = name is not None and name.casefold() in _INTERLUDES
            speaker = name if name and not is_interlude else speaker
            role = "turn" if name or (speaker and block.role == "paragraph") else block.role
            if part.start < part.end:
                yield replace(part, role=role, practitioner=None if is_interlude else speaker, aside=is_interlude)


def _parts(text: str, block: Block, labels: list[Label]) -> Iterator[tuple[str | None, Block]]:
    """What comes before the block's first label, then what follows each."""
    line, counted = int(block.where.removeprefix("line ")), block.start
    openings = [(None, block.start), *((label.name, label.end) for label in labels)]
    for (name, start), end in zip(openings, [*(label.start for label in labels), block.end], strict=True):
        start = stamp.end() if (stamp := _STAMP.match(text, start, end)) else start
        line, counted = line + len(_NEW_LINE.findall(text, counted, start)), start
        yield name, replace(block, start=start, end=start + len(text[start:end].rstrip()), where=f"line {line}")
