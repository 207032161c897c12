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
