"""History held still, so that it can be compared with the log while both move on."""

import asyncio
from dataclasses import dataclass

import pyarrow.compute as pc

from fieldlore_infra.log import Log
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import Derived
from fieldlore_schemas.topics import SOURCE_OF, Positions
from fieldlore_streams.views.history import History
from fieldlore_streams.views.rows import Rows
from fieldlore_streams.views.sink import contents
from fieldlore_streams.views.store import Store


@dataclass(frozen=True)
class Snapshot:
    history: History
    read: Positions
    unindexed: int = 0  # how many more assets the vector index should have had

    @classmethod
    def of(cls, store: Store, name: str) -> Snapshot:
        """To be taken between two writes."""
        history = History(store.history.connect, store.history.database.replace(store.name, name), store.history)
        return cls(history, store.read, history.rows("indexed_count")[0]["count"] - store.index.asked.count())

    async def settle(self, log: Log, ends: Positions) -> None:
        """Add what the processors have made, by now, of the facts that it holds."""
        for topic, partition in log.places(*SOURCE_OF):
            place, cut = (topic, partition), self.read.get((SOURCE_OF[topic], partition), 0)
            async for batch in log.read(place, self.read.get(place, 0), ends.get(place, 0)):
                rows, outputs = Rows(), contents(list(log.decode(batch)))
                early = (
                    e for e in outputs if isinstance(e, Columns) or (isinstance(e, Derived) and e.source_offset < cut)
                )
                rows.project(early, partition)
                if steps := rows.columns.pop("steps", None):
                    rows.columns["steps"] = [each.filter(pc.less(each["offset"], cut)) for each in steps]
                await asyncio.to_thread(rows.write_to, self.history)
