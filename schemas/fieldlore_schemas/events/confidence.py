"""Scores, the field table, and what they do to an agent's standing."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from fieldlore_schemas.envelope import Derived, Event, Instant, Name, Record, Share

FieldName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=64)]
NotNegative = Annotated[float, Field(ge=0, le=1e12)]
Gate = Literal["open", "closed"]
Shortfall = Literal["none", "confidence", "efficacy", "evidence"]
StepKind = Literal["score", "contradiction", "engagement", "field"]


class FieldTerms(Record):
    """What a field asks of an agent, and how it weighs results."""

    name: FieldName
    efficacy_weight: Share
    confidence_weight: Share
    curiosity_weight: Share
    confidence_floor: Share
    efficacy_floor: Share
    multiplier: float = Field(gt=0, le=1000)
    growth: Share
    trust_floor: Share
    high_stakes: bool = False
    creative: bool = False
    alpha: float = Field(0.2, gt=0, le=1)
    curiosity_ceiling: Share = 0.9
    discount: float = Field(0.995, gt=0, le=1)

    @model_validator(mode="after")
    def weights_sum_to_one(self) -> Self:
        total = self.efficacy_weight + self.confidence_weight + self.curiosity_weight
        if abs(total - 1) > 1e-6:
            raise ValueError(f"the efficacy, confidence and curiosity weights sum to {total:g}, not 1")
        return self


class FieldDefined(Event):
    """A field is added or changed. Every partition gets a copy, and the highest version holds."""

    version: int
    terms: FieldTerms


class StandingFact(Event):
    agent: Name
    field: Name

    @property
    def key(self) -> str:
        return f"{self.agent}/{self.field}"


class ScoreGiven(StandingFact):
    """A grader's verdict on one answer. Its id counts once for an agent and field."""

    bulk = True

    pass_rate: Share
    contradiction_penalty: NotNegative = 0.0
    baseline_ratio: NotNegative | None = None
    novel: bool = False
    interaction_id: Name | None = None


class Audience(Record):
    """How often a work was seen, and what people did with it."""

    views: NotNegative
    comments: NotNegative = 0.0
    likes: NotNegative = 0.0
    shares: NotNegative = 0.0
    saves: NotNegative = 0.0
    purchases: NotNegative = 0.0


class EngagementReported(StandingFact):
    """How one creative work did, beside a typical human work of its kind over the same time."""

    work: Audience
    baseline: Audience

    @model_validator(mode="after")
    def baseline_was_seen(self) -> Self:
        if self.baseline.views < 1e-6:
            raise ValueError("the baseline needs some views")
        return self


class Step(Record):
    """An agent's standing in a field, just after one fact."""

    offset: int
    kind: StepKind
    id: str
    agent: str
    field: str
    happened_at: Instant
    recorded_at: Instant
    scored_at: Instant  # when the last score was recorded
    pass_rate: float | None
    count: int
    confidence: float
    efficacy: float | None
    curiosity: float
    utility: float
    forecast: float
    passes: float
    fails: float
    confidence_floor: float
    efficacy_floor: float
    shortfall: Shortfall
    gate_changed: bool
    drift: int  # -1 or 1 at the step where the pass rate is found to have fallen or risen


class ConfidenceStepped(Derived):
    """The steps of one batch. They travel together because a message for each would halve the speed.

    They come after every other output of their facts, so unless `continued`, they also say what `Folded` would.
    """

    bulk = True

    steps: list[Step]
    continued: bool


class GateChanged(Derived):
    """An agent may now answer in a field, or no longer may."""

    agent: str
    field: str
    gate: Gate
    count: int
    confidence: float
    reason: str


class Drifted(Derived):
    """An agent's pass rate in a field has changed by more than chance."""

    agent: str
    field: str
    direction: Literal["down", "up"]
    count: int
    confidence: float
    reason: str


class FellSilent(StandingFact):
    """An agent has had no score for a long time. It takes a clock to see that, so it is a fact."""

    count: int
    confidence: float
    reason: str
