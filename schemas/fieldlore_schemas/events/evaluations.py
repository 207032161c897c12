"""Three arms on the same questions. What each arm said is an interaction."""

from typing import Literal

from fieldlore_schemas.envelope import Event, Name, Record, Share

Arm = Literal["A", "B", "C"]


class EvaluationFact(Event):
    @property
    def key(self) -> str:
        return "evaluations"


class EvaluationStarted(EvaluationFact):
    """The three arms begin on a set of questions."""

    model: str
    judge: str
    questions: int


class ArmResult(Record):
    arm: Arm
    interaction_id: str
    score: Share
    seconds: float


class QuestionEvaluated(EvaluationFact):
    """Each arm's score and seconds for one question. With no results, the model or the judge failed."""

    evaluation_id: Name
    number: int
    practitioner: str
    difficulty: str
    results: list[ArmResult]  # of every arm, or of none if the model or the judge failed on one
    libraries: list[str]  # the kinds of asset that arm C was given
