"""Publishing folders as they change. It looks instead of listening, which also works on network shares."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fieldlore.connection import Connection, FieldloreError, Json
from fieldlore.publishing import About, Awaited, Paths, files_in, listed, send_all

LOOK_SECONDS = 1.0

Stamps = dict[Path, tuple[int, int]]


def watch(connection: Connection, paths: Paths, about: About) -> Iterator[Json]:
    """A file is sent once it has stood still between two looks, so that half a copy is not published."""
    roots, sent, awaited = listed(paths), Stamps(), Awaited(connection)
    files_in(roots)
    before = _stamps(roots)
    while True:
        time.sleep(LOOK_SECONDS)
        now = _stamps(roots)
        changed = [file for file, stamp in now.items() if stamp == before.get(file) and stamp != sent.get(file)]
        try:
            for file, record in zip(changed, send_all(connection, changed, about), strict=True):
                sent[file] = now[file]
                yield from awaited.add(record)
            if awaited:
                yield from awaited.ended(seconds=0)
        except FieldloreError as error:
            if error.status not in (None, 503):  # while the server is away, keep looking
                raise
        before = now


def _stamps(roots: list[Path]) -> Stamps:
    stamps = Stamps()
    for file in files_in([root for root in roots if root.exists()]):
        with suppress(OSError):
            status = file.stat()
            stamps[file] = status.st_mtime_ns, status.st_size
    return stamps
