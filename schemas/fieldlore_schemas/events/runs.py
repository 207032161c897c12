"""An agent's way through a skill."""

from typing import Literal

from fieldlore_schemas.envelope import Name, Record, Sealable, Text, Texts
from fieldlore_schemas.events.interactions import Citation

Move = Literal["start", "provide", "propose", "done", "failed", "escalate", "resume", "stop"]
Clearance = Literal["allowed", "unknown", "blocked"]


class Given(Record):
    name: Text
    value: Text


class Check(Record):
    """Whether what comes next may go ahead."""

    verdict: Clearance
    reason: Text
    questions: Texts
    constraints: list[Citation]


class RunMoved(Sealable):
    """The first event of each turn holds."""

    run_id: Name
    turn: int
    move: Move
    agent: Name
    skill: Text  # as JSON, at the start: the run keeps to it whatever changes later
    inputs: list[Given]
    facts: Texts
    note: Text  # a step's result, a proposed action, or a reason
    check: Check | None
    citations: list[Citation]  # at the start, the skill and what bears on it

    @property
    def key(self) -> str:
        return self.run_id

    @property
    def owner(self) -> str | None:
        return self.run_id
