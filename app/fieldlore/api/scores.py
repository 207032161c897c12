"""Taking scores."""

import asyncio
from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request

from fieldlore.api import shapes
from fieldlore.api.system import Actor, Sys, System
from fieldlore.api.uploads import FILE_BODY, received
from fieldlore.scores.door import Door, Numbered
from fieldlore.scores.files import rows_of
from fieldlore_schemas.topics import Positions

router = APIRouter()


@router.post("/scores")
async def score(system: Sys, actor: Actor, scores: Annotated[list[Any], Body()], wait: bool = False) -> shapes.Receipt:
    """Take a list of scores. A bad one is refused with its place in the list, from 1, and the others go in."""
    return await admit(system, actor, enumerate(scores, 1), wait)


@router.post("/scores/file", openapi_extra=FILE_BODY)
async def score_file(system: Sys, actor: Actor, request: Request, wait: bool = False) -> shapes.Receipt:
    """Take the request's body as a CSV or JSON Lines file of scores."""
    async with received(request, system.home) as file:
        return await admit(system, actor, rows_of(file), wait)


async def admit(system: System, actor: str, rows: Iterable[Numbered], wait: bool) -> shapes.Receipt:
    door, positions = Door(system.log, actor, system.views.store.fields), Positions()
    chunks = door.messages(rows)
    while chunk := await asyncio.to_thread(next, chunks, None):
        positions |= await system.log.send(chunk)
    if wait:
        await system.views.reach(positions)
    return door.receipt()
