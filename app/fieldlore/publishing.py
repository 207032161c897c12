"""Sending files and following their fates. One bad file never stops the others."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fieldlore.connection import Connection, FieldloreError, Json, chunks_of
from fieldlore.limits import FILE_BYTES, too_large

AT_ONCE = 8


def files_in(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Folders are searched, leaving out hidden files and editors' lock files."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise FieldloreError(f"there is no file or folder {path}")
        found += _within(path) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def _within(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        kept = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, kept)


def send_all(connection: Connection, files: list[Path], **options: Any) -> Iterator[Json]:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from pool.map(lambda file: _send(connection, file, **options), files)


def _send(connection: Connection, file: Path, **options: Any) -> Json:
    path, origin = (os.fsencode(name).decode(errors="replace") for name in (file, file.resolve()))
    try:
        if file.stat().st_size > FILE_BYTES:
            return _unsent(path, too_large())
        with file.open("rb") as content:
            return dict(
                connection.call("POST", "/records", content=chunks_of(content), path=path, origin=origin, **options)
            )
    except OSError as error:
        return _unsent(path, f"it cannot be opened: {error.strerror}")


def _unsent(path: str, reason: str) -> Json:
    return {"record_id": None, "path": path, "status": "failed", "reason": reason}


def settle(connection: Connection, sent: Iterable[Json]) -> Iterator[Json]:
    """Each record as it ends. A duplicate waits for its twin, and fails with it."""
    waiting: dict[str, list[Json]] = defaultdict(list)
    for record in sent:
        if record["record_id"]:
            waiting[record["publication"]].append(record)
        else:
            yield record
    while waiting:
        publications = {publication: records[0]["record_id"] for publication, records in waiting.items()}
        for ended in connection.call("POST", "/records/settled", {"publications": publications}):
            for record in waiting.pop(ended["publication"]):
                repeat = record["status"] == "duplicate" and ended["status"] == "done"
                yield ended | {key: record[key] for key in (("path", "status", "reason") if repeat else ("path",))}
