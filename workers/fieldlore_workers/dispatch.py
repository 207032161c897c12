"""Takes publications from the log and works on many at once. An offset is committed when all before it have ended."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import IllegalStateError, KafkaError

from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.events.records import RecordPublished
from fieldlore_schemas.topics import RECORDS

AT_ONCE = 20_000  # publications held; each is a few hundred bytes until a reader is free


class Dispatch:
    def __init__(self, log: Log, work: Callable[[RecordPublished], Awaitable[None]]) -> None:
        self.log, self.work = log, work
        self.open: dict[TopicPartition, set[int]] = defaultdict(set)
        self.fetched: dict[TopicPartition, int] = {}
        self.committed: dict[TopicPartition, int] = {}
        self.latest: dict[str, asyncio.Task[None]] = {}

    async def run(self, ready: Callable[[], None]) -> None:
        async with self.log.group("readers", RECORDS) as consumer, asyncio.TaskGroup() as tasks:
            ready()
            while True:
                full = sum(map(len, self.open.values())) >= AT_ONCE
                (consumer.pause if full else consumer.resume)(*consumer.assignment())
                for batch in await self.log.fetch(consumer, 0.5):
                    address = self.log.address(batch.place)
                    self.fetched[address] = batch.end
                    for each in self.log.decode(batch):
                        if isinstance(each, One) and isinstance(each.event, RecordPublished):
                            self._start(tasks, address, each.offset, each.event)
                await self._commit(consumer)

    def _start(self, tasks: asyncio.TaskGroup, address: TopicPartition, offset: int, record: RecordPublished) -> None:
        async def in_turn(earlier: asyncio.Task[None] | None) -> None:
            if earlier:
                await earlier  # versions of one record must reach the library in order
            await self.work(record)
            self.open[address].discard(offset)
            if self.latest[record.source] is asyncio.current_task():
                del self.latest[record.source]

        if offset not in self.open[address]:  # a rebalance delivers open work again
            self.open[address].add(offset)
            self.latest[record.source] = tasks.create_task(in_turn(self.latest.get(record.source)))

    async def _commit(self, consumer: AIOKafkaConsumer) -> None:
        owned = self.fetched.keys() & consumer.assignment()
        done = {address: min(self.open[address], default=self.fetched[address]) for address in owned}
        if done and done != self.committed:
            with suppress(KafkaError, IllegalStateError):  # the next turn tries again, and work done twice is harmless
                await consumer.commit(done)
                self.committed = done
