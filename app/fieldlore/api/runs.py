"""Running a skill. Each move is logged with the check of what comes next, so a run can be taken up at any time."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.agent.checking import check
from fieldlore.agent.composing import citations
from fieldlore.api import skills
from fieldlore.api.answers import Sentence
from fieldlore.api.inbox import escalation
from fieldlore.api.interaction import AGENT, Interaction
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.interactions import Citation
from fieldlore_schemas.events.runs import Check, Given, Move, RunMoved
from fieldlore_schemas.topics import RUNS
from fieldlore_streams.corpus.runs import ALLOWED, Run, evolve, refusal, run_of
from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Situation

router = APIRouter()


class Told(Body):
    inputs: dict[str, Annotated[str, Field(max_length=2000)] | bool | int | float] = Field({})
    facts: list[Sentence] = Field([], max_length=100)


class Start(Told):
    skill: str
    agent: Name | None = None


class Next(Told):
    move: Move = "provide"
    note: str = Field("", max_length=10_000, description="A step's result, the action proposed, or a reason.")
    agent: Name | None = Field(None, description="If given, the run must be this agent's.")
    turn: int | None = Field(None, description="The turn that you saw. With it, a move sent twice counts once.")


@router.post("/runs")
async def start_run(system: Sys, actor: Actor, given: Start) -> Row:
    skill = await asyncio.to_thread(skills.skill, system, given.skill, skills.Whose(agent=given.agent))
    begun = Run(
        run_id=f"u-{originating(actor)['id'][:20]}",
        agent=system.caller.agent(given.agent) or AGENT,
        skill=asdict(skill),
    )
    return await _move(system, actor, begun, Next(**given.model_dump(include=set(Told.model_fields)), move="start"))


@router.post("/runs/{run_id}/moves")
async def advance_run(system: Sys, actor: Actor, run_id: str, given: Next) -> Row:
    """`provide` inputs or facts, `propose` another action, say `done` or `failed`, `escalate`, `resume` or `stop`."""
    now = run_of(moves := await _moves(system, run_id))
    if given.agent not in (None, now.agent):
        raise HTTPException(403, "that run is another agent's")
    if given.turn not in (None, now.turn) or given.move == "start":
        raise HTTPException(409, f"the run is at turn {now.turn}: look again")
    if given.move == "propose" and not given.note.strip():
        raise HTTPException(422, "give the action that you propose as the note")
    return await _move(system, actor, now, given, moves[-1].rests_on)


@router.get("/runs/{run_id}", name="run")
async def shown(system: Sys, run_id: str) -> Row:
    return _shown(run_of(await _moves(system, run_id)))


@router.get("/runs/{run_id}/deliverable")
async def deliverable(system: Sys, run_id: str) -> Row:
    """What was given, done and checked, with the evidence for the skill."""
    moves = await _moves(system, run_id)
    run = run_of(moves)
    own = {name: getattr(run, name) for name in ("run_id", "agent", "status", "inputs", "facts", "results")}
    log = [each.model_dump(include={"turn", "move", "note", "check", "actor", "recorded_at"}) for each in moves]
    return own | {"steps_left": run.skill["steps"][len(run.results) :], "log": log, "skill": run.skill}


async def _moves(system: System, run_id: str) -> list[RunMoved]:
    await system.views.catch_up(RUNS)  # the last move may have gone to another API
    found = await asyncio.to_thread(system.history.rows, "run_moves", run_id=run_id)
    if not found:
        raise HTTPException(404, f"no run has the id {run_id}")
    moves = [RunMoved.model_validate_json(each["event"]) for each in found]
    if system.caller.agent(None) not in (None, moves[0].agent):
        raise HTTPException(403, "that run is another agent's")
    system.field(moves[0].citations[0].field)
    if any(each["erased"] for each in found):
        raise HTTPException(410, "that run quoted a record that has been withdrawn: start it anew")
    return moves


async def _move(system: System, actor: str, run: Run, given: Next, rests_on: Sequence[str] = ()) -> Row:
    inputs = {name.lower(): str(value) for name, value in given.inputs.items()}
    if reason := refusal(run, given.move, inputs):
        raise HTTPException(422, reason)
    moved = RunMoved(
        **originating(actor),
        **given.model_dump(include={"move", "facts", "note"}),
        run_id=run.run_id,
        turn=run.turn + 1,
        agent=run.agent,
        skill=orjson.dumps(run.skill).decode() if given.move == "start" else "",
        inputs=[Given(name=name, value=value) for name, value in inputs.items()],
        check=None,
        citations=_cited(run.skill) if given.move == "start" else [],
    )
    after = evolve(run, moved)
    turn = Interaction(system, actor, "run", after.action, after.known, run.agent, run.skill["field"])
    turn.quoted = {*run.skill["rests_on"], *rests_on}
    moved = moved.model_copy(update=await _consequence(system, turn, run, after, given) | {"rests_on": turn.rests_on})
    await system.views.reach(await system.log.append(RUNS, [moved]))
    moves = await _moves(system, run.run_id)
    if moves[run.turn].id != moved.id:
        raise HTTPException(409, "another move was made at the same time: look again")
    return _shown(run_of(moves))


def _cited(skill: Mapping[str, Any]) -> list[Citation]:
    return citations({**each, "field": skill["field"]} for each in (skill, *skill["bearing"]))


async def _consequence(system: System, turn: Interaction, before: Run, run: Run, given: Next) -> dict[str, Any]:
    if run.status == "escalated":
        turn.question = f"In “{run.skill['title']}”, may this step go ahead? {run.action} {given.note}".strip()
        restricted = bool(before.check and before.check.constraints) or any(
            each["visible_to"] for each in run.skill["evidence"]
        )
        await turn.escalate(
            f"the step {'failed' if given.move == 'failed' else f'is {before.status}'}",
            draft=run.action,
            restricted=restricted,
            quotes=run.skill["rests_on"],
        )
        return {"id": turn.id, "check": before.check}
    if given.move == "resume":
        return await _ruling(system, turn, run)
    if run.status in ("stopped", "done"):
        return {}
    return {"check": await asyncio.to_thread(_clear, system, turn, run)}


async def _ruling(system: System, turn: Interaction, run: Run) -> dict[str, Any]:
    asked = await escalation(system, run.escalation_id or "")
    if asked["status"] == "open":
        raise HTTPException(409, "nobody has replied yet")
    turn.quoted |= set(filter(None, [asked["reply_id"], asked["record_id"]]))
    allows = asked["pass_rate"] >= 0.5
    reason = f"{asked['expert']} {'allows it' if allows else 'does not allow it'}. {asked['answer']}".strip()
    if allows and run.missing:
        return {"check": _for_inputs(run)}
    return {"check": Check(verdict="allowed" if allows else "blocked", reason=reason, questions=[], constraints=[])}


def _clear(system: System, turn: Interaction, run: Run) -> Check:
    """The skill's own conditions come first, and only until its first step is done."""
    if run.action in run.ruled_out:
        reason = "A person has refused this. Propose another action, or escalate again."
        return Check(verdict="blocked", reason=reason, questions=[], constraints=[])
    if not run.results:
        weighed = system.models.weigher.weigh(Conditions.model_validate(run.skill["conditions"]), Situation(run.known))
        if weighed.holds is False:
            reason = f"The skill does not apply, because of its condition “{weighed.unmet}”."
            return Check(verdict="blocked", reason=reason, questions=[], constraints=[])
        if weighed.holds is None or run.missing:
            return _for_inputs(run, *filter(None, [weighed.follow_up]))
    found, deciding = check(system.models, turn.shelf, run.action, run.known)
    turn.rest_on(deciding, found.questions)
    return found


def _for_inputs(run: Run, *questions: str) -> Check:
    wanted = (f"What is the input {each['name']} ({each['description']})?" for each in run.missing)
    return Check(
        verdict="unknown", reason="The skill cannot start yet.", questions=[*questions, *wanted], constraints=[]
    )


def _shown(run: Run) -> Row:
    """A step's commands are shown as the record has them. Inputs are never pasted into them."""
    found = (
        run.check.model_dump(exclude={"verdict"}) if run.check else {"reason": "", "questions": [], "constraints": []}
    )
    own = {name: getattr(run, name) for name in ("run_id", "turn", "status", "inputs", "escalation_id")}
    step = {**run.step, "action": run.action} if run.step and run.status == "ready" else None
    return (
        own
        | found
        | {
            "skill": run.skill["name"],
            "step": step,
            "steps_done": len(run.results),
            "steps": len(run.skill["steps"]),
            "missing": [each["name"] for each in run.missing],
            "stop_conditions": run.skill["stop_conditions"],
            "moves": ALLOWED[run.status],
        }
    )
