"""What every document is reduced to: parts in reading order, which are then placed under their headings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath

from fieldlore_schemas.passages import Block, Passage, Role
from fieldlore_workers.read.writer import Piece, moved, written

# Every block repeats its headings, so a page mistaken for one must not be copied whole.
LONGEST_HEADING = 200
_MARKER = re.compile(r"(?:(?P<step>\(?\d{1,2}[.)]\s|\d{1,2}、)|[•●○◦▪■‣·➢►✓\uf000-\uf0ff]|[-–*]\s|\(?[a-z]\)\s)\s*")


@dataclass(frozen=True, slots=True)
class Part:
    words: str
    where: str
    role: Role = "paragraph"
    level: int = 0  # of a heading: 1 is the outermost, and 0 a title
    depth: int = 0
    column: str = ""  # the header above a cell
    marker: str = ""  # a list item's own bullet or number
    practitioner: str | None = None
    happened_at: datetime | None = None
    aside: bool = False


def tidy(words: str) -> str:
    return " ".join(re.sub("[\0\u00ad\u200b\ufeff]", "", words).split())


def has_marker(words: str) -> bool:
    return bool(_MARKER.match(words))


def prose(words: str, where: str) -> Part:
    """A paragraph, or a list item where its author typed the bullet or number."""
    if not any(map(str.isalnum, words)):  # a rule drawn with dashes
        return Part(words, where, aside=True)
    if not (found := _MARKER.match(words)):
        return Part(words, where)
    rest = words[found.end() :]
    return Part(rest, where, "step", marker=f"{found['step'].strip()} ") if found["step"] else Part(rest, where, "item")


def title_from(name: str) -> str:
    words = tidy(re.sub(r"[-_]", " ", PurePath(name).stem))
    return words[:1].upper() + words[1:]


def sole_heading(parts: Iterable[Part]) -> str:
    """A top-level heading with no peer is the title."""
    tops = [part.words for part in parts if part.role == "heading" and part.level == 1]
    return tops[0] if len(tops) == 1 else ""


@dataclass
class Outline:
    """Remembers the headings, and the numbers that lists have reached, from one part to the next."""

    title: str
    sections: dict[int, str] = field(default_factory=dict)
    steps: dict[int, int] = field(default_factory=dict)

    def pieces(self, parts: Iterable[Part]) -> Iterator[Piece]:
        for part in (part for part in parts if part.words):
            opens = part.role == "heading" and not part.aside
            if opens:
                self.sections = {level: words for level, words in self.sections.items() if 0 < level < part.level}
            yield Piece(part.words, self._block(part), self._label(part))
            if opens and part.words.casefold() != self.title.casefold():
                self.sections[part.level] = part.words

    def _block(self, part: Part) -> Block:
        above = (words[:LONGEST_HEADING] for words in (self.title, *self.sections.values(), part.column) if words)
        return Block(
            0, 0, part.role, part.where, tuple(above), part.depth, part.practitioner, part.happened_at, aside=part.aside
        )

    def _label(self, part: Part) -> str:
        if part.role in ("heading", "paragraph", "item", "cell"):
            self.steps = {depth: number for depth, number in self.steps.items() if depth < part.depth}
        if part.role == "step":
            self.steps = {depth: number for depth, number in self.steps.items() if depth <= part.depth}
            self.steps[part.depth] = self.steps.get(part.depth, 0) + 1
            return "  " * part.depth + (part.marker or f"{self.steps[part.depth]}. ")
        if part.role == "item":
            return "  " * part.depth + "- "
        name = part.practitioner if part.role in ("turn", "comment") else part.column
        return f"{name[:LONGEST_HEADING]}: " if name else ""


def passages(parts: Iterable[Part], title: str) -> Iterator[Passage]:
    return written(Outline(title).pieces(parts))


def one_after_another(stretches: Iterable[Iterable[Passage]]) -> Iterator[Passage]:
    """Joins stretches that were each written from offset 0."""
    length = 0
    for stretch in stretches:
        for passage in stretch:
            yield moved(passage, length - passage.start)
            length += len(passage.text)
