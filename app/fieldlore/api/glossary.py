"""Reading and editing a field's glossary."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field, StringConstraints

from fieldlore.api.system import Actor, Body, Sys
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.glossary import TermDefined
from fieldlore_schemas.terms import term_id
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.views.glossary import glossary
from fieldlore_streams.views.history import Row

router = APIRouter()

Spelling = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Wanted(Body):
    field: str = "general"
    search: str = ""
    open: bool = Field(False, description="Only the terms that alignment has left open.")
    limit: int = Field(1000, ge=1)


class Entry(Body):
    """What is left out stays as it is."""

    field: str = "general"
    term: Spelling
    version: int | None = Field(None, ge=0, lt=2**63)
    aliases: list[Spelling] | None = Field(None, max_length=100)
    unit: str | None = Field(None, max_length=40)
    meaning: str | None = Field(None, max_length=2000)
    retired: bool = False
    reviewer: Name | None = None


@router.get("/glossary", name="glossary")
def listed(system: Sys, wanted: Annotated[Wanted, Query()]) -> list[Row]:
    """A field's terms, the most mentioned first."""
    search = wanted.search.casefold()
    return [
        entry
        for entry in glossary(system.history, system.field(wanted.field))
        if not entry["retired"] and (entry["left_open"] or not wanted.open)
        if any(search in name.casefold() for name in (entry["term"], *entry["aliases"]))
    ][: wanted.limit]


@router.put("/glossary")
async def define_term(system: Sys, actor: Actor, given: Entry) -> Row:
    """Make a term the standard one, or retire it. Returns its entry."""
    field, own_id = system.field(given.field), term_id(given.term)
    version, earlier = await asyncio.to_thread(_earlier, system, field, own_id)
    entry: Row = earlier | given.model_dump(exclude_none=True) | ({"aliases": []} if given.retired else {})
    defined = TermDefined(
        **originating(actor),
        **{"version": version} | entry | {"field": field, "reviewer": system.caller.signing(given.reviewer)},
        term_id=own_id,
        alias_ids=[term_id(alias) for alias in entry["aliases"]],
        dimension=await asyncio.to_thread(_dimension, entry["unit"]),
    )
    await system.views.reach(await system.log.append(LIBRARY, [defined]))
    for refusal in await asyncio.to_thread(system.history.rows_for, "refusals", [defined.id]):
        raise HTTPException(409, refusal["reason"])
    return next(each for each in await asyncio.to_thread(glossary, system.history, field) if each["term_id"] == own_id)


def _earlier(system: Sys, field: str, own_id: str) -> tuple[int, Row]:
    term = next((each for each in system.history.rows("terms", field=field) if each["term_id"] == own_id), {})
    entries = (
        each for each in system.history.rows("term_definitions", field=field) if each["id"] == term.get("definition")
    )
    entry = next(entries, {"aliases": [], "unit": "", "meaning": ""})
    return term.get("version", 0), {name: entry[name] for name in ("aliases", "unit", "meaning")}


def _dimension(written: str) -> str | None:
    from fieldlore_workers.assertions.units import unit

    known = unit(written)
    if written and not known:
        raise HTTPException(422, f"the unit {written} cannot be converted: give one such as bar, °C, mg/L or minutes")
    return known.dimension if known else None
