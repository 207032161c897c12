"""The ids that a partition has applied, as sorted runs of 128-bit hashes. The log can always remake it.

Small runs stay in memory, so after a restart the newest ids are read from the log again.
"""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

Hashes = NDArray[np.bytes_]

HASH = np.dtype("S16")
IN_MEMORY = 50_000  # a longer run is written to disk
LONGEST = 8_000_000  # runs are not merged past this, which bounds a merge's memory


@dataclass(frozen=True)
class Stretch:
    """The hashes of the new ids from offset `start` up to `end`."""

    start: int
    end: int
    hashes: Hashes

    @property
    def name(self) -> str:
        return f"{self.start:020}-{self.end:020}.ids"


class Seen:
    def __init__(self, folder: Path, up_to: int) -> None:
        """Open what is on disk, as far as it runs without a gap and no further than `up_to`."""
        self.folder = folder
        self.stretches: list[Stretch] = []
        folder.mkdir(parents=True, exist_ok=True)
        for path in sorted(folder.glob("*.ids")):
            start, end = map(int, path.stem.split("-"))
            if start == self.position and end <= up_to:
                self.stretches.append(Stretch(start, end, np.memmap(path, HASH, "r")))
        self.save()

    @property
    def position(self) -> int:
        return self.stretches[-1].end if self.stretches else 0

    def admit(self, ids: list[bytes], end: int) -> NDArray[np.bool_]:
        """Which ids are new. They are all the ids from this index's position up to offset `end`."""
        hashes, first = np.unique(np.frombuffer(b"".join(map(xxh3_128_digest, ids)), HASH), return_index=True)
        new = np.ones(len(hashes), np.bool_)
        for stretch in self.stretches:
            if len(stretch.hashes):
                new &= stretch.hashes.take(stretch.hashes.searchsorted(hashes), mode="clip") != hashes
        self.stretches.append(Stretch(self.position, end, hashes[new]))
        self._merge()
        admitted = np.zeros(len(ids), np.bool_)
        admitted[first[new]] = True
        return admitted

    def _merge(self) -> None:
        """Keep each run over twice as long as the next, so that there are few to search."""
        while len(self.stretches) > 1:
            older, newer = self.stretches[-2:]
            if len(older.hashes) > 2 * len(newer.hashes) or len(older.hashes) + len(newer.hashes) > LONGEST:
                return
            hashes = np.concatenate([older.hashes, newer.hashes])
            hashes.sort(kind="stable")
            self.stretches[-2:] = [Stretch(older.start, newer.end, hashes)]

    def save(self) -> None:
        """Move the long runs to disk, and delete every other file."""
        long = [n for n, stretch in enumerate(self.stretches) if len(stretch.hashes) >= IN_MEMORY]
        for n in long:
            stretch = self.stretches[n]
            self.stretches[n] = Stretch(stretch.start, stretch.end, self._stored(stretch))
        for path in set(self.folder.iterdir()) - {self.folder / self.stretches[n].name for n in long}:
            path.unlink()

    def _stored(self, stretch: Stretch) -> Hashes:
        """Mapped afresh, which also gives back the pages that searches touched."""
        path = self.folder / stretch.name
        if not path.exists():
            with path.with_suffix(".part").open("wb") as file:
                file.write(stretch.hashes.data)
                file.flush()
                os.fsync(file.fileno())
            path.with_suffix(".part").replace(path)
        return np.memmap(path, HASH, "r")
