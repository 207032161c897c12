"""Reviewers' decisions. Each returns once a read shows its result."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api import shapes
from fieldlore.api.library import Filter, Listing, chosen, latest
from fieldlore.api.queue import awaits, policies
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import Name, originating
from fieldlore_schemas.events.library import ReviewDecided, Seen, Verdict
from fieldlore_schemas.events.records import Wording
from fieldlore_schemas.passages import Kind, Part, PartRole
from fieldlore_schemas.topics import LIBRARY
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_workers.wording import reworded, word

router = APIRouter()

Words = Annotated[str, Field(pattern=r"\S", max_length=20_000)]
NOBODY = " "  # no agent has this name
Version = Annotated[int, Field(ge=0, lt=2**63)]


class Signed(Body):
    reviewer: str | None = Field(None, pattern=r"\S", max_length=256)
    reason: str = Field("", max_length=20_000)


class Review(Filter, Signed):
    verdict: Literal["approve", "reject", "retire", "resolve", "keep_both", "merge", "reopen"]
    assets: dict[Name, Version | None] = Field({}, description="The version seen of each, or null for the latest.")
    all: bool = Field(False, description="Every candidate that passes the filter.")


class Revision(Signed):
    version: Version | None = None
    statement: Words | None = None
    when: list[Words] | None = Field(None, max_length=100)
    unless: list[Words] | None = Field(None, max_length=100)
    kind: Kind | None = None
    parts: dict[PartRole, list[Words]] = Field({}, description="Replaces the parts in these roles.")


class Split(Signed):
    version: Version | None = None
    into: list[Words] = Field([], max_length=20, description="With none, what was merged into it stands alone again.")


@router.post("/reviews", response_model=list[shapes.Reviewed])
async def review(system: Sys, actor: Actor, given: Review) -> list[Row]:
    """`resolve` settles an asset's disputes in its favour, `keep_both` as alternatives. `merge` keeps the first.

    `reopen` takes a decision back.
    """
    if given.all == bool(given.assets):
        raise HTTPException(422, "name some assets, or ask for all, but not both")
    if given.all and given.verdict not in ("approve", "reject", "retire"):
        raise HTTPException(422, "only approve, reject and retire take all: name the assets")
    found = (
        await asyncio.to_thread(_all, system, given)
        if given.all
        else await asyncio.to_thread(latest, system, [*given.assets])
    )
    decisions = [
        _decision(system, actor, each, given.assets.get(each["asset_id"]), given.verdict, given) for each in found
    ]
    if given.verdict == "merge":
        await asyncio.to_thread(_check_readers, system, found)
        others = [Seen(asset_id=each.asset_id, version=each.version) for each in decisions[1:]]
        decisions = [decisions[0].model_copy(update={"others": others})]
    return await _decide(system, decisions)


@router.post("/assets/{asset_id}/revisions", response_model=shapes.Reviewed)
async def revise(system: Sys, actor: Actor, asset_id: str, given: Revision) -> Row:
    """Correct an asset's words or kind. It keeps its evidence, and awaits approval again."""
    (found,) = await asyncio.to_thread(latest, system, [asset_id])
    changes = given.model_dump(include={"statement", "when", "unless"}, exclude_none=True)
    changes |= (
        {"added": [Part(role, words) for role, said in given.parts.items() for words in said]} if given.parts else {}
    )
    wordings, readers = await asyncio.to_thread(_worded, system, found, [changes] if changes else [], set(given.parts))
    own = {"wording": next(iter(wordings), None), "kind": given.kind, "readers": readers}
    return (await _decide(system, [_decision(system, actor, found, given.version, "revise", given, **own)]))[0]


@router.post("/assets/{asset_id}/splits", response_model=shapes.Reviewed)
async def split(system: Sys, actor: Actor, asset_id: str, given: Split) -> Row:
    """Split an asset into several statements, each with its evidence, or undo the merges that made it."""
    if len(given.into) == 1:
        raise HTTPException(422, "a split takes two or more statements; to give one, revise the asset")
    (found,) = await asyncio.to_thread(latest, system, [asset_id])
    pieces, readers = await asyncio.to_thread(
        _worded, system, found, [{"statement": each} for each in given.into], set()
    )
    return (
        await _decide(
            system, [_decision(system, actor, found, given.version, "split", given, pieces=pieces, readers=readers)]
        )
    )[0]


def _all(system: System, given: Review) -> list[Row]:
    found = chosen(system, Listing(**given.model_dump(include=set(Filter.model_fields)), status=["candidate"]))
    if given.verdict == "approve":  # what its author took back, or what kept failing, needs a decision of its own
        found = [version for version in found if not (version["outdated"] or version["failed_in"])]
    return found


def _check_readers(system: System, found: list[Row]) -> None:
    kept, *others = (each["audience"] for each in assets.dressed(system.history, found))
    if assets.EVERYONE not in kept and any(set(readers) - set(kept) for readers in others):
        raise HTTPException(422, "the merge would show the first asset's words to agents that may not see them")


def _worded(
    system: System, version: Row, changes: list[Row], replaced: set[PartRole]
) -> tuple[list[Wording], list[str]]:
    (asset,) = assets.dressed(system.history, [version])
    return word(system.embedder, [reworded(asset, replaced, **each) for each in changes]), asset["audience"] or [NOBODY]


def _decision(
    system: System, actor: str, version: Row, seen: int | None, verdict: Verdict, given: Signed, **own: Any
) -> ReviewDecided:
    return ReviewDecided(
        **originating(actor),
        field=version["field"],
        asset_id=version["asset_id"],
        version=version["version"] if seen is None else seen,
        verdict=verdict,
        reviewer=system.caller.signing(given.reviewer),
        rests_on=list(filter(None, [version["worded_from"]])),
        reason=given.reason,
        high_stakes=system.views.store.fields[version["field"]].high_stakes,
        **own,
    )


async def _decide(system: System, decisions: list[ReviewDecided]) -> list[Row]:
    await system.views.reach(await system.log.append(LIBRARY, decisions))
    return await asyncio.to_thread(_outcomes, system, decisions)


def _outcomes(system: System, decisions: list[ReviewDecided]) -> list[Row]:
    refusals = assets.keyed(system.history, "refusals", "cause", {each.id for each in decisions})
    by_field = {policy["field"]: policy for policy in policies(system)}
    return [
        now
        | {"applied": each.id not in refusals, "reason": refusals.get(each.id, {}).get("reason", "")}
        | {"awaits": awaits(now, by_field[each.field])}
        for each, now in zip(decisions, latest(system, [each.asset_id for each in decisions]), strict=True)
    ]
