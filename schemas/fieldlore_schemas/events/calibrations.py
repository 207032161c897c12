"""Preference pairs, the runs that learn from them, and which adapter is in use."""

from typing import Literal

from fieldlore_schemas.envelope import Event, Name, Record, Sealable, Text

Origin = Literal["scores", "correction", "expert", "imported", "golden", "held_out"]
Part = Literal["new", "replay", "golden", "held_out"]
Outcome = Literal["passed", "rejected", "failed"]

ANSWERS = "answers"  # the target that writes. A field's extractor is the target "extractor/FIELD"


class CalibrationFact(Event):
    @property
    def key(self) -> str:
        return "calibrations"


class PairFormed(CalibrationFact, Sealable):
    """Two answers to one task, of which the chosen is the better."""

    origin: Origin
    field: Name
    task: Name  # follows from the prompt's words
    prompt: Text
    chosen: Text
    rejected: Text
    weight: float  # the field's multiplier


class Lesson(Record):
    """A pair as one run uses it. For an extractor, it is one statement that was chosen or rejected under its topic."""

    id: str
    task: str
    field: str
    part: Part
    weight: float
    prompt: Text
    chosen: Text
    rejected: Text


class Weights(Record):
    """A published model, the adapters that releases have merged into it, and the one on top. Adapters are blobs."""

    base: str
    merged: list[str]
    adapter: str | None


class CalibrationRequested(CalibrationFact, Sealable):
    """It rests on all that its lessons do. A release trains nothing: it merges the adapter into the base."""

    target: Name
    parent: str | None  # the run that it starts from
    replaces: str | None  # the run that was deployed, which it must not be worse than
    start: Weights
    incumbent: Weights
    release: bool
    seed: int
    lessons: list[Lesson]


class CalibrationProgressed(CalibrationFact):
    """How far a run has trained."""

    run_id: Name
    step: int
    steps: int
    loss: float


class Figure(Record):
    """A mean before and after, with a 90% interval for the change."""

    group: str
    measure: str
    count: int
    before: float
    after: float
    low: float
    high: float


class TaskResult(Record):
    task: str
    field: str
    utility: float


class CalibrationEnded(CalibrationFact):
    """One that passed is deployed, unless something else has been deployed since it was requested."""

    run_id: Name
    outcome: Outcome
    reason: str
    revision: str  # of the base model
    blob: str | None
    figures: list[Figure]
    results: list[TaskResult]  # on the held-out tasks


class AdapterDeployed(CalibrationFact):
    """A person's choice, as in a rollback. With no run, the target goes without an adapter."""

    target: Name
    run_id: str | None
