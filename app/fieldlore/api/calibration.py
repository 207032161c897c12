"""Starting runs, and looking at, comparing and rolling back adapters."""

import asyncio
import secrets
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
from aiokafka.errors import KafkaError
from fastapi import APIRouter, HTTPException, Response
from pydantic import Field

from fieldlore.api import pairs
from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.calibrations import ANSWERS, AdapterDeployed, CalibrationRequested, Figure, Lesson
from fieldlore_schemas.topics import CALIBRATIONS, LIBRARY
from fieldlore_streams.learning.lessons import from_reviews, lack_of_decisions, lack_of_pairs, lessons_of
from fieldlore_streams.learning.registry import Registry
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_workers.calibration.check import OVERALL, change

router = APIRouter()

NO_MODEL = "no base_model is set. For a hosted model, `fieldlore pairs export` gives the pairs"


class Request(Body):
    target: str | None = Field(None, description="answers, or extractor/FIELD. By default, all.")
    release: bool = Field(False, description="Merge the deployed adapter into a new base, and train nothing.")
    seed: int = Field(0, ge=0, lt=2**31)


class Rollback(Body):
    target: str = ANSWERS
    to: str | None = Field(None, description="A run that passed, or none. By default, what the deployed one replaced.")


@router.post("/calibrations")
async def calibrate(system: Sys, actor: Actor, given: Request) -> list[Row]:
    """For each target, a run that is `running`, or why it was `skipped`. One that already runs is not started again."""
    target = _target(system, given.target) if given.target else ANSWERS if given.release else None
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
    parent = None if registry.is_flagged(incumbent, await asyncio.to_thread(_withdrawn, system)) else incumbent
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


@router.get("/adapters")
async def adapters(system: Sys) -> list[Row]:
    """Every run, oldest first."""
    await system.views.freshen(CALIBRATIONS)
    withdrawn = await asyncio.to_thread(_withdrawn, system)
    return [_shown(system, run_id, withdrawn) for run_id in system.registry.runs]


@router.get("/adapters/{run_id}")
def adapter(system: Sys, run_id: str) -> Row:
    """One run, with the ids of its pairs and its training `curve`."""
    lessons = [each.model_dump(include={"id", "part", "weight"}) for each in _run(system, run_id).lessons]
    curve = system.history.rows_for("training_steps", [run_id])
    return _shown(system, run_id, _withdrawn(system)) | {"lessons": lessons, "curve": curve}


@router.get("/adapters/{run_id}/comparison")
def compare_adapters(system: Sys, run_id: str, to: str) -> list[Figure]:
    """From the first to the second, on the held-out tasks that both were checked on."""
    ends = [system.registry.ends.get(_run(system, each).id) for each in (run_id, to)]
    old, new = ({(each.field, each.task): each.utility for each in end.results} if end else {} for end in ends)
    if not (shared := sorted(old.keys() & new.keys())):
        raise HTTPException(409, "those runs share no held-out task: `fieldlore adapters show` has each one's figures")
    groups = {OVERALL: shared} | {field: [key for key in shared if key[0] == field] for field, _ in shared}
    return [
        change(name, "utility", *(np.array([side[key] for key in own]) for side in (old, new)))
        for name, own in groups.items()
    ]


@router.get("/adapters/{run_id}/files/{blob}", response_class=Response)
def adapter_files(system: Sys, run_id: str, blob: str) -> Response:
    """One of the blobs in a run's `weights`: a zip of PEFT's two files."""
    weights = _shown(system, _run(system, run_id).id, set())["weights"] or {"merged": [], "adapter": None}
    if blob not in (*weights["merged"], weights["adapter"]):
        raise HTTPException(404, "that run has no such weights")
    return Response(system.blobs.read(blob), media_type="application/zip")


@router.post("/adapters/rollback")
async def roll_back(system: Sys, actor: Actor, given: Rollback) -> Row:
    """It takes effect with the next answer or record."""
    await system.views.catch_up(CALIBRATIONS)
    registry = system.registry
    named = _run(system, given.to) if given.to not in (None, "none") else None
    target = named.target if named else _target(system, given.target)
    if named and registry.status(named.id) not in ("passed", "deployed"):
        raise HTTPException(
            409, f"{named.id} is {registry.status(named.id)}, and only a run that passed can be deployed"
        )
    if not (named or registry.deployed.get(target)):
        raise HTTPException(409, f"no adapter is deployed for {target}")
    run_id = named.id if named else None if given.to else registry.before(target)
    deployed = AdapterDeployed(**originating(actor), target=target, run_id=run_id)
    await system.views.reach(await system.log.append(CALIBRATIONS, [deployed]))
    return {"target": target, "run_id": run_id}


def _target(system: System, named: str) -> str:
    if named != ANSWERS and not named.startswith("extractor/"):
        raise HTTPException(422, "a target is answers, or extractor/FIELD")
    return named if named == ANSWERS else f"extractor/{system.field(named.removeprefix('extractor/'))}"


def _run(system: System, run_id: str) -> CalibrationRequested:
    if run_id not in system.registry.runs:
        raise HTTPException(404, f"no run has the id {run_id}: see `fieldlore adapters`")
    return system.registry.runs[run_id]


def _withdrawn(system: System) -> set[str]:
    return assets.withdrawn(system.history)


def _shown(system: System, run_id: str, withdrawn: set[str]) -> Row:
    registry = system.registry
    run, end = registry.runs[run_id], registry.ends.get(run_id)
    ending = (
        end.model_dump(include={"reason", "revision", "figures"})
        if end
        else {"reason": "", "revision": "", "figures": []}
    )
    return (
        run.model_dump(include={"target", "parent", "release", "seed", "actor", "recorded_at"})
        | ending
        | {
            "run_id": run_id,
            "status": registry.status(run_id),
            "flagged": registry.is_flagged(run_id, withdrawn),
            "base": run.start.base,
            "pairs": Counter(each.part for each in run.lessons),
            "weights": registry.weights(run_id, run.start.base).model_dump()
            if end and end.outcome == "passed"
            else None,
            "deployed_at": [each.recorded_at for each in registry.deployments if each.run_id == run_id],
        }
    )
