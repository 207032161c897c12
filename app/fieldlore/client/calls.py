"""What all of the client's operations share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict
from urllib.parse import quote

from fieldlore.connection import Connection, FieldloreError, Json

PathName = str | os.PathLike[str]
When = datetime | str | None
Names = str | Sequence[str] | None
Seen = str | Iterable[str] | Mapping[str, int | None]  # asset ids, or the version seen of each


class Which(TypedDict, total=False):
    """Narrows a list of assets."""

    kind: Names
    field: Names
    practitioner: str | None
    record_id: str | None
    match: str | None


class Calls:
    connection: Connection

    def _one(self, method: str, path: str, body: Any = None, /, **query: Any) -> Json:
        return dict(self.connection.call(method, path, body, **query))

    def _many(self, method: str, path: str, body: Any = None, /, **query: Any) -> list[Json]:
        return list(self.connection.call(method, path, body, **query))


def listed(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def stated(values: Mapping[str, object]) -> Json:
    return {name: value for name, value in values.items() if value}


def part(name: str) -> str:
    if not name:
        raise FieldloreError("an id or a name cannot be empty")
    return quote(name, safe="").replace(".", "%2E")
