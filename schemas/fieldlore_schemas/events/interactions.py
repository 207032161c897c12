"""What agents asked and were told."""

from typing import Literal

from fieldlore_schemas.envelope import Event, Record, Text, Texts

Decision = Literal["answer", "clarify", "abstain", "escalate"]


class Citation(Record):
    asset_id: str
    version: int
    field: str


class QuestionAnswered(Event):
    """One interaction, with the asset versions that its answer used."""

    agent: str | None
    field: str | None
    question: Text
    facts: Texts
    decision: Decision
    text: Text
    reason: str
    citations: list[Citation]
    reached: list[str]  # assets that bear on the question, but await review
    release: str | None
