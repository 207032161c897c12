"""What has gone to a person. A reply becomes a score, a correction and a candidate asset."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from fieldlore.api.publication import ANYONE, Publication, enter_answers
from fieldlore.api.scores import admit
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import Name, Share, derive_id, originating
from fieldlore_schemas.events.escalations import ConductObserved, ExpertReplied
from fieldlore_schemas.topics import ESCALATIONS
from fieldlore_streams.views.history import Row

router = APIRouter()

NOTICE = (
    "Your reply is logged under your name. Your answer is put before this agent as a correction and, with the "
    "question, becomes a candidate asset: once it is approved, agents may cite it under your name. "
    "A model may be trained on it."
)


class Wanted(Body):
    field: str = ""
    expert: str = Field("", description="Only what this person may reply to.")
    status: Literal["open", "replied", ""] = "open"


class Reply(Body):
    expert: Name | None = None
    pass_rate: Share | None = Field(None, description="How right the draft was. For an action, 0.5 or more allows it.")
    answer: str = Field("", max_length=2000, description="What is right.")
    accept_notice: bool = False


@router.get("/inbox")
async def inbox(system: Sys, wanted: Annotated[Wanted, Query()]) -> list[Row]:
    """Oldest first. One with no `experts` is for the field's reviewers."""
    await system.views.catch_up(ESCALATIONS)
    which = {"id": "", "agent": "", "field": wanted.field and system.field(wanted.field), "status": wanted.status}
    found = await asyncio.to_thread(system.history.rows, "escalations", **which)
    return [each | {"notice": NOTICE} for each in found if not wanted.expert or _may_reply(wanted.expert, each)]


@router.post("/inbox/{escalation_id}/reply")
async def reply(system: Sys, actor: Actor, escalation_id: str, given: Reply) -> Row:
    """Its effects have ids of their own and are logged first, so a reply that is cut short can be sent again."""
    async with system.replying:
        asked, expert = await escalation(system, escalation_id), system.caller.signing(given.expert)
        _check(asked, expert, given)
        if given.pass_rate is not None and asked["draft"]:
            score = {"id": asked["id"], "agent": asked["agent"], "field": asked["field"], "interaction_id": asked["id"]}
            await admit(system, actor, [(1, score | {"pass_rate": given.pass_rate})], wait=True, few=True)
        record = await _publish(system, actor, asked, expert, given.answer) if given.answer.strip() else {}
        own = given.model_dump(include={"pass_rate", "answer"}) | {"record_id": record.get("record_id")}
        rests_on = [*asked["rests_on"], escalation_id, *filter(None, [own["record_id"]])]
        replied = ExpertReplied(
            **originating(actor), escalation_id=escalation_id, expert=expert, rests_on=rests_on, **own
        )
        helped = ConductObserved(
            **originating(actor, id=derive_id("h", escalation_id)), name=expert, conduct="cooperated", reason=""
        )
        await system.views.reach(await system.log.append(ESCALATIONS, [replied, helped]))
    if (settled := await escalation(system, escalation_id))["reply_id"] != replied.id:
        raise HTTPException(409, f"{settled['expert']} replied at the same time, and that reply holds")
    return settled | {"record": record or None}


async def escalation(system: System, escalation_id: str) -> Row:
    await system.views.catch_up(ESCALATIONS)
    found = await asyncio.to_thread(system.history.rows, "escalations", id=escalation_id, field="", agent="", status="")
    if not found:
        raise HTTPException(404, f"nothing in the inbox has the id {escalation_id}: see `fieldlore inbox`")
    return found[0]


def _may_reply(expert: str, asked: Row) -> bool:
    return not asked["experts"] or expert in asked["experts"]


def _check(asked: Row, expert: str, given: Reply) -> None:
    if asked["status"] != "open":
        raise HTTPException(409, f"{asked['expert']} has already replied")
    if not _may_reply(expert, asked):
        raise HTTPException(403, f"this is for {', '.join(asked['experts'])}")
    if not given.accept_notice:
        raise HTTPException(422, f"accept this notice first: {NOTICE}")
    if given.pass_rate is None and (asked["draft"] or not given.answer.strip()):
        raise HTTPException(422, "give the draft's pass rate" if asked["draft"] else "give an answer")


async def _publish(system: System, actor: str, asked: Row, expert: str, answer: str) -> Row:
    readers = [asked["agent"] if asked["restricted"] else ANYONE]
    about = Publication(
        path="Reply.json",
        origin=asked["id"],
        field=asked["field"],
        practitioner=expert,
        consent="advice_and_training",
        visible_to=readers,
    )
    return await enter_answers(
        system, actor, about, [{"title": asked["question"][:300], "answer": answer}], asked["quotes"], is_advice=True
    )
