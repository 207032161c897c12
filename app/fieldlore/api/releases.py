"""Tagging the libraries as a release, comparing releases, and pinning an agent to one."""

import asyncio
import re

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api.system import Actor, Body, Sys
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.releases import FieldPosition, ReleasePinned, ReleaseTagged
from fieldlore_schemas.topics import LIBRARY, RELEASES, partition_of
from fieldlore_streams.views.assets import in_release
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.versions import between

router = APIRouter()


class Tag(Body):
    name: str = Field(max_length=64)
    field: list[str] = Field([])


class Pin(Body):
    agent: Name
    release: Name | None = None


@router.get("/releases")
async def releases(system: Sys) -> list[Row]:
    """Oldest first, each with the agents that are pinned to it."""
    store = system.views.store
    return [
        {key: release[key] for key in ("name", "actor", "recorded_at")}
        | {"fields": [each["field"] for each in release["positions"]]}
        | {"agents": sorted(agent for agent, pinned in store.pins.items() if pinned == name)}
        for name, release in store.releases.items()
    ]


@router.post("/releases")
async def tag_release(system: Sys, actor: Actor, given: Tag) -> Row:
    """Name what is in use now, in some fields or in all. A release never changes."""
    if not re.fullmatch(r"\w[\w.+-]*", given.name):
        raise HTTPException(422, "a release's name takes letters, digits and . + - _, such as 2026.1")
    await system.views.catch_up(LIBRARY, RELEASES)
    store = system.views.store
    positions = [
        FieldPosition(field=field, position=store.applied((LIBRARY, partition_of(field, system.log.partitions))))
        for field in dict.fromkeys(map(system.field, given.field or system.fields))
    ]
    tagged = ReleaseTagged(**originating(actor), name=given.name, positions=positions)
    if given.name not in store.releases:
        await system.views.reach(await system.log.append(RELEASES, [tagged]))
    if system.release(given.name)["id"] != tagged.id:
        raise HTTPException(409, f"there is already a release called {given.name}: choose another name")
    return next(each for each in await releases(system) if each["name"] == given.name)


@router.get("/releases/{name}/diff")
def diff_releases(system: Sys, name: str, to: str | None = None) -> list[Row]:
    """What was added, changed or removed since a release: in another, or by now."""
    sides = system.release(name), system.release(to) if to else None
    return between(system.history, *(in_release(system.history, release) for release in sides))


@router.put("/pins")
async def pin(system: Sys, actor: Actor, given: Pin) -> Pin:
    """Answer an agent from a release. With none, it follows the libraries again."""
    if given.release:  # indexed now, so that its first question does not wait
        await asyncio.to_thread(system.views.store.index.of_release, system.release(given.release))
    await system.views.reach(
        await system.log.append(RELEASES, [ReleasePinned(**originating(actor), **given.model_dump())])
    )
    return given
