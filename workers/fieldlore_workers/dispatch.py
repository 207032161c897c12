"""Takes publications from the log and works on many at once. An offset is committed when all before it have ended."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from aiokafka import AIOKafkaConsumer

from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.events.records import RecordPublished
from fieldlore_schemas.topics import RECORDS, Place, Positions

AT_ONCE = 20_000  # publications held; each is a few hundred bytes until a reader is free


class Dispatch:
    def __init__(self, log: Log, work: Callable[[RecordPublished], Awaitable[None]]) -> None:
        self.log, self.work = log, work
        self.open: dict[Place, set[int]] = defaultdict(set)
        self.fetched: Positions = {}
        self.committed: Positions = {}
        self.latest: dict[str, asyncio.Task[None]] = {}

    async def run(self, ready: Callable[[], None]) -> None:
        async with self.log.group("readers", RECORDS) as consumer, asyncio.TaskGroup() as tasks:
            ready()
            while True:
                full = sum(map(len, self.open.values())) >= AT_ONCE
                (consumer.pause if full else consumer.resume)(*consumer.assignment())
                for batch in await self.log.fetch(consumer, 0.5):
                    self.fetched[batch.place] = batch.end
                    for each in self.log.decode(batch):
                        if isinstance(each, One) and isinstance(each.event, RecordPublished):
                            self._start(tasks, batch.place, each.offset, each.event)
                await self._commit(consumer)

    def _start(self, tasks: asyncio.TaskGroup, place: Place, offset: int, record: RecordPublished) -> None:
        async def in_turn(earlier: asyncio.Task[None] | None) -> None:
            if earlier:
                await earlier  # versions of one record must reach the library in order
            await self.work(record)
            self.open[place].discard(offset)
            if self.latest[record.source] is asyncio.current_task():
                del self.latest[record.source]

        if offset not in self.open[place]:  # a rebalance delivers open work again
            self.open[place].add(offset)
            self.latest[record.source] = tasks.create_task(in_turn(self.latest.get(record.source)))

    async def _commit(self, consumer: AIOKafkaConsumer) -> None:
        owned = (place for place in self.fetched if self.log.address(place) in consumer.assignment())
        done = {place: min(self.open[place], default=self.fetched[place]) for place in owned}
        if done != self.committed and await self.log.commit(consumer, done):
            self.committed = done
