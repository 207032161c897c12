"""A run of a skill, as a state machine over its logged moves. fieldlore guides and checks: the agent acts."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal

from fieldlore_schemas.events.runs import Check, Move, RunMoved

Status = Literal["waiting", "ready", "blocked", "escalated", "stopped", "done"]

ALLOWED: dict[Status, tuple[Move, ...]] = {
    "waiting": ("provide", "propose", "escalate", "stop"),
    "ready": ("done", "failed", "provide", "propose", "escalate", "stop"),
    "blocked": ("provide", "propose", "escalate", "stop"),
    "escalated": ("resume", "stop"),
    "stopped": (),
    "done": (),
}
_AFTER_CHECK: dict[str, Status] = {"allowed": "ready", "unknown": "waiting", "blocked": "blocked"}
_TRUTHS = {"yes": "Yes", "true": "Yes", "no": "No", "false": "No"}


@dataclass(frozen=True)
class Run:
    run_id: str = ""
    agent: str = ""
    skill: Mapping[str, Any] = field(default_factory=dict)
    turn: int = 0
    status: Status = "waiting"
    inputs: Mapping[str, str] = field(default_factory=dict)
    facts: tuple[str, ...] = ()
    results: tuple[Mapping[str, Any], ...] = ()  # of the steps that are done
    proposal: str = ""  # what the agent means to do for this step, in place of its words
    check: Check | None = None
    escalation_id: str | None = None
    ruled_out: tuple[str, ...] = ()  # the actions that a person has refused

    @property
    def step(self) -> Mapping[str, Any] | None:
        return next(iter(self.skill["steps"][len(self.results) :]), None)

    @property
    def action(self) -> str:
        return self.proposal or (self.step["text"] if self.step else "")

    @property
    def missing(self) -> list[Mapping[str, Any]]:
        """A condition is no such input, since facts can settle it too."""
        wanted = (each for each in self.skill["inputs"] if each["type"] in ("string", "integer"))
        return [each for each in wanted if each["name"] not in self.inputs]

    @property
    def known(self) -> list[str]:
        """The facts, with the inputs put as facts."""
        given = ((each, self.inputs[each["name"]]) for each in self.skill["inputs"] if each["name"] in self.inputs)
        return [*self.facts, *(_as_fact(*each) for each in given)]


def run_of(moves: Iterable[RunMoved]) -> Run:
    return reduce(evolve, moves, Run())


def refusal(run: Run, move: Move, inputs: Mapping[str, str]) -> str | None:
    if move != "start" and move not in ALLOWED[run.status]:
        choices = ", ".join(ALLOWED[run.status])
        return f"the run is {run.status}" + (f", so its moves are: {choices}" if choices else "")
    types = {each["name"]: each["type"] for each in run.skill["inputs"]}
    if unknown := inputs.keys() - types.keys():
        return f"the skill has no input {', '.join(sorted(unknown))}; its inputs are: {', '.join(types) or 'none'}"
    return next(
        (f"{name} takes: {types[name]}" for name, value in inputs.items() if not _fits(value, types[name])), None
    )


def evolve(run: Run, moved: RunMoved) -> Run:
    inputs = {**run.inputs, **{each.name: each.value for each in moved.inputs}}
    run = replace(run, turn=moved.turn, inputs=inputs, facts=(*run.facts, *moved.facts), check=moved.check)
    match moved.move:
        case "start":
            run = replace(run, run_id=moved.run_id, agent=moved.agent, skill=json.loads(moved.skill))
        case "propose":
            run = replace(run, proposal=moved.note)
        case "done":
            result = {
                "number": len(run.results) + 1,
                "action": run.action,
                "result": moved.note,
                "at": moved.recorded_at,
            }
            run = replace(run, results=(*run.results, result), proposal="")
        case "failed" | "escalate":
            return replace(run, status="escalated", escalation_id=moved.id)
        case "resume" if moved.check and moved.check.verdict == "blocked":
            run = replace(run, ruled_out=(*run.ruled_out, run.action))
        case "stop":
            return replace(run, status="stopped")
    if not run.step:
        return replace(run, status="done")
    return replace(run, status=_AFTER_CHECK[moved.check.verdict] if moved.check else "waiting")


def _fits(value: str, wanted: str) -> bool:
    try:
        if wanted in ("integer", "number"):
            return math.isfinite((int if wanted == "integer" else float)(value))
    except ValueError, OverflowError:
        return False
    return value.lower() in _TRUTHS if wanted == "boolean" else bool(value.strip())


def _as_fact(wanted: Mapping[str, Any], value: str) -> str:
    if wanted["type"] == "boolean":
        return f"{wanted['description']}? {_TRUTHS[value.lower()]}"
    return f"{wanted['name'].replace('_', ' ')} is {value} {wanted['unit'] or ''}".strip()
