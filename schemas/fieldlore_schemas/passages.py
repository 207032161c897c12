"""A record as it is read, and what an extractor proposes from it. Offsets are code points in the record's text."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

Kind = Literal["rule", "constraint", "best_practice", "negative_example", "corner_case", "skill"]
PartRole = Literal[
    "advice", "constraint", "negative_example", "corner_case", "context", "reason", "alternative", "outcome", "stop"
]
Role = Literal["heading", "paragraph", "item", "step", "cell", "code", "comment", "note", "turn"]


@dataclass(frozen=True, slots=True)
class Block:
    """One structural unit of a record: a heading, a paragraph, a list item, a cell, a speaker's turn."""

    start: int
    end: int
    role: Role
    where: str  # how a person finds it: "line 12", "page 3", "Sheet1!B7", "00:04:10"
    headings: tuple[str, ...] = ()  # the plain text of the headings above it, outermost first
    depth: int = 0  # how deep a list item is nested
    practitioner: str | None = None  # where the record itself says who spoke or wrote
    happened_at: datetime | None = None
    case: str = ""  # in a file of many reports, which one: nothing carries over from one case to the next
    aside: bool = False  # kept in the text, but no source of advice: an interviewer's turn, a row's codes and dates


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch of a record. The passages' texts, joined in order, are the record's text."""

    start: int
    text: str
    blocks: tuple[Block, ...]
    markdown: bool = False  # whether the text holds inline markup that a statement should shed

    def slice(self, start: int, end: int) -> str:
        return self.text[start - self.start : end - self.start]


@dataclass(frozen=True, slots=True)
class Quotation:
    start: int
    end: int
    quote: str
    where: str


class Part(NamedTuple):
    role: PartRole
    words: str


@dataclass(frozen=True, slots=True)
class Proposal:
    """A piece of advice found in a passage."""

    kind: Kind
    statement: str
    topic: str  # the record's title and the headings that the statement stands under
    when: tuple[str, ...]
    unless: tuple[str, ...]
    evidence: tuple[Quotation, ...]
    practitioner: str | None = None
    happened_at: datetime | None = None
    parts: tuple[Part, ...] = ()
