"""Looking back: lineage, dead letters and rebuilding."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from fieldlore.api.system import Actor, Sys
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.lineage import lineage

router = APIRouter()


@router.get("/audit/trace/{subject}")
async def trace(system: Sys, subject: str) -> list[Row]:
    """From an answer or an asset back to the words on the page. Each link names its `parent`."""
    await system.views.catch_up(INTERACTIONS)
    links = await asyncio.to_thread(lineage, system.history, subject)
    if not links:
        raise HTTPException(404, f"no answer or asset has the id {subject}")
    return links


@router.get("/audit/dead-letters")
def dead_letters(system: Sys, limit: Annotated[int, Query(ge=1, le=100_000)] = 1000) -> list[Row]:
    """Messages that could not be used, newest first."""
    return system.history.rows("dead_letters", limit=limit)


@router.post("/audit/rebuild")
async def rebuild(system: Sys, actor: Actor) -> dict[str, int]:
    """Remake every view from the facts in Kafka."""
    return {"facts": await system.views.rebuild(actor)}
