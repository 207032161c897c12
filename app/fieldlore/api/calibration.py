"""Starting runs, when asked and on a schedule."""

import asyncio
import secrets
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from aiokafka.errors import KafkaError
from fastapi import APIRouter, HTTPException
from pydantic import Field

from fieldlore.api import pairs
from fieldlore.api.adapters import adapter, target_of
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.calibrations import ANSWERS, CalibrationRequested, Lesson
from fieldlore_schemas.topics import CALIBRATIONS, LIBRARY
from fieldlore_streams.learning.lessons import from_reviews, lack_of_decisions, lack_of_pairs, lessons_of
from fieldlore_streams.learning.registry import Registry
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row

router = APIRouter()

NO_MODEL = "no base_model is set. For a hosted model, `fieldlore pairs export` gives the pairs"


class Request(Body):
    target: str | None = Field(None, description="answers, or extractor/FIELD. By default, all.")
    release: bool = Field(False, description="Merge the deployed adapter into a new base, and train nothing.")
    seed: int = Field(0, ge=0, lt=2**31)


@router.post("/calibrations")
async def calibrate(system: Sys, actor: Actor, given: Request) -> list[Row]:
    """For each target, a run that is `running`, or why it was `skipped`. One that already runs is not started again."""
    target = target_of(system, given.target) if given.target else ANSWERS if given.release else None
    if given.release and target != ANSWERS:
        raise HTTPException(422, "only the model that answers has releases")
    async with system.calibrating:
        await system.views.catch_up(LIBRARY, CALIBRATIONS)
        material = await _material(system)
        return [
            await _start(system, actor, each, material.get(each, []), given)
            for each in ([target] if target else material)
        ]


async def keep_calibrating(system: System) -> None:
    """Each target that has something new, once the period has passed since its last run, or since the start."""
    period, began = timedelta(hours=system.log.settings.calibrate_every), datetime.now(UTC)
    while period:
        await asyncio.sleep(min(period.total_seconds(), 600))
        last = {run.target: run.recorded_at for run in system.registry.runs.values()}
        with suppress(LogUnavailable, KafkaError):
            async with system.calibrating:
                for target, rows in (await _material(system)).items():
                    if datetime.now(UTC) - last.get(target, began) >= period:
                        await _start(system, "fieldlore", target, rows, Request(), again=False)


async def _material(system: System) -> dict[str, list[Row]]:
    found = defaultdict(list, {ANSWERS: await pairs.listed(system)})
    for decision in await asyncio.to_thread(system.history.rows, "decisions"):
        found[f"extractor/{decision['field']}"].append(decision | {"rests_on": [decision["record_id"]]})
    return found


async def _start(system: System, actor: str, target: str, rows: list[Row], given: Request, again: bool = True) -> Row:
    """`again` also tries what was rejected before, with nothing new since."""
    registry, base = system.registry, (system.log.settings.base_model or "") if target == ANSWERS else "extractor"
    earlier = [run for run in registry.runs.values() if run.target == target]
    for run in (run for run in earlier if run.id not in registry.ends):
        return await asyncio.to_thread(adapter, system, run.id)
    incumbent = registry.in_use(target, base)
    parent = (
        None if registry.is_flagged(incumbent, await asyncio.to_thread(assets.withdrawn, system.history)) else incumbent
    )
    lessons, lack = _lessons(target, rows, registry.learnt(parent), given)
    if given.release and not registry.weights(parent, base).adapter:
        lack = "no adapter is deployed, or it is flagged: run `fieldlore calibrate` first"
    if not again and earlier and _was_tried(registry, earlier[-1], parent, lessons):
        lack = "nothing is new"
    if lack := lack if base else NO_MODEL:
        return {"run_id": None, "target": target, "status": "skipped", "reason": lack}
    used = {each.id for each in lessons}
    requested = CalibrationRequested(
        **originating(actor, id=f"m-{secrets.token_hex(6)}"),
        **given.model_dump(include={"release", "seed"}),
        rests_on=sorted({owner for row in rows if row["id"] in used for owner in row["rests_on"]}),
        target=target,
        parent=parent if target == ANSWERS else None,  # a sieve is fitted anew each time
        replaces=registry.deployed.get(target),
        start=registry.weights(parent, base),
        incumbent=registry.weights(incumbent, base),
        lessons=lessons,
    )
    await system.views.reach(await system.log.append(CALIBRATIONS, [requested]))
    return await asyncio.to_thread(adapter, system, requested.id)


def _was_tried(registry: Registry, last: CalibrationRequested, parent: str | None, lessons: list[Lesson]) -> bool:
    is_same = {each.id for each in lessons if each.part == "new"} <= {
        each.id for each in last.lessons if each.part == "new"
    }
    return registry.status(last.id) == "rejected" and last.parent in (parent, None) and is_same


def _lessons(target: str, rows: list[Row], learnt: set[str], given: Request) -> tuple[list[Lesson], str | None]:
    if target != ANSWERS:
        return (lessons := from_reviews(rows, learnt)), lack_of_decisions(lessons)
    allowed = [each for each in rows if each["may_train"]]
    held_out = {each["task"] for each in allowed if each["held_out"]}
    lessons = lessons_of(allowed, held_out, learnt, given.seed, release=given.release)
    lack = lack_of_pairs(lessons, learnt, given.release)
    if lack and (barred := len(rows) - len(allowed)):
        lack += f". {barred} pairs quote records that are restricted, or lack the consent advice-and-training"
    return lessons, lack
