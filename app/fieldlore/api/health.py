"""Whether everything runs, and how far behind it is."""

import asyncio
from dataclasses import asdict

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from fieldlore.api.purging import unpurged
from fieldlore.api.system import Sys
from fieldlore.monitoring.metrics import Readings
from fieldlore_schemas.topics import CONFIDENCE, FACTS
from fieldlore_streams.views.history import Row
from fieldlore_streams.views.live import FILLING, FRESHEN_SECONDS
from fieldlore_streams.views.records import count_queued

router = APIRouter()

KAFKA_SECONDS = 3


@router.get("/status")
async def status(system: Sys) -> Row:
    """`lag` counts the facts that the views do not show yet, and the records that wait to be read."""
    await system.views.freshen(CONFIDENCE)
    running, store = system.home.running(), system.views.store
    processes = running.processes if running else ()
    problems = [f"{process.name} is starting" for process in processes if not process.ready]
    problems += [] if await system.views.filled(FRESHEN_SECONDS) else [FILLING]
    if system.log.settings.llm_url:
        problems += (
            f"the language model fails: {each['reason']}"
            for each in await asyncio.to_thread(store.history.rows, "model_trouble")
        )
    overdue = [] if system.views.rebuilding.locked() else await asyncio.to_thread(unpurged, system)
    if overdue:
        problems.append("a withdrawal has not been carried out, perhaps for lack of room: see logs/api.log")
    lags = {"reading": await asyncio.to_thread(count_queued, store.history)}
    lags["comparing"] = (await asyncio.to_thread(store.history.rows, "comparison_count"))[0]["count"]
    try:
        for place, end in (await asyncio.wait_for(system.log.ends(*FACTS), KAFKA_SECONDS)).items():
            lags[place[0].name] = lags.get(place[0].name, 0) + max(0, end - store.applied(place))
    except TimeoutError:
        problems.append("Kafka does not answer")
    return {
        "healthy": not problems,
        "problems": problems,
        "url": running.url if running else None,
        "kafka": system.log.settings.kafka,
        "processes": [asdict(process) for process in processes],
        "lag": sum(lags.values()),
        "lags": lags,
        "dead_letters": (await asyncio.to_thread(store.history.rows, "dead_letter_count"))[0]["count"],
    }


@router.get("/metrics", response_class=Response)
async def metrics(system: Sys) -> Response:
    """For Prometheus. Also at `/metrics`, where it looks by default."""
    readings = Readings(
        await status(system), await asyncio.to_thread(system.history.rows, "standings", agent="", field="")
    )
    return Response(await asyncio.to_thread(generate_latest, readings), media_type=CONTENT_TYPE_PLAIN_0_0_4)
