"""A work record's way from a published file to candidates."""

from typing import Annotated, Literal

from fieldlore_schemas.envelope import Derived, Event, Instant, Name, Record, Sealed, Text, Texts
from fieldlore_schemas.passages import Kind
from fieldlore_schemas.reading import Reading

Consent = Literal["unstated", "advice", "advice_and_training"]
Fate = Literal["done", "duplicate", "failed"]


class RecordPublished(Event):
    """A file is in the blob store and waits to be read."""

    record_id: Name  # follows from the content, the practitioner and the field
    source: Name  # follows from where the file came from; a record's versions share it
    field: Name
    practitioner: Name
    path: Text
    blob: Name
    size: int
    reading: Reading
    consent: Consent  # what the practitioner has agreed to
    visible_to: list[Name]  # the agents that may be told of it; with none named, all

    @property
    def key(self) -> str:
        return self.source


class Span(Record):
    """`text[start:end] == quote`, in code points."""

    start: int
    end: int
    quote: Text
    where: Text


class Wording(Record):
    """The words of an asset, with their embedding."""

    statement: Text
    topic: Text
    when: Texts
    unless: Texts
    embedder: str
    vector: Annotated[bytes, Sealed]  # little-endian float32


class Candidate(Record):
    candidate_id: Name
    fingerprint: Name  # equal for candidates that say the same words
    kind: Kind
    practitioner: Name
    happened_at: Instant
    wording: Wording
    evidence: list[Span]


class LibraryFact(Event):
    field: Name

    @property
    def key(self) -> str:
        return self.field


class PassageExtracted(LibraryFact):
    """One part of a record's text, and what an extractor found in it. Caused by a publication."""

    record_id: Name
    start: int
    text: Text
    visible_to: list[Name]
    extractor: str
    candidates: list[Candidate]


class RecordExtracted(LibraryFact):
    """Every passage of the record is in the log."""

    record_id: Name
    source: Name


class RecordFailed(LibraryFact):
    """The record could not be read. Its file stays in the blob store for a retry."""

    record_id: Name
    reason: Text


class RecordSettled(Derived):
    """How one publication ended."""

    publication: Name
    record_id: Name
    fate: Fate
    version: int
    replaces: str | None
    assets: int
