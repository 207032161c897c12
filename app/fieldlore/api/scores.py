"""Taking scores."""

import asyncio
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import fastapi
from fastapi import APIRouter, HTTPException, Request
from pydantic import ValidationError

from fieldlore.api import shapes
from fieldlore.api.results import forward
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore.api.uploads import FILE_BODY, received
from fieldlore.scores.door import Door, Numbered
from fieldlore.scores.files import rows_of, tidied
from fieldlore_schemas.codec import explain
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.confidence import Audience, EngagementReported
from fieldlore_schemas.reading import DateOrder
from fieldlore_schemas.topics import SCORES, Positions
from fieldlore_streams.confidence.fields import not_creative
from fieldlore_workers.read import Unreadable

router = APIRouter()

FEW = 500


@router.post("/scores")
async def score(
    system: Sys, actor: Actor, scores: Annotated[list[Any], fastapi.Body()], wait: bool = False
) -> shapes.Receipt:
    """Take a list of scores. A bad one is refused with its place in the list, from 1, and the others go in."""
    return await admit(system, actor, enumerate(map(tidied, scores), 1), wait, few=len(scores) <= FEW)


@router.post("/scores/file", openapi_extra=FILE_BODY)
async def score_file(
    system: Sys, actor: Actor, request: Request, wait: bool = False, date_order: DateOrder = "unstated"
) -> shapes.Receipt:
    """Take the request's body as a CSV, JSON or Excel file of scores."""
    async with received(request, system.home) as (file, _):
        try:
            return await admit(system, actor, _lazily(file, date_order), wait)
        except Unreadable as unreadable:
            raise HTTPException(422, str(unreadable)) from None


def _lazily(file: Path, date_order: DateOrder) -> Iterator[Numbered]:
    """Opening may read the whole file, which must happen off the event loop."""
    yield from rows_of(file, date_order)


class Engagement(Body):
    id: Name | None = None
    agent: Name
    field: str
    work: Audience
    baseline: Audience


@router.post("/engagement")
async def report_engagement(system: Sys, actor: Actor, given: Engagement) -> dict[str, str]:
    """Report how one creative work did, beside a typical human work of its kind."""
    field = system.field(given.field)
    if not system.views.store.fields[field].creative:
        raise HTTPException(422, not_creative(field))
    try:
        report = EngagementReported(**originating(actor) | given.model_dump(exclude_none=True) | {"field": field})
    except ValidationError as invalid:
        raise HTTPException(422, explain(invalid)) from None
    await system.views.reach(await system.log.append(SCORES, [report]))
    return {"id": report.id}


async def admit(system: System, actor: str, rows: Iterable[Numbered], wait: bool, few: bool = False) -> shapes.Receipt:
    """A few rows are checked on the spot: handing them to a thread would take longer."""
    door, positions = Door(system.log, actor, system.fields), Positions()
    chunks = door.messages(rows)
    while chunk := next(chunks, None) if few else await asyncio.to_thread(next, chunks, None):
        positions |= await system.log.send(chunk)
    if wait:
        await system.views.reach(positions)
        await forward(system)
    return door.receipt()
