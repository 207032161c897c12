"""What outside producers write to the intake topics. fieldlore checks each, and logs it as an event."""

from fieldlore_schemas.envelope import Instant, Record


class ScoreSubmitted(Record):
    """A score. Without an id, each message counts."""

    agent: str
    field: str
    pass_rate: float
    id: str | None = None
    contradiction_penalty: float | None = None
    baseline_ratio: float | None = None
    novel: bool | None = None
    interaction_id: str | None = None
    at: Instant | None = None


class RecordSubmitted(Record):
    """A work record: either its `text`, or a file's `content`. The ending of `path` gives the format."""

    path: str
    practitioner: str
    field: str = "general"
    text: str | None = None
    content: bytes | None = None
    origin: str | None = None
    happened_at: Instant | None = None
    consent: str | None = None
    visible_to: list[str] | None = None
    text_columns: list[str] | None = None
    practitioner_column: str | None = None
    date_column: str | None = None
    date_order: str | None = None
    interviewers: list[str] | None = None
