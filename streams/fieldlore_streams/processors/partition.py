"""One partition of one processor. The order is: fold, deliver the outputs, write the state, commit the offset."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from fieldlore_infra.batches import Batch
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.pipeline import Folded, RefoldRequested
from fieldlore_schemas.fold import position_after
from fieldlore_streams.processors.checkpoint import Checkpoint
from fieldlore_streams.processors.folding import Processor, first_sent, outputs_of
from fieldlore_streams.processors.seen import Seen

logger = logging.getLogger(__name__)


class Partition:
    def __init__(
        self,
        log: Log,
        processor: Processor,
        number: int,
        folder: Path,
        write: Callable[[Mapping[str, bytes]], Awaitable[None]],
    ) -> None:
        self.log, self.processor, self.number, self.folder, self.write = log, processor, number, folder, write
        self.place = processor.source, number
        self.delivery: Awaitable[object] | None = None

    async def resume(self, stored: Mapping[str, bytes]) -> None:
        self.saved = Checkpoint(stored)
        self.position = self.saved.position
        if not self.saved.whole:
            logger.warning("the checkpoint of %s/%d is torn: folding the log again", self.place[0].name, self.number)
            await self._refold()
            return
        self.fold = self.processor.fold({name: entry for name, entry in stored.items() if entry})
        self.seen = Seen(self.folder, self.position)
        async for batch in self.log.read(self.place, self.seen.position, self.position):
            first_sent(self.seen, self.log.decode(batch), batch.end)
            self.seen.save()

    async def apply(self, batch: Batch) -> None:
        """What was applied before is skipped, and what a rebalance dropped is read from the log."""
        await self.reach(batch.start)
        if fresh := batch.between(self.position, batch.end):
            await self._step(fresh)

    async def reach(self, position: int) -> None:
        async for missed in self.log.read(self.place, self.position, position):
            await self._step(missed)

    async def delivered(self) -> None:
        if self.delivery:
            await self.delivery

    async def checkpoint(self, cleared: Mapping[str, bytes] | None = None) -> int:
        """Returns how many bytes it wrote."""
        await self.delivered()
        entries = self.saved.advance({**(cleared or {}), **self.fold.take_changes()}, self.position)
        await self.write(entries)
        self.seen.save()
        return sum(map(len, entries.values()))

    async def _step(self, batch: Batch) -> None:
        facts = first_sent(self.seen, self.log.decode(batch), batch.end)
        if any(isinstance(fact, One) and isinstance(fact.event, RefoldRequested) for fact in facts):
            await self._refold()
            facts = first_sent(self.seen, self.log.decode(batch), batch.end)
        outputs = list(outputs_of(self.fold, facts))
        if not outputs or position_after(outputs[-1]) != batch.end:
            folded_id = derive_id("d", batch.topic.name, self.number, batch.end)
            outputs.append(Folded(**originating("fieldlore", id=folded_id), source_offset=batch.end - 1))
        messages = [message for output in outputs for message in self.log.codec.encode(output)]
        await self.delivered()
        # The next batch is folded while this one is on its way. A failure is raised by whatever comes next.
        self.delivery = asyncio.create_task(self.log.send({(self.processor.output, self.number): messages}))
        self.position = batch.end

    async def _refold(self) -> None:
        """Remake the state at this position from the log. Those outputs were delivered before, so none is sent."""
        self.fold, self.seen = self.processor.fold({}), Seen(self.folder, 0)
        async for batch in self.log.read(self.place, 0, self.position):
            for fact in first_sent(self.seen, self.log.decode(batch), batch.end):
                self.fold.apply(fact)
            self.seen.save()
        await self.checkpoint(self.saved.cleared())
