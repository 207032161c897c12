"""Reading the libraries."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.system import AsOf, Body, Sys, System
from fieldlore_schemas.events.library import Status
from fieldlore_schemas.passages import Kind
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.versions import versions_of

router = APIRouter()

UNSCORED = {"scored": 0, "pass_rate": None}


class Filter(Body):
    kind: list[Kind] = Field([])
    field: list[str] = Field([])
    practitioner: str = ""
    record_id: str = ""
    match: str = Field("", description="Words that the statement or topic holds, in any case.")


class Listing(Filter):
    status: list[Status] = Field([])
    as_of: AsOf = None
    release: str | None = None
    skip: int = Field(0, ge=0, le=10**12)
    limit: int | None = Field(None, ge=1, le=10**12)


@router.get("/assets", response_model=list[shapes.Listed], name="assets")
def listed(system: Sys, wanted: Annotated[Listing, Query()]) -> list[Row]:
    """Assets of every status, unless some are named. With a `practitioner`, their own library in their own words."""
    found = chosen(system, wanted)
    if wanted.practitioner:
        found = [_own(version, wanted.practitioner) for version in found]
    return with_results(system, assets.dressed(system.history, found))


@router.get("/libraries")
def libraries(system: Sys, as_of: Annotated[AsOf, Query()] = None) -> list[Row]:
    """How many assets there are of each field, kind and status."""
    return system.history.rows("library_sizes", **system.point(as_of).cutting(LIBRARY))


@router.get("/assets/{asset_id}")
def asset(system: Sys, asset_id: str) -> Row:
    """One asset, with its versions and their diffs, the judge's comparisons, and its latest results."""
    (found,) = with_results(system, assets.dressed(system.history, latest(system, [asset_id])))
    past = {name: system.history.rows(name, asset_id=asset_id) for name in ("judgments", "results")}
    return found | past | {"versions": versions_of(system.history, asset_id)}


def latest(system: System, ids: list[str]) -> list[Row]:
    found = {version["asset_id"]: version for version in assets.versions(system.history, ids=ids)}
    if missing := set(ids) - found.keys():
        raise HTTPException(404, f"no asset has the id {', '.join(sorted(missing))}: see `fieldlore assets`")
    return [found[each] for each in ids]


def chosen(system: System, wanted: Listing) -> list[Row]:
    """One that was merged or split lives on in others, and is listed only among the retired."""
    found = assets.each_version(
        system.history,
        fields=[system.field(name) for name in wanted.field],
        kinds=wanted.kind,
        statuses=wanted.status,
        as_of=system.point(wanted.as_of),
        release=system.release(wanted.release) if wanted.release else None,
        match=wanted.match,
    )
    kept = (
        version
        for version in found
        if (wanted.status or not version["successors"]) and (not wanted.release or assets.is_in_use(version))
        if assets.is_supported(version, wanted.practitioner, wanted.record_id)
    )
    return list(islice(kept, wanted.skip, wanted.limit and wanted.skip + wanted.limit))


def with_results(system: System, found: list[Row]) -> list[Row]:
    tracks = {row["asset_id"]: row for row in system.history.rows("track_records")}
    return [UNSCORED | each | tracks.get(each["asset_id"], {}) for each in found]


def _own(version: Row, practitioner: str) -> Row:
    supports = [each for each in version["supports"] if each["practitioner"] == practitioner]
    return version | {"supports": supports, "wording_id": supports[0]["candidate_id"]}
