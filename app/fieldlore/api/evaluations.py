"""Starting an evaluation, and reading what came of it."""

import asyncio
import logging
from collections import defaultdict

import orjson
from fastapi import APIRouter, HTTPException

from fieldlore.api.arms import Evaluation, Request
from fieldlore.api.system import Actor, Sys, System
from fieldlore.evaluation.summary import summary
from fieldlore_schemas.events.evaluations import EvaluationStarted
from fieldlore_schemas.topics import INTERACTIONS
from fieldlore_streams.views.history import Row

router = APIRouter()


@router.post("/evaluations")
async def evaluate(system: Sys, actor: Actor, given: Request) -> Row:
    """Start the three arms on these questions. One evaluation runs at a time, so that their seconds mean something."""
    if any(not task.done() for task in system.evaluating.values()):
        raise HTTPException(409, "an evaluation is running: wait for it")
    evaluation = Evaluation(system, actor, given)
    system.evaluating[evaluation.started.id] = asyncio.create_task(_carry_out(system, evaluation))
    await system.views.until(
        lambda: any(each["id"] == evaluation.started.id for each in system.history.rows("evaluations"))
    )
    return next(each for each in await evaluations(system) if each["evaluation_id"] == evaluation.started.id)


async def _carry_out(system: System, evaluation: Evaluation) -> None:
    try:
        await system.log.append(INTERACTIONS, [evaluation.started])
        await evaluation.run()
    except Exception:
        logging.getLogger(__name__).exception("the evaluation stops")  # it is then listed as failed


@router.get("/evaluations")
async def evaluations(system: Sys) -> list[Row]:
    """Oldest first. Means, pass rates and their intervals run from 0 to 1."""
    running = {name for name, task in system.evaluating.items() if not task.done()}
    return await asyncio.to_thread(_listed, system, running)


def _listed(system: System, running: set[str]) -> list[Row]:
    started, evaluated = [], defaultdict(list)
    for row in system.history.rows("evaluations"):
        body = orjson.loads(row["body"])
        if row["type"] == EvaluationStarted.__name__:
            started.append(body | {"evaluation_id": row["id"], "recorded_at": row["recorded_at"]})
        else:
            evaluated[body["evaluation_id"]].append(body)
    found = [each | summary(evaluated[each["evaluation_id"]]) for each in started]
    return [
        each | _status(each, len(evaluated[each["evaluation_id"]]), each["evaluation_id"] in running) for each in found
    ]


def _status(evaluation: Row, tried: int, is_running: bool) -> Row:
    unscored = tried - evaluation["answered"]
    reason = f"The model or the judge failed on {unscored}: see logs/api.log in the home." if unscored else ""
    if is_running or (tried == evaluation["questions"] and evaluation["answered"]):
        return {"status": "running" if is_running else "done", "reason": reason}
    return {"status": "failed", "reason": reason or "It was cut short: run it again."}
