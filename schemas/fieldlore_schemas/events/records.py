"""A work record's way from a published file to candidates."""

from typing import Annotated, Literal

from fieldlore_schemas.cases import Case, Element
from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.envelope import Derived, Event, Instant, Name, Record, Sealable, Sealed, Text, Texts
from fieldlore_schemas.passages import Kind, PartRole
from fieldlore_schemas.reading import Reading

Consent = Literal["unstated", "advice", "advice_and_training"]
Fate = Literal["done", "duplicate", "failed"]


class RecordPublished(Sealable):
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
    again: bool = False  # the record is in the library, and is to be extracted anew
    sieve: str | None = None  # the blob of what the field's extractor has learnt from reviews

    @property
    def key(self) -> str:
        return self.source

    @property
    def owner(self) -> str | None:
        return self.record_id


class Span(Record):
    """`text[start:end] == quote`, in code points."""

    start: int
    end: int
    quote: Text
    where: Text


class WordingPart(Record):
    role: PartRole
    words: Text


class Wording(Record):
    """The words of an asset, with their embedding."""

    statement: Text
    topic: Text
    when: Texts
    unless: Texts
    conditions: Conditions
    parts: list[WordingPart]
    embedder: str
    vector: Annotated[bytes, Sealed]  # little-endian float32, of the topic and the statement
    plain_vector: Annotated[bytes, Sealed]  # of the statement alone


class Candidate(Record):
    candidate_id: Name
    fingerprint: Name  # equal for candidates that say the same words
    kind: Kind
    case_id: Name
    practitioner: Name
    happened_at: Instant
    wording: Wording
    evidence: list[Span]


class RefusedProposal(Record):
    """What an extractor proposed and an operator did not let through."""

    operator: Literal["claim_extraction", "condition_preservation", "learnt_from_reviews"]
    reason: str
    statement: Text
    where: Text


class Usage(Record):
    """What a language model was asked for."""

    chunks: int = 0
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Extraction(Record):
    extractor: str
    candidates: list[Candidate]
    cases: list[Case]
    refused: list[RefusedProposal]
    usage: Usage


class LibraryFact(Event):
    field: Name

    @property
    def key(self) -> str:
        return self.field


class RecordWords(LibraryFact, Sealable):
    record_id: Name

    @property
    def owner(self) -> str | None:
        return self.record_id


class PassageExtracted(RecordWords):
    """One part of a record's text, and what an extractor found in it. Caused by a publication."""

    source: Name
    start: int
    text: Text
    visible_to: list[Name]
    extraction: Extraction
    again: bool = False


class RecordExtracted(LibraryFact):
    """Every passage of the record is in the log."""

    record_id: Name
    source: Name
    again: bool = False


class RecordRepeated(LibraryFact):
    """A record that is already published has turned up at another source, as when a file is renamed."""

    record_id: Name
    source: Name
    consent: Consent
    visible_to: list[Name]


class RecordFailed(RecordWords):
    """The record could not be read. Its file stays in the blob store for a retry."""

    reason: Text
    by_language_model: bool = False


class RecordsWithdrawn(LibraryFact):
    """Their support and their words leave the field's library, and nothing more is taken from them."""

    record_ids: list[str]


class RecordSettled(Derived):
    """How one publication ended."""

    publication: Name
    record_id: Name
    fate: Fate
    version: int
    replaces: str | None
    assets: int


class GapAnswered(RecordWords):
    """A practitioner's answer in an interview. It is published as the record `record_id`."""

    gap_id: Name
    case_id: Name
    asset_id: str | None
    element: Element
    question: Text
    answer: Text
    practitioner: Name
