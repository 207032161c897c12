"""The registry of runs: listing, comparing, exporting and rolling back."""

import asyncio
from collections import Counter

import numpy as np
from fastapi import APIRouter, HTTPException, Response
from pydantic import Field

from fieldlore.api.system import Actor, Body, Sys, System
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.calibrations import ANSWERS, AdapterDeployed, CalibrationRequested, Figure
from fieldlore_schemas.topics import CALIBRATIONS
from fieldlore_streams.views import assets
from fieldlore_streams.views.history import Row
from fieldlore_workers.calibration.check import OVERALL, change

router = APIRouter()


class Rollback(Body):
    target: str = ANSWERS
    to: str | None = Field(None, description="A run that passed, or none. By default, what the deployed one replaced.")


@router.get("/adapters")
async def adapters(system: Sys) -> list[Row]:
    """Every run, oldest first."""
    await system.views.freshen(CALIBRATIONS)
    withdrawn = await asyncio.to_thread(assets.withdrawn, system.history)
    return [_shown(system, run_id, withdrawn) for run_id in system.registry.runs]


@router.get("/adapters/{run_id}")
def adapter(system: Sys, run_id: str) -> Row:
    """One run, with the ids of its pairs and its training `curve`."""
    lessons = [each.model_dump(include={"id", "part", "weight"}) for each in _run(system, run_id).lessons]
    curve = system.history.rows_for("training_steps", [run_id])
    return _shown(system, run_id, assets.withdrawn(system.history)) | {"lessons": lessons, "curve": curve}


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
    target = named.target if named else target_of(system, given.target)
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


def target_of(system: System, named: str) -> str:
    if named != ANSWERS and not named.startswith("extractor/"):
        raise HTTPException(422, "a target is answers, or extractor/FIELD")
    return named if named == ANSWERS else f"extractor/{system.field(named.removeprefix('extractor/'))}"


def _run(system: System, run_id: str) -> CalibrationRequested:
    if run_id not in system.registry.runs:
        raise HTTPException(404, f"no run has the id {run_id}: see `fieldlore adapters`")
    return system.registry.runs[run_id]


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
