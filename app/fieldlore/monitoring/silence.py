"""Notices agents whose scores have stopped, once for each silence."""

import asyncio
from datetime import UTC, datetime, timedelta

from fieldlore.api.system import System
from fieldlore_infra.kafka_client import LogUnavailable
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.confidence import FellSilent
from fieldlore_schemas.topics import ALERTS, SCORES
from fieldlore_streams.views.history import Row


async def watch_for_silence(system: System) -> None:
    seconds = system.log.settings.silent_after
    # Nobody could send a score while fieldlore was down, so each start gives every agent its full time.
    await asyncio.sleep(seconds)
    while True:
        before = datetime.now(UTC) - timedelta(seconds=seconds)
        try:
            await system.views.catch_up(SCORES, ALERTS)  # a backlog is not silence
            silent = await asyncio.to_thread(system.history.rows, "silent", before=before)
            await system.log.append(ALERTS, map(_fell_silent, silent))
        except LogUnavailable:
            pass  # `status` shows it, and the next round looks again
        await asyncio.sleep(min(seconds / 4, 30))


def _fell_silent(last: Row) -> FellSilent:
    envelope = originating("fieldlore", id=derive_id("q", last["agent"], last["field"], last["count"]))
    about = {name: last[name] for name in ("agent", "field", "count", "confidence")}
    return FellSilent(**envelope, **about, reason=f"no score since {last['scored_at']:%Y-%m-%d %H:%M:%S} UTC")
