"""Skills, and exports."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import Field

from fieldlore.agent.consulting import share_a_case
from fieldlore.api.library import Listing, listed
from fieldlore.api.system import Body, Sys, System
from fieldlore.exports.library import MEDIA, Format, written
from fieldlore.exports.skills import HEADINGS, folder_of
from fieldlore_infra.vectors import Hit
from fieldlore_streams.corpus.skills import Skill, names_of, skill_of
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row

router = APIRouter()

BEARS, BEARS_IN_ITS_RECORD = 0.6, 0.4  # cosines, to a step or to the whole
MOST_BEARING = 12


class Whose(Body):
    field: list[str] = Field([])
    agent: str | None = Field(None, description="Also what only this agent may see.")
    release: str | None = Field(None, description="By default, the one that the agent is pinned to.")

    def for_caller(self, system: System) -> Whose:
        return self.model_copy(update={"agent": system.caller.agent(self.agent)})


class Export(Listing):
    format: Format = "jsonl"


@router.get("/skills")
def skills(system: Sys, whose: Annotated[Whose, Query()]) -> list[Skill]:
    """The approved procedures. Only a single skill, or an export, has the assets `bearing` on it."""
    whose = whose.for_caller(system)
    return [skill_of(procedure, name) for name, procedure in _procedures(system, whose).items()]


@router.get("/skill-folders")
def export_skills(system: Sys, whose: Annotated[Whose, Query()]) -> list[Row]:
    """Each skill as the `files` of an Agent Skills folder."""
    whose = whose.for_caller(system)
    found = (_whole(system, whose, *each) for each in _procedures(system, whose).items())
    return [{"name": each.name, "asset_id": each.asset_id, "files": folder_of(each)} for each in found]


@router.get("/skills/{name}")
def skill(system: Sys, name: str, whose: Annotated[Whose, Query()]) -> Skill:
    """By its name or its asset's id."""
    whose = whose.for_caller(system)
    for own, procedure in _procedures(system, whose).items():
        if name in (own, procedure["asset_id"]):
            return _whole(system, whose, own, procedure)
    raise HTTPException(404, f"no approved skill is called {name}: see `fieldlore skills list`")


@router.get("/export", response_class=Response)
def export(system: Sys, wanted: Annotated[Export, Query()]) -> Response:
    """What `/assets` lists, as a file."""
    headers = {"Content-Disposition": f'attachment; filename="library.{wanted.format}"'}
    return Response(written(listed(system, wanted), wanted.format), headers=headers, media_type=MEDIA[wanted.format])


def _procedures(system: System, whose: Whose) -> dict[str, Row]:
    """Named among those of every field, so that narrowing the list renames none."""
    release, fields = system.release_for(whose.agent, whose.release), list(map(system.field, whose.field))
    active = assets.versions(system.history, kinds=["skill"], statuses=["active"], release=release)
    found = assets.dressed(
        system.history, list(filter(assets.is_in_use, assets.outliving(system.history, active, release)))
    )
    visible = system.shelf(None, whose.agent, whose.release).cleared(
        [each for each in found if assets.may_see(each, whose.agent)]
    )
    names = names_of(seen := [assets.as_seen_by(each, whose.agent) for each in visible])
    return {names[each["asset_id"]]: each for each in seen if not fields or each["field"] in fields}


def _whole(system: System, whose: Whose, name: str, procedure: Row) -> Skill:
    nearest_first = sorted(_near(system, whose, procedure), key=lambda hit: -hit.score)
    ranked = {hit.id: hit.payload for hit in nearest_first}.values()
    others = [asset for asset in ranked if asset["kind"] != "constraint"][:MOST_BEARING]
    return skill_of(procedure, name, [*(asset for asset in ranked if asset["kind"] == "constraint"), *others])


def _near(system: System, whose: Whose, procedure: Row) -> Iterator[Hit]:
    shelf = system.shelf(procedure["field"], whose.agent, whose.release)
    texts = [f"{procedure['topic']}: {procedure['statement']}", *procedure["structure"]["steps"]]
    for hit in (hit for vector in system.embedder.embed(texts) for hit in shelf.near(vector, 20, kind=list(HEADINGS))):
        if hit.score >= (BEARS_IN_ITS_RECORD if share_a_case(hit.payload, [procedure]) else BEARS):
            yield hit
