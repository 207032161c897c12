"""Publishing records, and following them."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.intake import opened, take_record
from fieldlore.api.publication import Publication, enter
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore.api.uploads import FILE_BODY, received
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.records import RecordPublished
from fieldlore_schemas.reading import Reading
from fieldlore_schemas.topics import ASSETS, DEAD_LETTERS, RECORD_INTAKE, RECORDS
from fieldlore_streams.views import records
from fieldlore_streams.views.history import History, Row

router = APIRouter()

Offset = Annotated[int, Query(ge=0, lt=2**62)]


class Upload(Publication):
    wait: bool = False


class Awaited(Body):
    publications: dict[str, str] = Field(description="The record id of each publication id.")
    seconds: float = Field(10, ge=0, le=60)


class Which(Body):
    record_ids: list[str] | None = None


@router.post("/records", response_model=shapes.Record, openapi_extra=FILE_BODY)
async def publish(system: Sys, actor: Actor, request: Request, given: Annotated[Upload, Query()]) -> Row:
    """Publish the request's body as a record: the file itself, or a form with one file."""
    system.field(given.field)
    async with received(request, system.home) as (file, name):
        record = await enter(system, originating(actor), given.model_copy(update={"path": given.path or name}), file)
    while given.wait and record["status"] != "withdrawn":
        if ended := await settled(system, Awaited(publications={record["publication"]: record["record_id"]})):
            return record if record["status"] == "duplicate" and ended[0]["status"] == "done" else ended[0]
    return record


@router.post("/records/settled", response_model=list[shapes.Record])
async def settled(system: Sys, awaited: Awaited) -> list[Row]:
    """Those of the publications that have ended. It waits until there is one, or the time is up."""
    # Each look takes processor time from the work awaited, and the more of that there is, the less a delay matters.
    pauses = (min(0.02 * len(awaited.publications) * 1.5**n, 0.5 + len(awaited.publications) / 10) for n in count())
    with suppress(TimeoutError):
        async with asyncio.timeout(awaited.seconds + 0.5):
            while True:
                looked_at = system.views.store.read
                if ended := await asyncio.to_thread(records.ended, system.history, awaited.publications):
                    return ended
                system.views.sink.wanted.set()
                await asyncio.sleep(next(pauses))
                if system.views.store.read == looked_at:
                    await system.views.next_write()
    return []


@router.get("/records", response_model=list[shapes.Record], name="records")
async def listed(system: Sys) -> list[Row]:
    """Every record, oldest first."""
    await system.views.catch_up(RECORDS, DEAD_LETTERS)
    await system.views.freshen(ASSETS)
    letters = [] if system.caller.fields else await asyncio.to_thread(system.history.rows, "refused_records")
    return [*await asyncio.to_thread(records.latest, system.history), *map(records.refused, letters)]


@router.post("/records/retry", response_model=list[shapes.Record])
async def retry(system: Sys, actor: Actor, which: Which) -> list[Row]:
    """Read failed records again: those named, or all."""
    failed = {each["record_id"]: each for each in await listed(system) if each["status"] == "failed"}
    failed = await asyncio.to_thread(records.without_overtaken, system.history, failed)
    if unknown := set(which.record_ids or ()) - set(failed):
        raise HTTPException(404, f"no failed record without a newer version has the id {', '.join(sorted(unknown))}")
    letters = {each["id"]: each for each in await asyncio.to_thread(system.history.rows, "refused_records")}
    chosen = dict.fromkeys(which.record_ids or failed)
    again = [_again(system, failed[record_id], actor) for record_id in chosen if record_id not in letters]
    await system.log.append(RECORDS, again)
    return [*map(records.queued, again), *[await _replay(system, letters[each]) for each in chosen if each in letters]]


async def _replay(system: System, letter: Row) -> Row:
    """Its field may have been defined since."""
    taken = await take_record(
        system, letter["id"], opened(system, RECORD_INTAKE, bytes.fromhex(letter["message"])), always=True
    )
    return records.refused(letter | {"reason": taken}) if isinstance(taken, str) else taken


@router.post("/records/extract", response_model=list[shapes.Record])
async def extract_again(system: Sys, actor: Actor, which: Which) -> list[Row]:
    """Extract records anew with the present extractor: those named, or all that are done. Reviews are kept."""
    done = {
        each["record_id"]: each for each in await listed(system) if each["status"] == "done" and not each["replaced_by"]
    }
    if unknown := set(which.record_ids or ()) - set(done):
        raise HTTPException(404, f"no current record that is done has the id {', '.join(sorted(unknown))}")
    again = [
        _again(system, done[record_id] | {"again": True}, actor)
        for record_id in dict.fromkeys(which.record_ids or done)
    ]
    await system.log.append(RECORDS, again)
    return [records.queued(each) for each in again]


@router.get("/records/usage")
def usage(system: Sys) -> list[Row]:
    """What each language model was asked for. `cost` is at the present prices, for the model that is now set."""
    settings, used = system.log.settings, system.history.rows("usage")
    for each in used:
        cost = (
            each["input_tokens"] * settings.llm_input_price + each["output_tokens"] * settings.llm_output_price
        ) / 1e6
        each["cost"] = cost if cost and each["extractor"].startswith(f"{settings.llm_model}/") else None
    return used


@router.get("/records/{record_id}/refusals")
def refusals(system: Sys, record_id: str) -> list[Row]:
    """What the extractor proposed and the operators refused, with the reason."""
    found = records.latest(system.history, [record_id])
    if not found:
        raise HTTPException(404, f"no record has the id {record_id}: see `fieldlore records`")
    return system.history.rows("refused_proposals", record_id=record_id, publication=found[0]["publication"])


def _again(system: System, earlier: Row, actor: str) -> RecordPublished:
    same: dict[str, Any] = {name: earlier[name] for name in RecordPublished.model_fields if name in earlier}
    same["sieve"] = system.sieve(earlier["field"])
    same["reading"] = Reading.model_validate_json(earlier["reading"])
    return RecordPublished(
        **same | originating(actor, cause=earlier["publication"], happened_at=earlier["happened_at"])
    )


@router.get("/records/{record_id}/text", response_class=StreamingResponse)
async def record_text(system: Sys, record_id: str) -> StreamingResponse:
    """The text that evidence offsets refer to."""
    found = await asyncio.to_thread(records.text_of, system.history, record_id)
    if not found:
        raise HTTPException(404, f"no record has the id {record_id}: see `fieldlore records`")
    if not found["characters"]:
        raise HTTPException(409, f"the record is {found['status']}, and has no text. {found['reason']}".strip())
    return StreamingResponse(
        _text(system.history, record_id, found["publication"]), media_type="text/plain; charset=utf-8"
    )


@router.get("/records/{record_id}/excerpt")
def record_excerpt(system: Sys, record_id: str, start: Offset, end: Offset) -> Row:
    """Up to 50,000 code points of a record's text, with its path."""
    if not (found := records.text_of(system.history, record_id)):
        raise HTTPException(404, f"no record has the id {record_id}: see `fieldlore records`")
    span = {"start": start, "end": min(end, start + 50_000)}
    passages = system.history.rows("excerpt", record_id=record_id, publication=found["publication"], **span)
    text = "".join(each["text"][max(0, start - each["start"]) : span["end"] - each["start"]] for each in passages)
    return {"record_id": record_id, "path": found["path"], "start": start, "text": text}


def _text(history: History, record_id: str, publication: str) -> Iterator[str]:
    after = -1
    while passages := history.rows("passages", record_id=record_id, publication=publication, after=after):
        yield "".join(passage["text"] for passage in passages)
        after = passages[-1]["start"]
