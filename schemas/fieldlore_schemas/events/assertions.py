"""What agents assert, what tests have shown, and where the two collide."""

from typing import Literal

from fieldlore_schemas.claims import Assertion
from fieldlore_schemas.envelope import Derived, Name, Record, Sealable, Share, Text, Texts, derive_id
from fieldlore_schemas.events.confidence import StandingFact

ContradictionKind = Literal["logical", "mathematical", "across_conversations", "empirical"]


class Stated(Record):
    """A ready-made assertion."""

    subject: Text
    value: Text
    conditions: Texts
    type: str | None = None


class AssetWords(Record):
    asset_id: str
    version: int
    statement: Text


class WordsSubmitted(Sealable):
    """An agent's answer or, with no agent, a test's result. `assets` were the nearest active ones at the time."""

    agent: Name | None
    field: Name
    conversation: str | None
    text: Text
    stated: list[Stated]
    assets: list[AssetWords]
    pass_rate: Share | None

    @property
    def key(self) -> str:
        return self.field

    @property
    def parsed_id(self) -> str:
        return derive_id("p", self.agent, self.field, self.id)


class SubjectNamed(Sealable):
    """The first wording of a subject. Later synonyms take its id."""

    field: Name
    subject_id: str
    subject: Text

    @property
    def key(self) -> str:
        return self.field

    @property
    def owner(self) -> str | None:
        return self.cause


class AssetAssertion(Record):
    asset_id: str
    version: int
    assertion: Assertion


class AnswerParsed(StandingFact, Sealable):
    """An answer's assertions. They are numbered from 0, and those of the assets follow on."""

    conversation: str | None
    parser: str
    assertions: list[Assertion]
    references: list[AssetAssertion]
    pass_rate: Share | None

    @property
    def owner(self) -> str | None:
        return self.cause


class ResultParsed(Sealable):
    """What a test has shown. Every partition gets a copy."""

    field: Name
    parser: str
    assertions: list[Assertion]

    @property
    def owner(self) -> str | None:
        return self.cause


class ContradictionFound(Derived):
    """Assertion `number` of `answer` is contradicted by assertion `against_number` of `against`.

    A verified one is a correction: it is known which side is right. Any other is a dispute.
    """

    agent: str
    field: str
    kind: ContradictionKind
    severity: float
    verified: bool
    answer: str
    number: int
    against: str
    against_number: int


class ResultOverturned(Derived):
    """A later test says otherwise, so the corrections that rested on this result no longer hold."""

    result: str
    number: int
