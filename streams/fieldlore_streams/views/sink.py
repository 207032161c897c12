"""Keeps one generation of views up with the log."""

import asyncio
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import pyarrow.compute as pc

from fieldlore_infra.batches import Batch
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import Decoded, One, Run, Undecodable
from fieldlore_schemas.envelope import Derived
from fieldlore_schemas.events.pipeline import DeadLetter, dead_letter
from fieldlore_schemas.fold import Output, position_after
from fieldlore_schemas.topics import DEAD_LETTERS, PERMANENT, SOURCE_OF, Place, Positions
from fieldlore_streams.views.rows import Rows
from fieldlore_streams.views.store import Store

# ClickHouse likes few, large inserts, so a write is followed by a rest of many times its length.
# A caller who waits cuts that short.
LEAST_REST, MOST_REST, REST_TO_WORK = 1, 5, 20
BACKLOG = 10_000  # with this many messages in one fetch, there is no need to gather more


@dataclass(frozen=True)
class Read:
    batch: Batch
    decoded: list[Decoded]

    @classmethod
    def of(cls, log: Log, batch: Batch) -> Self:
        return cls(batch, list(log.decode(batch)))

    @property
    def source(self) -> Place:
        return SOURCE_OF[self.batch.topic], self.batch.partition

    def dead_letters(self) -> list[DeadLetter]:
        place = self.batch.topic.name, self.batch.partition
        bad = (each for each in self.decoded if isinstance(each, Undecodable))
        return [dead_letter(*place, each.offset, each.message, each.reason) for each in bad]

    def follows(self, read: Positions) -> bool:
        """Derived events are applied after the facts that they came from, whose words they refer to."""
        if self.batch.topic not in SOURCE_OF:
            return True
        return all(_source_offset(each) < read.get(self.source, 0) for each in self.decoded)


class Sink:
    def __init__(self, log: Log, store: Store) -> None:
        self.log, self.store = log, store
        self.advanced = asyncio.Event()
        self.wanted = asyncio.Event()
        self.stopping = False
        self.thread = ThreadPoolExecutor(1, "sink", _give_way)

    async def run(self) -> None:
        held: list[Read] = []
        start = {place: self.store.read.get(place, 0) for place in self.log.places(*PERMANENT)}
        async with self.log.follow(start) as consumer:
            while not self.stopping:
                batches = await self.log.fetch(consumer, 0.5)
                if not batches:
                    continue
                began = time.monotonic()
                reads = held + await self.aside(self._read, batches)
                consumer.resume(*consumer.paused())
                held = await self._apply(reads)
                consumer.pause(*(self.log.address(read.batch.place) for read in held))
                if sum(map(len, batches)) < BACKLOG:
                    rest = min(MOST_REST, max(LEAST_REST, REST_TO_WORK * (time.monotonic() - began)))
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self.wanted.wait(), rest)

    async def next_write(self) -> None:
        self.wanted.set()
        await self.advanced.wait()

    async def aside[Given, Result](self, work: Callable[[Given], Result], given: Given) -> Result:
        """On the thread that writes, and so between two writes."""
        return await asyncio.get_running_loop().run_in_executor(self.thread, work, given)

    def _read(self, batches: list[Batch]) -> list[Read]:
        return [Read.of(self.log, batch) for batch in batches]

    async def _apply(self, reads: list[Read]) -> list[Read]:
        """Returns the reads that must wait for their facts."""
        facts = {read.batch.place: read.batch.end for read in reads if read.batch.topic not in SOURCE_OF}
        ready, held = list[Read](), list[Read]()
        for read in reads:
            (ready if read.follows(self.store.read | facts) else held).append(read)
        await self.log.append(DEAD_LETTERS, (letter for read in ready for letter in read.dead_letters()))
        await self.aside(self._write, ready)
        self.wanted.clear()
        self.advanced.set()
        self.advanced = asyncio.Event()
        return held

    def _write(self, reads: list[Read]) -> None:
        rows, folded = Rows(), Positions()
        for read in reads:
            rows.log(read.batch, read.decoded)
            outputs = contents(read.decoded)
            rows.project(outputs, read.batch.partition)
            if read.batch.topic in SOURCE_OF:
                folded[read.source] = max(map(position_after, outputs), default=0)
        self.store.write(rows, {read.batch.place: read.batch.end for read in reads}, folded)


def _give_way() -> None:
    """History can wait a few milliseconds where a live score cannot. Only Linux gives one thread its own priority."""
    if sys.platform == "linux":
        os.nice(5)


def contents(decoded: list[Decoded]) -> list[Output]:
    return [
        each.event if isinstance(each, One) else each.columns for each in decoded if not isinstance(each, Undecodable)
    ]


def _source_offset(decoded: Decoded) -> int:
    match decoded:
        case One(_, Derived() as event):
            return event.source_offset
        case Run(_, columns):
            return int(pc.max(columns.rows["source_offset"]).as_py())
    return -1
