"""Reading agents' standings, and the field table."""

from collections.abc import Iterator
from typing import Annotated, Any

import orjson
import pyarrow as pa
from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.responses import StreamingResponse
from pydantic import Field, ValidationError

from fieldlore.api import shapes
from fieldlore.api.system import Actor, AsOf, Body, Sys, System
from fieldlore_schemas.codec import explain
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.confidence import FieldDefined, FieldTerms
from fieldlore_schemas.topics import CONFIDENCE, SCORES
from fieldlore_streams.confidence.fields import BUILT_IN, spelled
from fieldlore_streams.confidence.gate import highest_floor
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.standings import standing


async def _freshen(system: Sys) -> None:
    await system.views.freshen(CONFIDENCE)


router = APIRouter()
FRESH = [Depends(_freshen)]


class Whose(Body):
    agent: str = ""
    field: str = ""

    def checked(self, system: System) -> dict[str, Any]:
        return {"agent": self.agent, "field": self.field and system.field(self.field)}


class WhoseWhen(Whose):
    as_of: AsOf = None


class Steps(WhoseWhen):
    every_step: bool = Field(False, description="Also contradictions, engagement and changes of the field.")


class Newest(Whose):
    limit: int = Field(1000, ge=1, le=1_000_000)


class FieldChange(Body):
    like: str | None = None
    terms: dict[str, float | bool]


@router.get("/confidence", response_model=list[shapes.Standing], dependencies=FRESH)
def confidence(system: Sys, wanted: Annotated[WhoseWhen, Query()]) -> list[Row]:
    """Each agent's standing in each field, now or as it was known at a time."""
    query, when = ("standings_as_of", system.point(wanted.as_of).cutting(SCORES)) if wanted.as_of else ("standings", {})
    return [standing(step) for step in system.history.rows(query, **wanted.checked(system), **when)]


@router.get("/confidence/history", response_class=StreamingResponse, dependencies=FRESH)
def confidence_history(system: Sys, wanted: Annotated[Steps, Query()]) -> StreamingResponse:
    """JSON Lines: the standing after each score, oldest first."""
    steps = system.history.table(
        "steps", **wanted.checked(system), **system.point(wanted.as_of).cutting(SCORES), every_step=wanted.every_step
    )
    return StreamingResponse(_lines(steps), media_type="application/jsonl")


@router.get("/confidence/curve", dependencies=FRESH)
def confidence_curve(
    system: Sys, agent: str, field: str, points: Annotated[int, Query(ge=1, le=10_000)] = 200
) -> list[Row]:
    """One agent's whole history in a field, in at most so many points."""
    return system.history.rows("curve", agent=agent, field=system.field(field), points=points)


def _lines(steps: pa.Table) -> Iterator[bytes]:
    for batch in steps.to_batches(5000):
        yield b"".join(orjson.dumps(standing(step), option=orjson.OPT_UTC_Z) + b"\n" for step in batch.to_pylist())


@router.get("/alerts", dependencies=FRESH)
def alerts(system: Sys, wanted: Annotated[Newest, Query()]) -> list[Row]:
    """Gate changes, drifts and silences, newest first."""
    return system.history.rows("alerts", **wanted.checked(system), limit=wanted.limit)


@router.get("/fields")
async def fields(system: Sys) -> list[FieldTerms]:
    return list(system.fields.values())


@router.put("/fields/{name}")
async def define_field(system: Sys, actor: Actor, name: str, change: FieldChange) -> FieldTerms:
    """Change a field's terms, or add a field that is `like` another. Gates are weighed again at once."""
    await system.views.catch_up(SCORES)
    store, name = system.views.store, spelled(name)
    if not change.like and name not in store.fields:
        raise HTTPException(422, f"{name} is a new field: say which existing field it is like")
    try:
        terms = FieldTerms(
            **store.fields[system.field(change.like or name)].model_dump() | change.terms | {"name": name}
        )
    except ValidationError as invalid:
        raise HTTPException(422, explain(invalid)) from None
    if terms.confidence_floor >= (highest := highest_floor(terms.discount)):
        cause = f"with a discount of {terms.discount:g}, no agent can show more than {highest:.4f}"
        raise HTTPException(422, f"{cause}: lower confidence_floor, or bring discount nearer to 1")
    defined = FieldDefined(**originating(actor), version=store.field_versions.get(name, 0) + 1, terms=terms)
    await system.views.reach(await system.log.broadcast(SCORES, defined))
    return system.views.store.fields[name]


async def seed_fields(system: System) -> None:
    """The built-in fields are the first facts of each partition, so history does not depend on a release's defaults."""
    events = [FieldDefined(**originating("fieldlore", id=f"built-in-{t.name}"), version=1, terms=t) for t in BUILT_IN]
    messages = [message for event in events for message in system.log.codec.encode(event)]
    ends = await system.log.ends(SCORES)
    await system.log.send({place: messages for place, end in ends.items() if not end})
    while not system.views.store.fields:
        await system.views.next_write()
