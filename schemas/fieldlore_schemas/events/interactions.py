"""What agents asked and were told."""

from typing import Literal

from fieldlore_schemas.envelope import Record, Sealable, Text, Texts
from fieldlore_schemas.events.confidence import Gate

Decision = Literal["answer", "clarify", "abstain", "escalate"]
Channel = Literal["ask", "check", "chat", "run", "evaluation"]


class Citation(Record):
    asset_id: str
    version: int
    field: str


class Weight(Record):
    name: str
    weight: float


class Writing(Record):
    """How a language model was briefed, and whether its words might leave."""

    model: str
    adapter: str | None
    field: str  # whose gate was asked
    fields: list[Weight]
    traits: list[Weight]
    corrections: list[str]
    gate: Gate
    shortfall: str


class AnswerStreamed(Sealable):
    """What a model went on to say, after its interaction was logged."""

    interaction_id: str
    text: Text

    @property
    def owner(self) -> str | None:
        return self.interaction_id


class QuestionAnswered(Sealable):
    """One interaction, with the asset versions that its answer used."""

    channel: Channel
    agent: str | None
    field: str | None  # as the caller named it
    scored_in: str
    conversation: str | None
    question: Text
    facts: Texts
    decision: Decision
    text: Text
    reason: Text
    questions: Texts
    draft: Text  # a language model's words, whether or not they left
    writing: Writing | None
    citations: list[Citation]
    reached: list[str]  # assets that bear on the question, but await review
    release: str | None
