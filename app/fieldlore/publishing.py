"""Sending files and following their fates. One bad file never stops the others."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict

from fieldlore.connection import Connection, FieldloreError, Json, chunks_of
from fieldlore.limits import FILE_BYTES, too_large

AT_ONCE = 8
LITTER = ("~", ".tmp", ".part", ".crdownload", "thumbs.db", "desktop.ini")

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class About(TypedDict, total=False):
    """What a publisher can say about a record."""

    practitioner: str | None
    field: str
    happened_at: datetime | str | None
    consent: str | None
    visible_to: Sequence[str] | None
    text_columns: Sequence[str] | None
    practitioner_column: str | None
    date_column: str | None
    date_order: str | None
    interviewers: Sequence[str] | None
    reinstate: bool


def listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def files_in(paths: Paths) -> list[Path]:
    """Folders are searched, leaving out hidden files and what editors and downloads leave about."""
    found: list[Path] = []
    for path in listed(paths):
        if not path.exists():
            raise FieldloreError(f"there is no file or folder {path}")
        found += _within(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _within(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        kept = (
            Path(parent, name)
            for name in sorted(names)
            if not name.startswith((".", "~$")) and not name.lower().endswith(LITTER)
        )
        yield from filter(Path.is_file, kept)


def send_all(connection: Connection, files: list[Path], about: About) -> Iterator[Json]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from pool.map(lambda file: send_file(connection, file, about), files)


def send_file(connection: Connection, file: Path, about: About) -> Json:
    path, origin = (os.fsencode(name).decode(errors="replace") for name in (file, file.resolve()))
    try:
        if file.stat().st_size > FILE_BYTES:
            return _unsent(path, too_large())
        with file.open("rb") as content:
            return send(connection, chunks_of(content), about, path=path, origin=origin)
    except OSError as error:
        return _unsent(path, f"it cannot be opened: {error.strerror}")


def send(connection: Connection, content: Any, about: About, **more: Any) -> Json:
    query = {**about, **more, "practitioner": about.get("practitioner") or connection.user}
    return dict(connection.call("POST", "/records", content=content, **query))


def _unsent(path: str, reason: str) -> Json:
    return {"record_id": None, "path": path, "status": "failed", "reason": reason}


class Awaited:
    """Records whose fates are yet to be told. A duplicate waits for its twin, and fails with it."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.waiting: dict[str, list[Json]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self.waiting)

    def add(self, record: Json) -> list[Json]:
        """Returns the record, if it has ended already."""
        if record["status"] in ("failed", "withdrawn"):
            return [record]
        self.waiting[record["publication"]].append(record)
        return []

    def ended(self, seconds: float) -> Iterator[Json]:
        publications = {publication: records[0]["record_id"] for publication, records in self.waiting.items()}
        for ended in self.connection.call(
            "POST", "/records/settled", {"publications": publications, "seconds": seconds}
        ):
            for record in self.waiting.pop(ended["publication"]):
                repeat = record["status"] == "duplicate" and ended["status"] == "done"
                yield ended | {key: record[key] for key in (("path", "status", "reason") if repeat else ("path",))}


def settle(connection: Connection, sent: Iterable[Json]) -> Iterator[Json]:
    awaited = Awaited(connection)
    for record in sent:
        yield from awaited.add(record)
    while awaited:
        yield from awaited.ended(seconds=10)
        if len(awaited) > AT_ONCE:
            time.sleep(min(len(awaited) / 16, 10))  # each look takes processor time from the work awaited
