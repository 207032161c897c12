"""Answering a question, checking an action, and taking word of how either went."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.agent.checking import check
from fieldlore.agent.citing import fault_in, with_ids
from fieldlore.agent.composing import compose
from fieldlore.agent.consulting import TOKENS
from fieldlore.agent.upstream import Upstream, UpstreamFailure, said_in
from fieldlore.api import shapes
from fieldlore.api.interaction import AGENT, WITHHELD, Interaction
from fieldlore.api.scores import admit
from fieldlore.api.system import Actor, Body, Sys
from fieldlore_schemas.envelope import Name, Share
from fieldlore_schemas.events.interactions import Decision
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views.history import Row

router = APIRouter()

Sentence = Annotated[str, Field(pattern=r"\S", max_length=10_000)]
DECISION_ON: dict[str, Decision] = {"allowed": "answer", "blocked": "answer", "unknown": "clarify"}


class Situated(Body):
    facts: list[Sentence] = Field([], max_length=100)
    agent: Name | None = None
    field: str | None = None
    release: str | None = Field(None, description="By default, the one that the agent is pinned to.")


class Question(Situated):
    question: Sentence
    earlier: list[Sentence] = Field([], max_length=100, description="The caller's earlier turns, oldest first.")
    conversation: Name | None = None
    tokens: int = Field(TOKENS, ge=1, le=1_000_000, description="Roughly the most that the assets may take.")
    write: bool = Field(True, description="False leaves a language model out, if one is set.")
    decide: bool = Field(False, description="For a yes-or-no question: also guess a `verdict`, from the best asset.")


class Action(Situated):
    action: Sentence
    escalate: bool = Field(False, description="Put it to an expert unless it is allowed.")


class Outcome(Body):
    pass_rate: Share
    agent: Name | None = Field(None, description="If given, the answer must have been this agent's.")


@router.post("/ask", response_model=shapes.Answer)
async def ask(system: Sys, actor: Actor, asked: Question) -> Row:
    """The assets that apply, a question back, or an abstention. No answer leaves before it is logged."""
    turn = Interaction(
        system, actor, "ask", asked.question, **asked.model_dump(include={*Situated.model_fields, "conversation"})
    )
    found = await turn.consult(asked.tokens, asked.decide)
    decision: Decision = "clarify" if found.must_ask else "answer" if found.assets else "abstain"
    text, reason = compose(found), found.reason
    if system.upstream and asked.write and decision == "answer":
        decision, text, reason = await _written(turn, system.upstream, asked.earlier)
    await turn.log(decision, text, reason)
    given = {"assets": found.assets, "constraints": found.constraints, "questions": found.questions}
    said = {"decision": decision, "verdict": found.verdict, "text": text, "reason": reason}
    return {"interaction_id": turn.id} | said | given


async def _written(turn: Interaction, upstream: Upstream, earlier: list[str]) -> tuple[Decision, str, str]:
    """Whatever goes wrong with the model's words, the caller still gets the practitioners'."""
    briefing = await turn.brief(upstream.endpoint.model, [*earlier, turn.question], only_these=True)
    said = [
        {"role": "system", "content": briefing.prompt},
        {"role": "user", "content": "\n".join([*earlier, *turn.facts, turn.question])},
    ]
    try:
        turn.draft = said_in(
            await upstream.call(
                "POST", "chat/completions", {"model": upstream.endpoint.model, "messages": said} | turn.weights
            )
        )
    except UpstreamFailure:
        return "answer", compose(turn.found), "the language model failed, so these are the assets' own words"
    if briefing.writing.gate == "closed":
        await turn.escalate(briefing.writing.shortfall)
        return "escalate", f"{WITHHELD}\n\n{compose(turn.found)}", WITHHELD
    given = [turn.question, *turn.facts, *(each["against"] for each in briefing.corrections)]
    if fault := await asyncio.to_thread(fault_in, turn.system.models.weigher, turn.draft, turn.found.cited, given):
        return (
            "answer",
            compose(turn.found),
            f"these are the assets' own words, as the written answer failed its check: {fault}",
        )
    return "answer", with_ids(turn.draft, turn.found.cited), "written from approved assets, and its citations checked"


@router.post("/checks", response_model=shapes.Checked)
async def check_action(system: Sys, actor: Actor, given: Action) -> Row:
    """Whether a planned action breaks a constraint: it is `allowed`, `blocked` or `unknown`."""
    turn = Interaction(system, actor, "check", given.action, **given.model_dump(include=set(Situated.model_fields)))
    found, deciding = await asyncio.to_thread(lambda: check(system.models, turn.shelf, given.action, given.facts))
    turn.rest_on(deciding, found.questions)
    is_escalated = given.escalate and found.verdict != "allowed"
    if is_escalated:
        await turn.escalate(f"the action is {found.verdict}", draft=given.action)
    await turn.log("escalate" if is_escalated else DECISION_ON[found.verdict], found.reason, found.verdict)
    return found.model_dump() | {"interaction_id": turn.id, "constraints": deciding, "escalated": is_escalated}


@router.post("/interactions/{interaction_id}/outcome")
async def report_outcome(system: Sys, actor: Actor, interaction_id: str, given: Outcome) -> Row:
    """Score an answer, for the agent and field that it was given in. It has one outcome."""
    await system.views.catch_up(INTERACTIONS)
    found = await asyncio.to_thread(system.history.rows, "interaction", id=interaction_id)
    if not found:
        raise HTTPException(404, f"no answer has the id {interaction_id}")
    if system.caller.agent(given.agent) not in (None, found[0]["agent"] or AGENT):
        raise HTTPException(403, "that answer was another agent's")
    if found[0]["decision"] == "escalate":
        raise HTTPException(409, "that went to a person, whose reply in the inbox will be its score")
    if await asyncio.to_thread(system.history.rows, "outcome", id=interaction_id):
        raise HTTPException(409, "that answer has its outcome already")
    score = {
        "id": interaction_id,
        "agent": found[0]["agent"] or AGENT,
        "field": found[0]["scored_in"],
        "interaction_id": interaction_id,
    }
    await admit(system, actor, [(1, score | {"pass_rate": given.pass_rate})], wait=True, few=True)
    return score | {"pass_rate": given.pass_rate}
