"""A processor as a Faust agent with a table."""

import asyncio
import logging
import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aiokafka.errors import KafkaError

from fieldlore_infra.batches import Batch
from fieldlore_infra.kafka_client import LogUnavailable, topic_name
from fieldlore_infra.log import Log
from fieldlore_schemas.topics import Positions
from fieldlore_streams.processors.folding import Processor
from fieldlore_streams.processors.partition import Partition
from fieldlore_streams.processors.transport import Batches

CHECKPOINT_SECONDS = 1.0
SWEPT_AT_ONCE = 100_000
SWEEP_SECONDS = 1.0
CHANGELOG_BYTES_A_SECOND = 1_000_000  # a large state is written less often; the log replays the rest


class Agent:
    def __init__(self, app: Any, log: Log, processor: Processor, folder: Path) -> None:
        self.app, self.log, self.processor, self.folder = app, log, processor, folder / processor.source.name
        self.partitions: dict[int, Partition] = {}
        self.unacked: dict[int, list[Any]] = defaultdict(list)
        self.due: dict[int, float] = defaultdict(float)
        self.turn = asyncio.Lock()
        raw = {"key_type": bytes, "value_type": bytes, "partitions": log.partitions}
        unparsed = {"key_serializer": "raw", "value_serializer": "raw"}
        changelog = app.topic(
            topic_name(log.settings, processor.changelog), **raw, **unparsed, acks=False, internal=True
        )
        self.table = app.Table(processor.changelog.name, **raw, changelog_topic=changelog)
        source = app.topic(topic_name(log.settings, processor.source), schema=Batches(key_serializer="raw"))
        app.agent(source, name=processor.source.name)(self.consume)
        app.task(self.keep_checkpoints)
        app.task(self.sweep)
        app.on_partitions_revoked.connect(self.forget)

    async def consume(self, stream: Any) -> None:
        async for event in stream.noack().events():
            await self._alone(self._apply(event))

    async def keep_checkpoints(self, *_: Any) -> None:
        while True:
            await asyncio.sleep(CHECKPOINT_SECONDS / 4)
            await self._alone(self._checkpoint())

    async def sweep(self, *_: Any) -> None:
        """Faust empties its queues as a rebalance ends, and what it had just fetched is not fetched again.

        The next batch would show the gap, but a quiet partition has none. So what stands still is read from the log.
        """
        while True:
            ends, before = Positions(), {number: each.position for number, each in self.partitions.items()}
            with suppress(LogUnavailable, KafkaError):
                ends = await self.log.ends(self.processor.source)
            await asyncio.sleep(SWEEP_SECONDS)
            for (_source, number), end in ends.items():
                await self._alone(self._catch_up(number, before.get(number), end))

    async def forget(self, *_: Any, **__: Any) -> None:
        """After a rebalance another worker may have moved on, so state is read from the table again."""
        self.partitions.clear()
        self.unacked.clear()

    async def _alone(self, work: Awaitable[None]) -> None:
        try:
            async with self.turn:
                await work
        except Exception:
            # Faust would acknowledge the batch and carry on without it.
            logging.getLogger(__name__).exception("the %s processor stops", self.processor.source.name)
            os._exit(1)

    async def _apply(self, event: Any) -> None:
        number = event.message.partition
        batch = Batch.of(self.processor.source, number, event.value)
        event.value.clear()  # the event is held until the next checkpoint
        if event.message.tp not in self.app.consumer.assignment():
            return
        partition = self.partitions.get(number) or await self._resume(number)
        await partition.apply(batch)
        if self.partitions.get(number) is partition:
            self.unacked[number].append(event)
        await asyncio.sleep(0)  # let the outputs start on their way before the next batch is folded

    async def _catch_up(self, number: int, stood_at: int | None, end: int) -> None:
        if (
            self.app.rebalancing
            or self.log.address((self.processor.source, number)) not in self.app.consumer.assignment()
        ):
            return
        partition = self.partitions.get(number) or await self._resume(number)
        if stood_at == partition.position < end:
            await partition.reach(min(end, partition.position + SWEPT_AT_ONCE))
            if self.partitions.get(number) is partition:
                self.unacked.setdefault(number, [])  # which makes a checkpoint due

    async def _resume(self, number: int) -> Partition:
        prefix, write = b"%d/" % number, partial(self._write, number)
        stored = {key[len(prefix) :].decode(): entry for key, entry in self.table.items() if key.startswith(prefix)}
        partition = self.partitions[number] = Partition(
            self.log, self.processor, number, self.folder / str(number), write
        )
        await partition.resume(stored)
        return partition

    async def _checkpoint(self) -> None:
        for number in list(self.unacked):
            if number in self.unacked and time.monotonic() >= self.due[number]:
                covered = self.unacked.pop(number)
                written = await self.partitions[number].checkpoint()
                self.due[number] = time.monotonic() + max(CHECKPOINT_SECONDS, written / CHANGELOG_BYTES_A_SECOND)
                for event in covered:
                    event.ack()

    async def _write(self, number: int, entries: Mapping[str, bytes]) -> None:
        """Faust only logs a changelog write that fails, so these go through the log, which raises."""
        keyed = {b"%d/%s" % (number, name.encode()): entry for name, entry in entries.items()}
        await self.log.put((self.processor.changelog, number), keyed)
        self.table.data.update(keyed)
