"""Many events of one type as Arrow columns, for the streams that are too fast for an object each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, get_args

import annotated_types
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyruhvro
from numpy.typing import NDArray
from pydantic.fields import FieldInfo

from fieldlore_schemas.envelope import Event
from fieldlore_schemas.schema import generate


@dataclass(frozen=True)
class Columns:
    type: type[Event]
    rows: pa.RecordBatch

    @classmethod
    def of(cls, events: Sequence[Event]) -> Columns:
        kind = type(events[0])
        return cls(kind, pa.RecordBatch.from_pylist([event.model_dump() for event in events], arrow_schema(kind)))

    def __len__(self) -> int:
        return int(self.rows.num_rows)

    def keep(self, wanted: NDArray[np.bool_]) -> Columns:
        return self if wanted.all() else Columns(self.type, self.rows.filter(wanted))

    def surely_within_bounds(self) -> bool:
        """Whether every row meets the bounds that the event's type declares. Text is measured in bytes, so a long
        name in another script may fail here and still be valid."""
        return all(_within(self.rows[name], *limits) for name, limits in _limits(self.type).items())

    def joined(self, *names: str) -> pa.Array:
        return pc.binary_join_element_wise(*(self.rows[name] for name in names), "/")


def as_dicts(rows: pa.RecordBatch | pa.StructArray) -> list[dict[str, Any]]:
    """Rows that hold an envelope's times. Avro's are in UTC, but pyruhvro's columns name no zone."""
    plain: list[dict[str, Any]] = rows.to_pylist()
    for row in plain:
        for name in ("happened_at", "recorded_at"):
            row[name] = row[name].replace(tzinfo=UTC)
    return plain


@cache
def arrow_schema(event: type[Event]) -> pa.Schema:
    return pyruhvro.avro_to_arrow_schema(json.dumps(generate(event)))


@cache
def _limits(event: type[Event]) -> dict[str, list[float]]:
    """The least and the most of each bounded field: a number, a length, or a time in microseconds."""
    limits: dict[str, list[float]] = {}
    for name, field in event.model_fields.items():
        for bound in _declared(field):
            match bound:
                case annotated_types.Ge(limit) | annotated_types.MinLen(limit):
                    side = 0
                case annotated_types.Le(limit) | annotated_types.MaxLen(limit):
                    side = 1
                case _:
                    raise TypeError(f"{bound!r} cannot be checked in columns")
            number: Any = limit.timestamp() * 1e6 if isinstance(limit, datetime) else limit
            limits.setdefault(name, [-np.inf, np.inf])[side] = number
    return limits


def _declared(node: Any) -> Iterator[annotated_types.BaseMetadata]:
    if isinstance(node, annotated_types.BaseMetadata):
        yield node
    for part in [node.annotation, *node.metadata] if isinstance(node, FieldInfo) else get_args(node):
        yield from _declared(part)


def _within(column: pa.Array, least: float, most: float) -> bool:
    """In numpy, since each call to Arrow's kernels gives up the interpreter's lock and must win it back."""
    if column.null_count == len(column):
        return True
    column = column.drop_null() if column.null_count else column
    if pa.types.is_string(column.type):
        ends = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)
        values = ends[1:] - ends[:-1]
    else:
        values = np.frombuffer(
            column.buffers()[1], "f8" if pa.types.is_floating(column.type) else "i8", len(column), 8 * column.offset
        )
    return bool(least <= values.min() and values.max() <= most)  # NaN fails both
