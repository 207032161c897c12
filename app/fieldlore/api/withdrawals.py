"""Showing what a withdrawal would take, and making one."""

import asyncio

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api.intake import opened
from fieldlore.api.purging import purge
from fieldlore.api.system import Actor, Body, Sys
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.governance import Taken, Withdrawn
from fieldlore_schemas.topics import FACTS, GOVERNANCE, RECORD_INTAKE
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.withdrawal import Unknown, plan

router = APIRouter()


class Withdrawal(Body):
    record_ids: list[Name] = Field([], max_length=10_000)
    practitioner: Name | None = None
    interaction_ids: list[Name] = Field([], max_length=10_000)
    confirm: bool = Field(False, description="Without it, nothing changes.")


@router.post("/withdrawals")
async def withdraw(system: Sys, actor: Actor, given: Withdrawal) -> Row:
    """What goes with some records, a person or some answers. Confirmed, it returns once no view holds their words."""
    if not (given.record_ids or given.practitioner or given.interaction_ids):
        raise HTTPException(422, "name a record, a practitioner or an interaction")
    await system.views.catch_up(*FACTS)
    try:
        found = await asyncio.to_thread(
            plan,
            system.history,
            system.registry,
            await asyncio.to_thread(_letters, system),
            system.log.keys.held.__contains__,
            given.record_ids,
            given.practitioner,
            given.interaction_ids,
        )
    except Unknown as unknown:
        raise HTTPException(404, str(unknown)) from None
    owners = found.pop("owners")
    if given.confirm:
        taken = [Taken(**{name: each[name] for name in Taken.model_fields}) for each in found["records"]]
        withdrawn = Withdrawn(**originating(actor), records=taken, owners=owners)
        await system.views.reach(await system.log.append(GOVERNANCE, [withdrawn]))
        await purge(system)
    return found | {"withdrawn": given.confirm}


def _letters(system: Sys) -> dict[str, object]:
    found = {
        each["id"]: opened(system, RECORD_INTAKE, bytes.fromhex(each["message"]))
        for each in system.history.rows("refused_records")
    }
    return {name: given.get("practitioner") if isinstance(given, dict) else None for name, given in found.items()}


@router.get("/audit/withdrawals")
def withdrawals(system: Sys) -> list[Row]:
    """Oldest first. One that is not yet `purged` is still being carried out."""
    return [each | {"purged": each["id"] in system.views.purged} for each in system.history.rows("withdrawals")]
