"""Events to and from the Confluent wire format: a zero byte, a four-byte schema id, then Avro."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import fastavro
import numpy as np
import pyruhvro
from numpy.typing import NDArray
from pydantic import ValidationError

from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import Event, Record, Sealable
from fieldlore_schemas.schema import Version, shipped
from fieldlore_schemas.sealing import Keys, opened, sealed
from fieldlore_schemas.topics import EVENTS, Topic

HEADER = 5
Offsets = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class One:
    offset: int
    event: Event


@dataclass(frozen=True, slots=True)
class Run:
    """Consecutive bulk events of one type."""

    offsets: Offsets
    columns: Columns

    def keep(self, wanted: NDArray[np.bool_]) -> Run:
        return Run(self.offsets[wanted], self.columns.keep(wanted))


@dataclass(frozen=True, slots=True)
class Undecodable:
    offset: int
    message: bytes
    reason: str


Decoded = One | Run | Undecodable


class Codec:
    def __init__(self, versions: Sequence[Version] | None = None, ids: Mapping[int, int] | None = None) -> None:
        """`ids` maps the shipped schema ids to those of an outside registry."""
        self.keys: Keys | None = None  # with none, nothing is sealed or opened
        self.versions = {_header(ids[each.id] if ids else each.id): each for each in versions or shipped()}
        self.latest = {version.name: header for header, version in self.versions.items()}
        self.parsed = {header: fastavro.parse_schema(version.schema) for header, version in self.versions.items()}
        self.texts = {header: json.dumps(version.schema) for header, version in self.versions.items()}

    def encode(self, output: Record | Columns) -> list[bytes]:
        """A message for each event."""
        if isinstance(output, Columns):
            header = self.latest[output.type.__name__]
            chunks = pyruhvro.serialize_record_batch(output.rows, self.texts[header], 1)
            return [header + body for chunk in chunks for body in chunk.to_pylist()]
        header, body = self.latest[type(output).__name__], io.BytesIO()
        fields = sealed(output, self.keys) if self.keys and isinstance(output, Sealable) else output.model_dump()
        fastavro.schemaless_writer(body, self.parsed[header], fields)
        return [header + body.getvalue()]

    def decode(self, topic: Topic, offsets: Offsets, messages: Sequence[bytes]) -> Iterator[Decoded]:
        """Account for every message, in order. What a message gives does not depend on its neighbours."""
        start = 0
        for header, group in groupby(messages, itemgetter(slice(HEADER))):
            alike = list(group)
            places, start = offsets[start : start + len(alike)], start + len(alike)
            event = EVENTS.get(self.versions[header].name) if header in self.versions else None
            if event in topic.events and event.bulk and header == self.latest[event.__name__]:
                yield from self._run(event, places, alike)
            else:
                yield from (self._one(topic, int(at), message) for at, message in zip(places, alike, strict=True))

    def submission(self, topic: Topic, message: bytes) -> Any:
        """The unchecked fields of a message from an outside producer. Raises ValueError if it has none."""
        version = self.versions.get(message[:HEADER])
        if not (version and topic.submission and version.name == topic.submission.__name__):
            raise ValueError("it is neither a JSON object, nor Avro under this topic's schema in Confluent's format")
        return self._fields(message)

    def _fields(self, message: bytes) -> Any:
        writer = message[:HEADER]
        name = self.versions[writer].name
        reader = None if writer == self.latest[name] else self.parsed[self.latest[name]]
        try:
            return fastavro.schemaless_reader(io.BytesIO(message[HEADER:]), self.parsed[writer], reader)
        except Exception as error:  # fastavro raises whatever the bytes happen to trip
            raise ValueError(f"it is not a valid Avro {name} ({type(error).__name__})") from None

    def _one(self, topic: Topic, offset: int, message: bytes) -> Decoded:
        version = self.versions.get(message[:HEADER])
        if version is None:
            return Undecodable(offset, message, "it does not start with a zero byte and the id of a known schema")
        if EVENTS.get(version.name) not in topic.events:
            return Undecodable(offset, message, f"{version.name} does not belong on the topic {topic.name}")
        decoded = self._read(offset, message)
        if isinstance(decoded, One) and decoded.event.bulk:
            return Run(np.array([offset]), Columns.of([decoded.event]))
        return decoded

    def _read(self, offset: int, message: bytes) -> One | Undecodable:
        try:
            kind, fields = EVENTS[self.versions[message[:HEADER]].name], self._fields(message)
            if self.keys and issubclass(kind, Sealable):
                fields = opened(kind, fields, self.keys)
            return One(offset, kind.model_validate(fields))
        except ValueError as error:
            return Undecodable(offset, message, explain(error) if isinstance(error, ValidationError) else str(error))

    def _run(self, event: type[Event], offsets: Offsets, messages: list[bytes]) -> Iterator[Decoded]:
        """Decode at once, and halve a run that fails until the bad messages stand alone."""
        columns = self._columns(event, messages)
        if columns is not None:
            yield Run(offsets, columns)
        elif len(messages) == 1:
            alone = self._read(int(offsets[0]), messages[0])
            yield Run(offsets, Columns.of([alone.event])) if isinstance(alone, One) else alone
        else:
            half = len(messages) // 2
            yield from self._run(event, offsets[:half], messages[:half])
            yield from self._run(event, offsets[half:], messages[half:])

    def _columns(self, event: type[Event], messages: list[bytes]) -> Columns | None:
        schema = self.texts[messages[0][:HEADER]]
        try:
            rows = pyruhvro.deserialize_array([message[HEADER:] for message in messages], schema)
            rows.validate(full=True)  # pyruhvro does not check that strings are UTF-8
        except ValueError:
            return None
        columns = Columns(event, rows)
        return columns if columns.surely_within_bounds() else None


def explain(invalid: ValidationError) -> str:
    """Pydantic's complaints on one line."""
    problems = invalid.errors(include_url=False)
    return "; ".join(f"{'.'.join(map(str, each['loc'])) or 'value'}: {each['msg']}" for each in problems)


def _header(schema_id: int) -> bytes:
    return b"\0" + schema_id.to_bytes(4, "big")
