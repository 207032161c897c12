"""Looking back: lineage, differences, replay, verification, SQL and export."""

import asyncio
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Annotated

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import StreamingResponse
from pydantic import Field, ValidationError

from fieldlore.api.confidence import WhoseWhen, confidence
from fieldlore.api.system import Actor, AsOf, Body, Sys
from fieldlore.connection import chunks_of
from fieldlore_schemas.codec import explain
from fieldlore_schemas.envelope import Name
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_schemas.topics import FACTS, INTERACTIONS, RUNS
from fieldlore_streams.audit import bundle, chain, sql
from fieldlore_streams.audit.replay import replay as replayed
from fieldlore_streams.audit.verify import verify as verified
from fieldlore_streams.audit.what_if import what_if as supposing
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.lineage import lineage, reliance
from fieldlore_streams.views.versions import between

router = APIRouter(prefix="/audit")


class Span(Body):
    since: AsOf
    until: AsOf = None


class Supposition(Body):
    terms: dict[str, dict[str, float | bool]] = Field({}, description="By field, the terms that it is to have had.")
    without_reviewers: list[Name] = Field([], max_length=100)


class Kept(Body):
    checkpoints: dict[Name, chain.Checkpoint] = Field({}, description="By any name, such as their files'.")


class Select(Body):
    sql: str = Field(max_length=100_000)
    limit: int = Field(10_000, ge=1, le=1_000_000)


@router.get("/trace/{subject}")
async def trace(system: Sys, subject: str, forward: bool = False) -> list[Row]:
    """From an answer or an asset back to the words on the page. Each link names its `parent`.

    From a record, or `forward` from an asset, to the answers that relied on it.
    """
    await system.views.catch_up(INTERACTIONS, RUNS)
    back = [] if forward else await asyncio.to_thread(lineage, system.history, subject)
    if not (links := back or await asyncio.to_thread(reliance, system.history, subject)):
        raise HTTPException(404, f"no {'' if forward else 'answer, '}asset or record has the id {subject}")
    return links


@router.get("/span")
def span(system: Sys) -> Row:
    """When the log begins, and what time it is on the server."""
    return system.history.rows("span")[0] | {"now": datetime.now(UTC)}


@router.get("/diff")
def diff(system: Sys, wanted: Annotated[Span, Query()]) -> list[Row]:
    """The assets and standings that differ between two points. With no second, now."""
    sides = [assets.versions(system.history, as_of=system.point(at)) for at in (wanted.since, wanted.until)]
    old, new = (
        {(each["agent"], each["field"]): each for each in confidence(system, WhoseWhen(as_of=at))}
        for at in (wanted.since, wanted.until)
    )
    moved = (_moved(*key, old.get(key, {}), new.get(key, {})) for key in sorted({*old, *new}))
    return [*({"type": "asset"} | each for each in between(system.history, *sides)), *(e for e in moved if e["diff"])]


def _moved(agent: str, field: str, old: Row, new: Row) -> Row:
    names = (name for name in ("count", "confidence", "utility", "gate") if old.get(name) != new.get(name))
    change = "changed" if old and new else "added" if new else "removed"
    diff = {name: {"old": old.get(name), "new": new.get(name)} for name in names}
    return {"type": "standing", "agent": agent, "field": field, "change": change, "diff": diff}


@router.post("/replay")
async def replay(system: Sys) -> Row:
    """Fold the log from its start and compare the result with the live views. The first difference comes first."""
    async with system.views.still() as snapshot:
        found = await replayed(system.log, snapshot, system.home.folder("scratch"))
    facts = sum(end for (topic, _), end in snapshot.read.items() if topic in FACTS)
    return {"ok": not found, "events": facts, "findings": found}


@router.post("/what-if")
async def what_if(system: Sys, given: Supposition) -> list[Row]:
    """What would have been different. Nothing live changes."""
    if not (given.terms or given.without_reviewers):
        raise HTTPException(422, "give some terms to set otherwise, or a reviewer to leave out")
    terms = {system.field(name): changes for name, changes in given.terms.items()}
    if any(changes.keys() & {"name", "creative"} for changes in terms.values()):
        raise HTTPException(422, "a field's name, and whether it is creative, cannot be supposed otherwise")
    await system.views.catch_up(*FACTS)
    known = {row["reviewer"] for row in await asyncio.to_thread(system.history.rows, "report_reviews")}
    if unknown := set(given.without_reviewers) - known:
        raise HTTPException(
            404, f"{', '.join(sorted(unknown))} made no decision. Those who did: {', '.join(sorted(known))}"
        )
    try:
        for name, changes in terms.items():
            FieldTerms(**system.fields[name].model_dump() | changes)
        return await supposing(
            system.log, system.history, system.home.folder("scratch"), terms, given.without_reviewers
        )
    except ValidationError as invalid:
        raise HTTPException(422, explain(invalid)) from None


@router.get("/checkpoint")
async def checkpoint(system: Sys) -> chain.Checkpoint:
    """The head of each partition's hash chain, for an auditor to keep somewhere else."""
    await system.views.catch_up(*FACTS)
    store = system.views.store
    return await asyncio.to_thread(chain.checkpoint_of, store.history, store.read)


@router.post("/verify")
async def verify(system: Sys, given: Kept) -> Row:
    """Look for a changed, missing or reordered event, in Kafka or in history."""
    async with system.views.still() as snapshot:
        checkpoints = chain.kept_checkpoints(system.home) | given.checkpoints
        found = await verified(system.log, snapshot, checkpoints)
    return {"ok": not found, "events": sum(snapshot.read.values()), "findings": found}


@router.post("/sql", name="sql")
async def select(system: Sys, given: Select) -> list[Row]:
    """One SELECT over history. It can write nothing, and reach no file or server."""
    await asyncio.gather(*map(system.views.freshen, FACTS))
    try:
        found = await asyncio.to_thread(sql.query, system.history, given.sql, given.limit + 1)
    except sql.BadQuery as bad:
        raise HTTPException(422, str(bad)) from None
    if len(found) > given.limit:
        raise HTTPException(422, f"the query gives more than {given.limit:,} rows: add a LIMIT, or raise the limit")
    return found


@router.get("/export", response_class=StreamingResponse)
async def export_audit(system: Sys) -> StreamingResponse:
    """A zip file of the log, history and a report, which `fieldlore audit verify` can check with no server."""
    with tempfile.TemporaryDirectory(dir=system.home.folder("scratch")) as folder:
        async with system.views.still() as snapshot:
            await bundle.export(system.log, snapshot, path := Path(folder, "audit.zip"))
        return StreamingResponse(_sent(path.open("rb")), media_type="application/zip")


def _sent(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from chunks_of(file)


@router.get("/dead-letters")
def dead_letters(system: Sys, limit: Annotated[int, Query(ge=1, le=100_000)] = 1000) -> list[Row]:
    """Messages that could not be used, newest first."""
    return system.history.rows("dead_letters", limit=limit)


@router.post("/rebuild")
async def rebuild(system: Sys, actor: Actor) -> dict[str, int]:
    """Remake every view from the facts in Kafka."""
    return {"facts": await system.views.rebuild(actor)}
