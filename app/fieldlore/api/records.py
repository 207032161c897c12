"""Publishing records, and following them."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.system import Actor, Body, Moment, Sys, System
from fieldlore.api.uploads import FILE_BODY, received
from fieldlore_schemas.envelope import Name, derive_id, originating
from fieldlore_schemas.events.records import RecordPublished
from fieldlore_schemas.topics import RECORDS
from fieldlore_streams.views import records
from fieldlore_streams.views.history import History, Row

router = APIRouter()


class Publication(Body):
    path: str = Field(min_length=1, max_length=4096, description="The file's name. Its ending gives the format.")
    origin: str | None = Field(None, description="What a record's versions share. By default, the path.")
    field: str = "general"
    practitioner: Name | None = None
    happened_at: Moment | None = None
    wait: bool = False


class Awaited(Body):
    publications: dict[str, str] = Field(description="The record id of each publication id.")
    seconds: float = Field(10, ge=0, le=60)


class Retry(Body):
    record_ids: list[str] | None = None


@router.post("/records", response_model=shapes.Record, openapi_extra=FILE_BODY)
async def publish(system: Sys, actor: Actor, request: Request, given: Annotated[Publication, Query()]) -> Row:
    """Publish the request's body as a record."""
    field, practitioner = system.field(given.field), given.practitioner or actor
    async with received(request, system.home) as file:
        blob, size = await asyncio.to_thread(system.blobs.put, file), file.stat().st_size
    record = await enter(
        system,
        RecordPublished(
            **originating(actor, **({"happened_at": given.happened_at} if given.happened_at else {})),
            record_id=derive_id("r", blob, practitioner, field),
            source=derive_id("s", given.origin or given.path, practitioner, field),
            field=field,
            practitioner=practitioner,
            path=given.path,
            blob=blob,
            size=size,
        ),
    )
    while given.wait:
        if ended := await settled(system, Awaited(publications={record["publication"]: record["record_id"]})):
            return record if record["status"] == "duplicate" and ended[0]["status"] == "done" else ended[0]
    return record


async def enter(system: System, published: RecordPublished) -> Row:
    """A repeat that the views already show adds no event. One that races its twin is caught by the fold."""
    await system.views.catch_up(RECORDS)
    if twin := await asyncio.to_thread(records.twin_of, system.history, published):
        reason = f"the same content was published as {twin['path']}"
        return twin | {"path": published.path, "status": "duplicate", "reason": reason}
    await system.log.append(RECORDS, [published])
    return records.queued(published)


@router.post("/records/settled", response_model=list[shapes.Record])
async def settled(system: Sys, awaited: Awaited) -> list[Row]:
    """Those of the publications that have ended. It waits until there is one, or the time is up."""
    with suppress(TimeoutError):
        async with asyncio.timeout(awaited.seconds + 0.5):
            while not (ended := await asyncio.to_thread(records.ended, system.history, awaited.publications)):
                await system.views.next_write()
            return ended
    return []


@router.get("/records", response_model=list[shapes.Record], name="records")
async def listed(system: Sys) -> list[Row]:
    """Every record, oldest first."""
    await system.views.catch_up(RECORDS)
    return await asyncio.to_thread(records.latest, system.history)


@router.post("/records/retry", response_model=list[shapes.Record])
async def retry(system: Sys, actor: Actor, which: Retry) -> list[Row]:
    """Read failed records again: those named, or all."""
    failed = {each["record_id"]: each for each in await listed(system) if each["status"] == "failed"}
    if unknown := set(which.record_ids or ()) - set(failed):
        raise HTTPException(404, f"no failed record has the id {', '.join(sorted(unknown))}")
    again = [_again(failed[record_id], actor) for record_id in dict.fromkeys(which.record_ids or failed)]
    await system.log.append(RECORDS, again)
    return [records.queued(each) for each in again]


def _again(failed: Row, actor: str) -> RecordPublished:
    same: dict[str, Any] = {name: failed[name] for name in RecordPublished.model_fields if name in failed}
    return RecordPublished(**same | originating(actor, cause=failed["publication"], happened_at=failed["happened_at"]))


@router.get("/records/{record_id}/text", response_class=StreamingResponse)
async def record_text(system: Sys, record_id: str) -> StreamingResponse:
    """The text that evidence offsets refer to."""
    found = await asyncio.to_thread(records.latest, system.history, [record_id])
    if not found:
        raise HTTPException(404, f"no record has the id {record_id}: see `fieldlore records`")
    if not await asyncio.to_thread(system.history.rows, "passages", record_id=record_id, after=-1):
        raise HTTPException(409, f"the record is {found[0]['status']}, and has no text. {found[0]['reason']}".strip())
    return StreamingResponse(_text(system.history, record_id), media_type="text/plain; charset=utf-8")


def _text(history: History, record_id: str) -> Iterator[str]:
    after = -1
    while passages := history.rows("passages", record_id=record_id, after=after):
        yield "".join(passage["text"] for passage in passages)
        after = passages[-1]["start"]
