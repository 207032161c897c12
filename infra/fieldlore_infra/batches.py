"""Messages of one partition, as they were fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from aiokafka.consumer import fetcher

from fieldlore_schemas.codec import Offsets
from fieldlore_schemas.topics import Place, Topic


@dataclass(frozen=True)
class Batch:
    topic: Topic
    partition: int
    offsets: Offsets
    messages: list[bytes]

    @classmethod
    def of(cls, topic: Topic, partition: int, records: Sequence[Any]) -> Batch:
        offsets = np.array([record.offset for record in records], np.int64)
        return cls(topic, partition, offsets, [record.value or b"" for record in records])

    def __len__(self) -> int:
        return len(self.messages)

    @property
    def place(self) -> Place:
        return self.topic, self.partition

    @property
    def start(self) -> int:
        return int(self.offsets[0])

    @property
    def end(self) -> int:
        return int(self.offsets[-1]) + 1

    def between(self, start: int, end: int) -> Batch:
        within = slice(*np.searchsorted(self.offsets, [start, end]))
        return Batch(self.topic, self.partition, self.offsets[within], self.messages[within])


class Unwrapped(fetcher.PartitionRecords):  # type: ignore[misc]
    """Yields records as aiokafka parsed them. Its copy of each costs more than decoding and folding a score."""

    def __iter__(self) -> Any:
        return self._records_iterator

    def _consumer_record(self, tp: object, record: Any) -> Any:
        return record


def unwrap_records() -> None:
    """For every aiokafka consumer in this process. It overrides a private method, so aiokafka is pinned."""
    fetcher.PartitionRecords = Unwrapped
