"""Avro schemas: generated from the typed events, and stored with an id once they are in use."""

import inspect
import json
import types
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from fieldlore_schemas.envelope import Record, Sealed

Schema = dict[str, Any]

FOLDER = Path(__file__).with_name("avro")
PRIMITIVES: dict[object, object] = {
    str: "string",
    int: "long",
    float: "double",
    bool: "boolean",
    bytes: "bytes",
    AwareDatetime: {"type": "long", "logicalType": "timestamp-micros"},
}


@dataclass(frozen=True)
class Version:
    """One version of one event's schema. Messages name it by its id for ever."""

    id: int
    name: str
    schema: Schema


@cache
def shipped() -> tuple[Version, ...]:
    """Every version of every schema, oldest first. Files are named `ID.Event.avsc`."""
    files = {path: path.stem.split(".") for path in sorted(FOLDER.glob("*.avsc"))}
    return tuple(Version(int(number), name, json.loads(path.read_bytes())) for path, (number, name) in files.items())


def generate(record: type[Record]) -> Schema:
    return _record(record, set())


def _record(record: type[Record], defined: set[str]) -> Schema:
    defined.add(record.__name__)
    fields = [_field(record, name, field, defined) for name, field in record.model_fields.items()]
    doc = {"doc": inspect.cleandoc(record.__doc__)} if record.__doc__ else {}
    return {"type": "record", "name": record.__name__, "namespace": "fieldlore", **doc, "fields": fields}


def _field(owner: type[Record], name: str, field: FieldInfo, defined: set[str]) -> Schema:
    enum = owner.__name__ + name.title().replace("_", "")
    default = {} if field.is_required() else {"default": field.get_default(call_default_factory=True)}
    sealed = {"sealed": True} if Sealed in field.metadata else {}
    return {"name": name, "type": _type(field.annotation, enum, defined), **default, **sealed}


def _type(annotation: Any, enum: str, defined: set[str]) -> object:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0], enum, defined)
    if origin in (Union, types.UnionType):
        (present,) = (argument for argument in arguments if argument is not type(None))
        return ["null", _type(present, enum, defined)]
    if origin is list:
        return {"type": "array", "items": _type(arguments[0], enum, defined)}
    if origin is Literal:
        return {"type": "enum", "name": enum, "symbols": list(arguments)}
    if annotation in PRIMITIVES:
        return PRIMITIVES[annotation]
    return annotation.__name__ if annotation.__name__ in defined else _record(annotation, defined)
