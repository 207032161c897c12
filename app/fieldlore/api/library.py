"""Listing and reviewing assets."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.system import Actor, Body, Moment, Sys, System
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.library import ReviewDecided, Status, Verdict
from fieldlore_schemas.events.records import Wording
from fieldlore_schemas.passages import Kind, Part, PartRole, Proposal
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_workers.wording import word

router = APIRouter()

Words = Annotated[str, Field(pattern=r"\S", max_length=20_000)]
AWAITING: list[Status] = ["disputed", "candidate"]


class Filter(Body):
    kind: list[Kind] = Field([])
    field: list[str] = Field([])


class Listing(Filter):
    status: list[Status] = Field([])
    as_of: Moment | None = None


class Review(Filter):
    verdict: Verdict
    assets: dict[Name, int | None] = Field({}, description="The version seen of each asset, or null for the latest.")
    all: bool = Field(False, description="Every candidate that passes the filter.")
    reviewer: Name | None = None
    reason: str = Field("", max_length=20_000)


class Revision(Body):
    version: int | None = Field(None, ge=0, lt=2**63)
    statement: Words | None = None
    when: list[Words] | None = Field(None, max_length=100)
    unless: list[Words] | None = Field(None, max_length=100)
    kind: Kind | None = None
    parts: dict[PartRole, list[Words]] = Field({}, description="Replaces the parts in these roles.")
    reviewer: Name | None = None
    reason: str = Field("", max_length=20_000)


@router.get("/assets", response_model=list[shapes.Asset], name="assets")
def listed(system: Sys, wanted: Annotated[Listing, Query()]) -> list[Row]:
    """Assets of every status, unless some are named."""
    fields = [system.field(name) for name in wanted.field]
    history = system.history
    found = assets.versions(history, fields=fields, kinds=wanted.kind, statuses=wanted.status, as_of=wanted.as_of)
    return assets.dressed(history, found)


@router.get("/reviews/queue", response_model=list[shapes.Asset])
def review_list(system: Sys, wanted: Annotated[Filter, Query()]) -> list[Row]:
    """What awaits a reviewer: disputes first, then constraints, then what most practitioners support."""
    waiting = listed(system, Listing(status=AWAITING, kind=wanted.kind, field=wanted.field))
    return sorted(
        waiting, key=lambda a: (a["status"] != "disputed", a["kind"] != "constraint", -len(a["practitioners"]))
    )


@router.post("/reviews", response_model=list[shapes.Reviewed])
async def review(system: Sys, actor: Actor, given: Review) -> list[Row]:
    """Approve, reject or retire assets. Returns once a read shows the result."""
    if given.all == bool(given.assets):
        raise HTTPException(422, "name some assets, or ask for all, but not both")
    if given.verdict == "revise":
        raise HTTPException(422, "revise one asset at a time, at /v1/assets/ID/revisions")
    filters = {"fields": [system.field(name) for name in given.field], "kinds": given.kind}
    which = {"statuses": ["candidate"]} if given.all else {"ids": list(given.assets)}
    found = await asyncio.to_thread(assets.versions, system.history, **filters, **which)  # type: ignore[arg-type]
    if given.all and given.verdict == "approve":  # what its author has since taken back needs a decision of its own
        found = [version for version in found if not version["outdated"]]
    if missing := set(given.assets) - {version["asset_id"] for version in found}:
        raise HTTPException(404, f"no asset has the id {', '.join(sorted(missing))}: see `fieldlore review list`")
    decisions = [_decision(actor, version, given.assets.get(version["asset_id"]), given) for version in found]
    return await _decide(system, decisions)


@router.post("/assets/{asset_id}/revisions", response_model=shapes.Reviewed)
async def revise(system: Sys, actor: Actor, asset_id: str, given: Revision) -> Row:
    """Correct an asset's words or kind. It keeps its evidence, and awaits approval again."""
    found = await asyncio.to_thread(assets.versions, system.history, ids=[asset_id])
    if not found:
        raise HTTPException(404, f"no asset has the id {asset_id}: see `fieldlore review list`")
    wording = await asyncio.to_thread(_reworded, system, found[0], given)
    decision = _decision(actor, found[0], given.version, given)
    return (await _decide(system, [decision.model_copy(update={"wording": wording, "kind": given.kind})]))[0]


def _reworded(system: System, version: Row, given: Revision) -> Wording | None:
    changes = given.model_dump(include={"statement", "when", "unless"}, exclude_none=True)
    if not (changes or given.parts):
        return None
    before = assets.dressed(system.history, [version])[0]
    asset = before | changes
    # A part goes with the words that it was taken from. One that a reviewer added stays.
    kept = [
        Part(**part)
        for part in before["parts"]
        if part["role"] not in given.parts
        and (part["words"] in asset["statement"] or part["words"] not in before["statement"])
    ]
    parts = (*kept, *(Part(role, words) for role, said in given.parts.items() for words in said))
    proposal = Proposal(
        asset["kind"], asset["statement"], asset["topic"], asset["when"], asset["unless"], (), parts=parts
    )
    return word(system.embedder, [proposal])[0]


def _decision(actor: str, version: Row, seen: int | None, given: Review | Revision) -> ReviewDecided:
    return ReviewDecided(
        **originating(actor),
        field=version["field"],
        asset_id=version["asset_id"],
        version=version["version"] if seen is None else seen,
        verdict=given.verdict if isinstance(given, Review) else "revise",
        reviewer=given.reviewer or actor,
        reason=given.reason,
    )


async def _decide(system: System, decisions: list[ReviewDecided]) -> list[Row]:
    await system.views.reach(await system.log.append(LIBRARY, decisions))
    return await asyncio.to_thread(_outcomes, system, decisions)


def _outcomes(system: System, decisions: list[ReviewDecided]) -> list[Row]:
    refusals = assets.keyed(system.history, "refusals", "cause", {each.id for each in decisions})
    now = {each["asset_id"]: each for each in assets.versions(system.history, ids=[d.asset_id for d in decisions])}
    return [
        now[each.asset_id] | {"applied": each.id not in refusals, "reason": refusals.get(each.id, {}).get("reason", "")}
        for each in decisions
    ]
