"""Who may be consulted: their verified expertise, and how far they are trusted."""

import asyncio
from collections import defaultdict

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import Name, Share, originating
from fieldlore_schemas.events.escalations import Conduct, ConductObserved, ExpertVerified
from fieldlore_schemas.topics import ESCALATIONS
from fieldlore_streams.confidence.trust import Trust, after, is_consulted
from fieldlore_streams.views.history import Row

router = APIRouter()


class Credentials(Body):
    name: Name
    field: str
    expertise: Share
    credentials: str = Field(pattern=r"\S", max_length=2000, description="What you have seen and verified.")


class Report(Body):
    name: Name
    conduct: Conduct
    reason: str = Field("", max_length=2000)


@router.get("/experts")
def experts(system: Sys) -> list[Row]:
    """Each person in each field, and whether they pass the two-part test to be `consulted`."""
    trusts: dict[str, Trust] = defaultdict(Trust)
    for row in system.history.rows("conduct"):
        trusts[row["name"]] = after(trusts[row["name"]], row["conduct"])
    return [
        row
        | {"behaviour": (trust := trusts[row["name"]]).behaviour, "intent": trust.intent}
        | {"consulted": is_consulted(row["expertise"], trust, system.views.store.fields[row["field"]])}
        for row in system.history.rows("experts")
    ]


@router.put("/experts")
async def verify_expert(system: Sys, actor: Actor, given: Credentials) -> list[Row]:
    """Record a person's expertise in a field. Returns their entries."""
    verified = ExpertVerified(**originating(actor), **given.model_dump() | {"field": system.field(given.field)})
    return await _recorded(system, verified)


@router.post("/experts/conduct")
async def report_conduct(system: Sys, actor: Actor, given: Report) -> list[Row]:
    """Record a lapse, bad faith, or help that was given outside the inbox."""
    if not any(each["name"] == given.name for each in await asyncio.to_thread(experts, system)):
        raise HTTPException(404, f"no expert is called {given.name}: see `fieldlore experts`")
    return await _recorded(system, ConductObserved(**originating(actor), **given.model_dump()))


def eligible(system: System, field: str) -> list[str]:
    return [each["name"] for each in experts(system) if each["field"] == field and each["consulted"]]


async def _recorded(system: System, fact: ExpertVerified | ConductObserved) -> list[Row]:
    await system.views.reach(await system.log.append(ESCALATIONS, [fact]))
    return [each for each in await asyncio.to_thread(experts, system) if each["name"] == fact.name]
