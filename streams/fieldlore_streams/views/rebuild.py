"""Fold the facts into empty views, with no model and no output."""

import asyncio
import tempfile
from pathlib import Path

from fieldlore_infra.batches import Batch
from fieldlore_infra.log import Log
from fieldlore_schemas.fold import Fold
from fieldlore_schemas.topics import FACTS, SOURCE_OF, Place
from fieldlore_streams.processors.folding import FOLDS, first_sent, outputs_of
from fieldlore_streams.processors.seen import Seen
from fieldlore_streams.views.rows import Rows
from fieldlore_streams.views.sink import contents
from fieldlore_streams.views.store import Store


async def refill(log: Log, store: Store, scratch: Path) -> int:
    """Returns how many facts there were. Derived events are logged in history, but no view is made from them."""
    # In this order, every derived event that is passed over comes from a fact that is folded here.
    derived = await log.ends(*SOURCE_OF)
    facts = await log.ends(*FACTS)
    for place, end in (facts | derived).items():
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            refolding = Refolding(log, store, place, Path(folder))
            async for batch in log.read(place, 0, end):
                await asyncio.to_thread(refolding.write, batch)
    return sum(facts.values())


class Refolding:
    def __init__(self, log: Log, store: Store, place: Place, folder: Path) -> None:
        self.log, self.store, self.seen = log, store, Seen(folder, 0)
        self.fold: Fold | None = FOLDS[place[0]]({}) if place[0] in FOLDS else None

    def write(self, batch: Batch) -> None:
        rows, decoded, position = Rows(), list(self.log.decode(batch)), {batch.place: batch.end}
        rows.log(batch, decoded)
        if batch.topic in FACTS:
            rows.project(contents(decoded), batch.partition)
        if self.fold:
            rows.project(outputs_of(self.fold, first_sent(self.seen, decoded, batch.end)), batch.partition)
            self.seen.save()
        self.store.write(rows, position, position if self.fold else {})
