"""The Faust worker."""

import asyncio
import itertools
import logging
from pathlib import Path
from typing import Any

import faust
import numpy as np
import uvloop
from filelock import BaseFileLock, FileLock, Timeout

from fieldlore_infra.home import Home
from fieldlore_infra.kafka_client import connection
from fieldlore_infra.log import FETCH_BYTES, Log
from fieldlore_infra.settings import Settings
from fieldlore_infra.tuning import tune_for_streaming
from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import originating
from fieldlore_schemas.events.confidence import FieldDefined, ScoreGiven
from fieldlore_streams.confidence.fields import BUILT_IN
from fieldlore_streams.confidence.fold import Confidence
from fieldlore_streams.processors import transport
from fieldlore_streams.processors.agent import Agent
from fieldlore_streams.processors.folding import PROCESSORS, first_sent, outputs_of
from fieldlore_streams.processors.seen import Seen


def main() -> None:
    home, settings = Home.locate(), Settings()
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # it reports each try while the broker starts
    loop = uvloop.new_event_loop()
    asyncio.set_event_loop(loop)
    log = loop.run_until_complete(Log.connect(settings, with_keys=False))
    folder, _lock = _own_folder(home)
    _rehearse(folder / "rehearsal")
    app = _app(log, folder, loop)
    _agents = [Agent(app, log, processor, folder) for processor in PROCESSORS]

    async def ready(*_: Any, **__: Any) -> None:
        home.mark_ready("faust")

    app.on_rebalance_complete.connect(ready)
    tune_for_streaming()
    # The `faust worker` command would serve the tables on every interface, whatever `web_enabled` says.
    faust.Worker(app, loop=loop, loglevel="warning", quiet=True).execute_from_commandline()


def _rehearse(folder: Path) -> None:
    """Fold one score, so that compiling and lazy imports do not fall on the first real one."""
    envelope, terms = originating("fieldlore"), BUILT_IN[0]
    fold = Confidence({})
    fold.apply(One(0, FieldDefined(**envelope, version=1, terms=terms)))
    score, seen = (
        Run(np.array([1]), Columns.of([ScoreGiven(**envelope, agent="-", field=terms.name, pass_rate=1)])),
        Seen(folder, 0),
    )
    for end in (2, 3):
        list(outputs_of(fold, first_sent(seen, [score], end)))


def _own_folder(home: Home) -> tuple[Path, BaseFileLock]:
    """Workers that share a home each keep their own id indexes."""
    for number in itertools.count():
        folder = home.folder("faust") / str(number)
        folder.mkdir(exist_ok=True)
        lock = FileLock(folder / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return folder, lock
    raise AssertionError


def _app(log: Log, folder: Path, loop: asyncio.AbstractEventLoop) -> Any:
    transport.register()
    settings = log.settings
    return faust.App(
        f"{settings.topic_prefix}-processors",
        loop=loop,
        broker=[f"{transport.SCHEME}://{address.strip()}" for address in str(settings.kafka).split(",")],
        broker_credentials=_credentials(settings),
        datadir=folder,
        web_enabled=False,
        topic_partitions=log.partitions,
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        broker_max_poll_records=20_000,
        consumer_max_fetch_size=FETCH_BYTES,
        stream_buffer_maxsize=log.partitions,
        stream_recovery_delay=0,
        stream_wait_empty=False,
        broker_commit_interval=0.5,
        broker_session_timeout=6,
        broker_heartbeat_interval=0.5,
    )


def _credentials(settings: Settings) -> Any:
    given = connection(settings)
    if "sasl_mechanism" in given:
        return faust.SASLCredentials(
            username=given["sasl_plain_username"],
            password=given["sasl_plain_password"],
            mechanism=given["sasl_mechanism"],
            ssl_context=given.get("ssl_context"),
        )
    return faust.SSLCredentials(given["ssl_context"]) if "ssl_context" in given else None


if __name__ == "__main__":
    main()
