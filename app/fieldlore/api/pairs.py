"""The stream of preference pairs: forming them, taking users' own, and listing them."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal

from aiokafka.errors import KafkaError
from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.calibrations import PairFormed
from fieldlore_schemas.topics import CALIBRATIONS, ESCALATIONS, INTERACTIONS, SCORES
from fieldlore_streams.learning.lessons import held_out_tasks
from fieldlore_streams.learning.pairs import Pair, from_corrections, from_replies, from_scores
from fieldlore_streams.views.history import Row

router = APIRouter()

SECONDS = 30  # between looks, each of which reads every scored answer
SOURCES = ("graded", "contradictions", "replies")
LONGEST = 20_000
Words = Annotated[str, Field(pattern=r"\S", max_length=LONGEST)]


class GivenPair(BaseModel):
    prompt: Words
    chosen: Words
    rejected: Words
    field: str | None = None


class Import(Body):
    pairs: list[GivenPair] = Field(min_length=1, max_length=50_000)
    origin: Literal["imported", "golden", "held_out"] = "imported"
    field: str = Field("general", description="Of the pairs that name none.")


@router.get("/pairs", name="pairs")
async def listed(system: Sys) -> list[Row]:
    """Oldest first. One is trained on only if it `may_train`, and is not `held_out`."""
    await system.views.catch_up(INTERACTIONS, SCORES, ESCALATIONS)
    await form_pairs(system)
    pairs, registry = await asyncio.to_thread(system.history.rows, "pairs"), system.registry
    held_out = registry.tasks(held_out=True) | held_out_tasks(pairs, registry.tasks(held_out=False))
    return [each | {"held_out": each["task"] in held_out} for each in pairs]


@router.post("/pairs")
async def import_pairs(system: Sys, actor: Actor, given: Import) -> Row:
    """Add pairs of your own: to learn from, as golden examples for every run, or to be held out for the check."""
    pairs = [
        Pair(given.origin, system.field(each.field or given.field), each.prompt, each.chosen, each.rejected)
        for each in given.pairs
    ]
    taken = system.registry.tasks(held_out=given.origin != "held_out") if given.origin != "imported" else set()
    for number, pair in enumerate(pairs, 1):
        if pair.chosen.strip() == pair.rejected.strip():
            raise HTTPException(422, f"pair {number} has the same answer chosen and rejected. None was taken")
        if pair.task in taken:
            fate = "trained on" if given.origin == "held_out" else "held out"
            raise HTTPException(409, f"the prompt of pair {number} has been {fate}, and stays so. None was taken")
    return {"pairs": len(pairs), "new": await _log(system, actor, pairs)}


async def keep_pairing(system: System) -> None:
    seen = None
    while True:
        store = system.views.store
        if (writes := [store.writes[table] for table in SOURCES]) != seen:
            with suppress(LogUnavailable, KafkaError):
                await form_pairs(system)
                seen = writes
        await asyncio.sleep(SECONDS)


async def form_pairs(system: System) -> None:
    await _log(system, "fieldlore", await asyncio.to_thread(_formed, system))


def _formed(system: System) -> list[Pair]:
    history = system.views.store.history
    drafts = {each["id"]: each for each in history.rows("drafts")}
    found = history.rows("contradictions", agent="", field="", event="", verified=True, limit=100_000) if drafts else []
    corrected = (
        draft | each | {"interaction_id": draft["id"], "rests_on": [*draft["rests_on"], *each["rests_on"]]}
        for each in found
        if each["holds"] and (draft := drafts.get(each["answer_id"]))
    )
    replies = history.rows("escalations", id="", agent="", field="", status="replied")
    return [
        *from_scores((each for each in reversed(drafts.values()) if each["is_scored"]), system.views.store.fields),
        *from_corrections(corrected),
        *from_replies(each for each in replies if each["id"] in drafts),  # the others are about actions
    ]


async def _log(system: System, actor: str, pairs: Iterable[Pair]) -> int:
    """Returns how many were new. A pair's id follows from its words, so one that was withdrawn does not come back."""
    known = {each["id"] for each in await asyncio.to_thread(system.history.rows, "pair_ids")}
    events = {
        pair.id: PairFormed(
            **originating(actor, id=pair.id),
            **vars(pair) | {"rests_on": list(pair.rests_on)},
            task=pair.task,
            weight=system.views.store.fields[pair.field].multiplier,
        )
        for pair in pairs
        if pair.id not in known and max(map(len, (pair.prompt, pair.chosen, pair.rejected))) <= LONGEST
    }
    await system.views.reach(await system.log.append(CALIBRATIONS, events.values()))
    return len(events)
