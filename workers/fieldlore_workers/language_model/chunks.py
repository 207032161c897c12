"""Cuts a passage's sentences into chunks, each with the neighbours that its first and last ones may depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fieldlore_schemas.passages import Block, Passage
from fieldlore_workers.extract.sentences import Sentence, sentences

_MOST_LINES = 40
_MOST_BYTES = 4_000  # bytes follow tokens across scripts better than letters do
_NEIGHBOURS = 2


@dataclass(frozen=True, slots=True)
class Line:
    sentence: Sentence
    block: Block
    above: tuple[int, ...]  # the positions of its headings and of its list's lead-ins

    @property
    def account(self) -> tuple[str, str | None]:
        return self.block.case, self.block.practitioner


@dataclass(frozen=True, slots=True)
class Chunk:
    lines: Sequence[Line]  # the whole passage's
    own: range

    def shown(self) -> dict[int, int]:
        """For each number that the model sees, the position of its line."""
        first, last = self.own[0], self.own[-1]
        before = (at for at in range(max(0, first - _NEIGHBOURS), first) if self._continues(at, first))
        after = (at for at in range(last + 1, len(self.lines))[:_NEIGHBOURS] if self._continues(at, last))
        return dict(enumerate(sorted({*self.lines[first].above, *before, *self.own, *after}), 1))

    def halves(self) -> tuple[Chunk, Chunk]:
        middle = (self.own.start + self.own.stop) / 2
        quarter = len(self.own) / 4
        cuts = [at for at in self.own[1:] if abs(at - middle) <= quarter or _seam(self.lines, at) == _NEW_ACCOUNT]
        cut = max(cuts, key=lambda at: (_seam(self.lines, at), -abs(at - middle)))
        return Chunk(self.lines, range(self.own.start, cut)), Chunk(self.lines, range(cut, self.own.stop))

    def _continues(self, neighbour: int, edge: int) -> bool:
        one, other = self.lines[neighbour], self.lines[edge]
        return one.account == other.account and one.block.headings == other.block.headings


def chunks(passage: Passage) -> Iterator[Chunk]:
    lines, start = _lines(passage), 0
    while start < len(lines):
        stop = _fits(lines, start)
        if stop < len(lines):
            stop = max(range((start + stop) // 2 + 1, stop + 1), key=lambda at: (_seam(lines, at), at))
        yield Chunk(lines, range(start, stop))
        start = stop


def _fits(lines: Sequence[Line], start: int) -> int:
    size = 0
    for at in range(start, stop := min(len(lines), start + _MOST_LINES)):
        size += len(lines[at].sentence.words.encode())
        if size > _MOST_BYTES and at > start:
            return at
    return stop


_IN_BLOCK, _IN_LIST, _NEW_BLOCK, _NEW_SECTION, _NEW_ACCOUNT = range(5)


def _seam(lines: Sequence[Line], at: int) -> int:
    """How little is lost by cutting just before this line."""
    before, here = lines[at - 1], lines[at]
    if before.account != here.account:
        return _NEW_ACCOUNT
    if before.block is here.block or before.block.role == "heading":
        return _IN_BLOCK
    if here.block.role == "heading":
        return _NEW_SECTION
    return _IN_LIST if here.block.role in ("item", "step", "code") else _NEW_BLOCK


def _lines(passage: Passage) -> list[Line]:
    lines: list[Line] = []
    headings: dict[tuple[str, str], int] = {}
    leads: dict[int, int] = {}  # the latest line at each depth; -1 is the prose before the list
    for block in sorted(passage.blocks, key=lambda block: block.role == "comment"):  # so that none breaks up a list
        if block.aside or not (said := sentences(passage, block)):
            continue
        depth = block.depth if block.role in ("item", "step") or block.depth else -1
        is_same_account = bool(lines) and lines[-1].account == (block.case, block.practitioner)
        leads = {level: at for level, at in leads.items() if level < depth and is_same_account}
        over = [headings[block.case, words] for words in block.headings if (block.case, words) in headings]
        lines += (Line(sentence, block, (*over, *leads.values())) for sentence in said)
        leads[depth] = len(lines) - 1
        if block.role == "heading":
            headings[block.case, said[0].words] = len(lines) - 1
    return lines
