"""Rows of scores become messages, or refusals. Every way in comes through here."""

import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from fieldlore.api.shapes import Receipt, Refusal
from fieldlore.api.system import Moment
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import explain
from fieldlore_schemas.columns import Columns, arrow_schema
from fieldlore_schemas.envelope import Name, Share
from fieldlore_schemas.events.confidence import NotNegative, ScoreGiven
from fieldlore_schemas.topics import SCORES, Place, partition_of
from fieldlore_streams.confidence.fields import spelled, unknown_field

CHUNK = 20_000


@with_config(ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True))
class Score(TypedDict):
    id: Annotated[Name | None, Field(None)]
    agent: Name
    field: Name
    pass_rate: Share
    contradiction_penalty: Annotated[NotNegative | None, Field(None)]
    baseline_ratio: Annotated[NotNegative | None, Field(None)]
    novel: Annotated[bool | None, Field(None)]
    interaction_id: Annotated[Name | None, Field(None)]
    at: Annotated[Moment | None, Field(None)]


KEYS = frozenset(Score.__annotations__)
_check = TypeAdapter(Score).validator.validate_python

Numbered = tuple[int, Any]  # a row's number, and the row or the exception that says why there is none


@dataclass
class Door:
    log: Log
    actor: str
    fields: Collection[str]
    listed: int = 10_000  # refusals past this many are only counted
    accepted: int = 0
    refused: int = 0
    refusals: list[Refusal] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    sending: str = field(default_factory=lambda: uuid.uuid4().hex)

    def messages(self, rows: Iterable[Numbered]) -> Iterator[dict[Place, list[bytes]]]:
        admitted = self._admit(rows)
        while chunk := list(islice(admitted, CHUNK)):
            self.accepted += len(chunk)
            yield self._route(self._columns(chunk))

    def receipt(self) -> Receipt:
        ignored = sorted(self.keys - KEYS)
        return {"accepted": self.accepted, "refused": self.refused, "refusals": self.refusals, "ignored_keys": ignored}

    def _admit(self, rows: Iterable[Numbered]) -> Iterator[Score]:
        for number, row in rows:
            try:
                score = _check(row)
            except ValidationError as invalid:
                self._refuse(number, str(row) if isinstance(row, Exception) else explain(invalid))
                continue
            if score["field"] not in self.fields:
                if spelled(score["field"]) not in self.fields:
                    self._refuse(number, unknown_field(score["field"], list(self.fields)))
                    continue
                score["field"] = spelled(score["field"])
            if score["id"] is None:
                score["id"] = f"{self.sending}-{number}"
            self.keys.update(row)
            yield score

    def _refuse(self, number: int, reason: str) -> None:
        self.refused += 1
        if len(self.refusals) < self.listed:
            self.refusals.append({"row": number, "reason": reason})

    def _columns(self, scores: list[Score]) -> Columns:
        schema, now = arrow_schema(ScoreGiven), datetime.now(UTC)
        given = {name: [score[name] for score in scores] for name in KEYS}  # type: ignore[literal-required]
        given["happened_at"] = given.pop("at")
        defaults = {
            "actor": self.actor,
            "happened_at": now,
            "recorded_at": now,
            "contradiction_penalty": 0,
            "novel": False,
        }
        columns = [_column(given.get(each.name), defaults.get(each.name), each.type, len(scores)) for each in schema]
        return Columns(ScoreGiven, pa.RecordBatch.from_arrays(columns, schema=schema))

    def _route(self, scores: Columns) -> dict[Place, list[bytes]]:
        keys = scores.joined("agent", "field").dictionary_encode()
        homes = np.array([partition_of(key, self.log.partitions) for key in keys.dictionary.to_pylist()])
        partitions, messages = homes[keys.indices.to_numpy()], np.array(self.log.codec.encode(scores), object)
        return {(SCORES, int(n)): messages[partitions == n].tolist() for n in np.unique(homes)}


def _column(values: list[Any] | None, default: object, kind: pa.DataType, length: int) -> pa.Array:
    if values is None or (values[0] is None and values.count(None) == length):
        return pa.repeat(pa.scalar(default, kind), length)
    column = pa.array(values, kind)
    return column.fill_null(pa.scalar(default, kind)) if column.null_count else column
