"""The API process."""

import asyncio
import logging
import os
import shutil
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

import uvicorn
import uvloop
from clickhouse_connect.driver.exceptions import DatabaseError

from fieldlore.agent.models import Models
from fieldlore.agent.upstream import Upstream
from fieldlore.api.app import create_app
from fieldlore.api.calibration import keep_calibrating
from fieldlore.api.confidence import seed_fields
from fieldlore.api.intake import take_in
from fieldlore.api.pairs import keep_pairing
from fieldlore.api.purging import keep_purging, keep_rolling
from fieldlore.api.results import keep_forwarding
from fieldlore.api.system import System
from fieldlore.monitoring.silence import watch_for_silence
from fieldlore.monitoring.webhooks import Webhooks
from fieldlore_infra.blobs import Blobs
from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_infra.settings import Settings
from fieldlore_infra.tuning import tune_for_streaming
from fieldlore_schemas.topics import INTAKE
from fieldlore_streams.views.live import LiveViews
from fieldlore_workers.language_model.endpoint import Endpoint, endpoint_of

_running: set[asyncio.Task[None]] = set()


def spawn(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Background work that the API cannot do without: if it fails the process stops, and is restarted."""
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_ended)
    return task


def _ended(task: asyncio.Task[None]) -> None:
    _running.discard(task)
    if not task.cancelled() and task.exception():
        logging.getLogger(__name__).critical("the API stops", exc_info=task.exception())
        os._exit(1)


async def serve(home: Home, settings: Settings) -> None:
    shutil.rmtree(home.folder("scratch"))
    log = await Log.connect(settings)
    system = System(
        home, log, LiveViews(home, log, spawn), Blobs.of(home, settings), Models(), _upstream(home, settings)
    )
    await system.views.start()
    await seed_fields(system)
    await _start_background_work(system)
    config = uvicorn.Config(
        create_app(system), settings.host, settings.port or 0, access_log=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    spawn(_announce(home, server))
    tune_for_streaming()
    await server.serve()


def _upstream(home: Home, settings: Settings) -> Upstream | None:
    if settings.base_model and settings.model_url:
        return Upstream(Endpoint(settings.model_url, settings.base_model, home.token(), settings.llm_timeout))
    endpoint = endpoint_of(settings) if settings.llm_answers else None
    return Upstream(endpoint) if endpoint else None


async def _start_background_work(system: System) -> None:
    for topic in INTAKE:
        spawn(_through_renewals(partial(take_in, topic=topic), system))
    for url in system.log.settings.webhooks:
        webhooks = Webhooks(system.log, str(url.get_secret_value()))
        await webhooks.enrol()
        spawn(webhooks.run())
    for keep in (watch_for_silence, keep_forwarding, keep_purging, keep_rolling, keep_pairing, keep_calibrating):
        spawn(_through_renewals(keep, system))


async def _through_renewals(keep: Callable[[System], Awaitable[None]], system: System) -> None:
    """A query fails if the views that it began on are replaced and deleted under it. The work then starts again."""
    await system.views.filled()
    while True:
        store = system.views.store
        try:
            return await keep(system)
        except DatabaseError:
            if store is system.views.store:
                raise


async def _announce(home: Home, server: uvicorn.Server) -> None:
    while not server.started:
        await asyncio.sleep(0.02)
    home.mark_ready("api")


if __name__ == "__main__":
    uvloop.run(serve(Home.locate(), Settings()))
