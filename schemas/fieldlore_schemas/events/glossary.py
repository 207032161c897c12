"""A field's terms: what its records say of them, and what reviewers settle."""

from pydantic import Field

from fieldlore_schemas.envelope import Derived, Name, Record, Sealable, Text, Texts
from fieldlore_schemas.events.records import LibraryFact


class TermDefined(LibraryFact, Sealable):
    """A reviewer's entry for a term. It replaces their last one, and overrules what the records suggest."""

    term_id: Name
    version: int  # the one that they saw
    term: Text
    aliases: Texts
    alias_ids: list[str]
    unit: Text
    dimension: str | None
    meaning: Text
    retired: bool  # it is no term of the field
    reviewer: Name


class Term(Record):
    """A term without its words."""

    field: str
    term_id: str
    version: int = 0
    readings: list[str] = Field(default_factory=list)  # the terms that records have spelt it out as
    dimensions: list[str] = Field(default_factory=list)  # of its units; "" for one that cannot be converted
    definition: str | None = None  # the id of the reviewer's entry
    aliases: list[str] = Field(default_factory=list)
    alias_of: str | None = None  # as a reviewer has settled it


class TermAligned(Derived):
    """A new version of a term, with the mention that brought it about, unless a reviewer did."""

    term: Term
    left_open: str  # why alignment stopped short, if it did
    record_id: str | None = None
    start: int = 0
    end: int = 0
