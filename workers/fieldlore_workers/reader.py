"""The Ray actor that reads a file."""

import resource
import sys
from collections.abc import Iterator

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.events.records import RecordPublished
from fieldlore_schemas.passages import Passage

READER_BYTES = 8 << 30


class Reader:
    """Reads one record at a time, a passage for each call, so that a large file is never held whole."""

    def __init__(self, blobs: Blobs) -> None:
        if sys.platform == "linux":  # a file that unfolds without end then fails alone, and takes nothing with it
            resource.setrlimit(resource.RLIMIT_DATA, (READER_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
        self.blobs = blobs
        self.passages: Iterator[Passage] = iter(())

    def open(self, record: RecordPublished) -> None:
        self.passages = self._read(record)

    def next(self) -> Passage | None:
        return next(self.passages, None)

    def _read(self, record: RecordPublished) -> Iterator[Passage]:
        from fieldlore_workers.read import read

        with self.blobs.local(record.blob) as path:
            yield from read(path, record.path, record.reading)
