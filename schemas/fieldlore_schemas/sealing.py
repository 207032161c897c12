"""Takes the free text and vectors out of an event's fields into an encrypted box, and puts them back."""

import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from compression import zstd
from functools import cache
from typing import Any, Protocol

import fastavro
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fieldlore_schemas.envelope import Sealable
from fieldlore_schemas.schema import generate

type Fields = dict[str, Any]
type Plan = dict[str, Plan | None]  # the fields that are sealed (None), or hold some that are

NONCE = 12
# The values at each path, in order. Paths are named, so that a later version of an event may add one.
CONTENTS = fastavro.parse_schema(
    {"type": "map", "values": {"type": "array", "items": ["string", "bytes", {"type": "array", "items": "string"}]}}
)


class Keys(Protocol):
    def name_for(self, owner: str) -> str | None:
        """One of the owner's keys, unless it has been withdrawn."""

    def secret(self, name: str) -> bytes | None: ...


def sealed(event: Sealable, keys: Keys) -> Fields:
    """What rests on something already withdrawn is stored with no words at all."""
    fields, contents = event.model_dump(), defaultdict[str, list[Any]](list)
    for path, holder, name in _places(fields, _plan(type(event))):
        contents[path].append(holder[name])
        holder[name] = type(holder[name])()
    names = [keys.name_for(owner) or "" for owner in event.owners]
    if not (cipher := _cipher(names, keys)):
        return fields | {"seal": {"keys": [], "box": b""}}
    plain, nonce = io.BytesIO(), os.urandom(NONCE)
    fastavro.schemaless_writer(plain, CONTENTS, contents)
    box = nonce + cipher.encrypt(nonce, zstd.compress(plain.getvalue(), 1), event.id.encode())
    return fields | {"seal": {"keys": names, "box": box}}


def opened(kind: type[Sealable], fields: Fields, keys: Keys) -> Fields:
    """Without its keys, the event keeps its seal and its blanks."""
    if not (seal := fields["seal"]) or not (cipher := _cipher(seal["keys"], keys)):
        return fields
    try:
        plain = zstd.decompress(cipher.decrypt(seal["box"][:NONCE], seal["box"][NONCE:], fields["id"].encode()))
    except InvalidTag, ValueError:
        return fields  # as the processors, which hold no keys, see it. `audit verify` finds the damage
    contents: Any = fastavro.schemaless_reader(io.BytesIO(plain), CONTENTS)
    values = {path: iter(found) for path, found in contents.items()}
    for path, holder, name in _places(fields, _plan(kind)):
        holder[name] = next(values[path], holder[name]) if path in values else holder[name]
    return fields | {"seal": None}


def _cipher(names: Sequence[str], keys: Keys) -> AESGCM | None:
    secrets = [secret for name in names if (secret := keys.secret(name))]
    return AESGCM(hashlib.sha256(b"".join(secrets)).digest()) if names and len(secrets) == len(names) else None


def _places(value: Any, plan: Plan, path: str = "") -> Iterator[tuple[str, Fields, str]]:
    for holder in value if isinstance(value, list) else [value]:
        for name, inner in plan.items():
            if holder[name] is None:
                continue
            if inner is None:
                yield path + name, holder, name
            else:
                yield from _places(holder[name], inner, f"{path}{name}.")


@cache
def _plan(kind: type[Sealable]) -> Plan:
    return plan_of(generate(kind), {})


def plan_of(schema: Any, named: dict[str, Plan]) -> Plan:
    match schema:
        case {"type": "record", "name": name, "fields": fields}:
            inner = {each["name"]: None if each.get("sealed") else plan_of(each["type"], named) for each in fields}
            named[name] = {field: plan for field, plan in inner.items() if plan != {}}
            return named[name]
        case {"type": "array", "items": held} | ["null", held]:
            return plan_of(held, named)
        case str():
            return named.get(schema, {})
    return {}
