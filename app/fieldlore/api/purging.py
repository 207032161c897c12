"""Carries out withdrawals. Every step can be done again, so a crash only delays one."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress

from aiokafka.errors import KafkaError

from fieldlore.api.system import System
from fieldlore_infra.kafka_client import ROLL_SECONDS, LogUnavailable
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.records import RecordsWithdrawn
from fieldlore_schemas.topics import LIBRARY, RECORDS
from fieldlore_streams.views import records
from fieldlore_streams.views.history import Row

RETRY_SECONDS = 30


async def keep_purging(system: System) -> None:
    """Another API process's withdrawals too, since each has views of its own."""
    while True:
        store = system.views.store
        seen = store.writes["withdrawals"]
        try:
            await purge(system)
        except Exception:  # such as having no room for new views. `status` shows that it is pending
            logging.getLogger(__name__).exception("a withdrawal is not yet carried out")
            await asyncio.sleep(RETRY_SECONDS)
        else:
            await system.views.written(store, "withdrawals", seen)


async def keep_rolling(system: System) -> None:
    """Lets Kafka erase destroyed keys and copied intake messages, even if nobody writes any more."""
    rolled = frozenset[str]()
    while True:
        purged = system.views.purged
        await asyncio.sleep(1 if purged == rolled else ROLL_SECONDS + 1)
        with suppress(LogUnavailable, KafkaError):
            if purged != rolled:
                await system.log.roll()
                rolled = purged


async def purge(system: System) -> None:
    """Deleted rows and points linger in a store's files, so the views are made anew and the old ones removed whole."""
    if not (pending := await asyncio.to_thread(unpurged, system)):
        async with system.views.rebuilding:  # the old views may not be deleted yet
            return
    await _retire_assets(system, pending)  # at once, though an audit may hold the views for long
    async with system.views.rebuilding:
        if pending := await asyncio.to_thread(unpurged, system):
            await _retire_assets(system, pending)
            await system.log.destroy_keys(owner for each in pending for owner in each["owners"])
            await system.views.catch_up(RECORDS)
            await asyncio.to_thread(
                discard_blobs, system, {record["blob"] for each in pending for record in each["records"]}
            )
            await system.views.renew({*system.views.purged, *(each["id"] for each in pending)})


def unpurged(system: System) -> list[Row]:
    return [each for each in system.history.rows("withdrawals") if each["id"] not in system.views.purged]


async def _retire_assets(system: System, withdrawals: list[Row]) -> None:
    await system.views.reach(await system.log.append(LIBRARY, (each for one in withdrawals for each in _by_field(one))))


def discard_blobs(system: System, blobs: set[str]) -> None:
    """A file stays while any record that is not withdrawn has it."""
    held = {each["blob"] for each in records.latest(system.views.store.history) if each["status"] != "withdrawn"}
    for blob in blobs - held:
        system.blobs.delete(blob)


def _by_field(withdrawal: Row) -> list[RecordsWithdrawn]:
    by_field = defaultdict(list)
    for record in withdrawal["records"]:
        by_field[record["field"]].append(record["record_id"])
    return [
        RecordsWithdrawn(
            **originating(withdrawal["actor"], id=derive_id("w", withdrawal["id"], field), cause=withdrawal["id"]),
            field=field,
            record_ids=record_ids,
        )
        for field, record_ids in by_field.items()
    ]
