"""Where an audit reads events from, and what it reports."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from fieldlore_infra.batches import Batch
from fieldlore_schemas.codec import Decoded
from fieldlore_schemas.topics import Place


class Source(Protocol):
    """Kafka, or a bundle."""

    def read(self, place: Place, start: int, end: int) -> AsyncIterator[Batch]: ...

    def decode(self, batch: Batch) -> Iterator[Decoded]: ...

    async def extent(self, place: Place) -> tuple[int, int]:
        """The first offset that it still has, and the one after its last."""


@dataclass(frozen=True)
class Finding:
    position: str | None  # of the event, where there is one to blame
    problem: str


def position_of(place: Place, offset: int) -> str:
    return f"{place[0].name}:{place[1]}:{offset}"


def first_difference(expected: pa.Table, stored: pa.Table) -> tuple[int, str | None] | None:
    """The first row in which two tables differ, and the column; or with no column, where the shorter one ends."""
    shared, differences = min(len(expected), len(stored)), []
    for name in sorted(expected.column_names, key=lambda name: name != "offset") if shared else ():
        own, other = expected[name][:shared], stored[name][:shared].cast(expected[name].type)
        if not own.equals(other):
            same = pc.coalesce(pc.equal(own, other), pc.and_(own.is_null(), other.is_null()))
            differences.append((pc.index(same, False).as_py(), name))
    unmatched = None if len(expected) == len(stored) else (shared, None)
    return min(differences, key=lambda each: each[0], default=unmatched)
