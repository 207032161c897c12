"""Many events of one type as Arrow columns, for the streams that are too fast for an object each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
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
    def of(cls, events: Sequence[Event]) -> "Columns":
        kind = type(events[0])
        return cls(kind, pa.RecordBatch.from_pylist([event.model_dump() for event in events], arrow_schema(kind)))

    def __len__(self) -> int:
        return int(self.rows.num_rows)

    def keep(self, wanted: NDArray[np.bool_]) -> "Columns":
        return self if wanted.all() else Columns(self.type, self.rows.filter(wanted))

    def within_bounds(self) -> NDArray[np.bool_]:
        """Which rows meet the bounds that the event's type declares."""
        valid = np.ones(len(self), np.bool_)
        for name, bound in _bounds(self.type):
            valid &= _meets(self.rows[name], bound).fill_null(True).to_numpy(zero_copy_only=False)
        return valid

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
def _bounds(event: type[Event]) -> list[tuple[str, object]]:
    return [(name, bound) for name, field in event.model_fields.items() for bound in _declared(field)]


def _declared(node: Any) -> Iterator[annotated_types.BaseMetadata]:
    if isinstance(node, annotated_types.BaseMetadata):
        yield node
    for part in [node.annotation, *node.metadata] if isinstance(node, FieldInfo) else get_args(node):
        yield from _declared(part)


def _meets(column: pa.Array, bound: object) -> pa.Array:
    match bound:
        case annotated_types.Ge(least):
            return pc.greater_equal(column, pa.scalar(least, column.type))
        case annotated_types.Le(most):
            return pc.less_equal(column, pa.scalar(most, column.type))
        case annotated_types.MinLen(least):
            return pc.greater_equal(pc.binary_length(column), least)
        case annotated_types.MaxLen(most):
            return pc.less_equal(pc.utf8_length(column), most)
    raise TypeError(f"{bound!r} cannot be checked in columns")
