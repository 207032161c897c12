"""The ids that a partition has applied, as sorted runs of 128-bit hashes. The log can always remake it.

Small runs stay in memory, so after a restart the newest ids are read from the log again.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

Hashes = NDArray[Any]

HASH = np.dtype([("high", "<u8"), ("low", "<u8")])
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
                self.stretches.append(Stretch(start, end, np.memmap(path, HASH, "c")))
        self.save()

    @property
    def position(self) -> int:
        return self.stretches[-1].end if self.stretches else 0

    def admit(self, ids: list[bytes], end: int) -> NDArray[np.bool_]:
        """Which ids are new. They are all the ids from this index's position up to offset `end`."""
        hashes = np.frombuffer(b"".join(map(xxh3_128_digest, ids)), HASH)
        order = hashes["high"].argsort(kind="stable")
        hashes = hashes.take(order)
        new = _first_of_each(hashes)
        for stretch in self.stretches:
            _strike_out(hashes, new, np.asarray(stretch.hashes))
        self.stretches.append(Stretch(self.position, end, hashes.take(np.flatnonzero(new))))
        self._merge()
        admitted = np.zeros(len(ids), np.bool_)
        admitted[order[new]] = True
        return admitted

    def _merge(self) -> None:
        """Keep each run over twice as long as the next, so that there are few to search."""
        while len(self.stretches) > 1:
            older, newer = self.stretches[-2:]
            if len(older.hashes) > 2 * len(newer.hashes) or len(older.hashes) + len(newer.hashes) > LONGEST:
                return
            hashes = np.concatenate([older.hashes, newer.hashes])
            hashes = hashes.take(hashes["high"].argsort(kind="stable"))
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
        return np.memmap(path, HASH, "c")


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _first_of_each(hashes: Hashes) -> NDArray[np.bool_]:
    first = np.ones(len(hashes), np.bool_)
    for row in range(1, len(hashes)):
        before = row - 1
        while first[row] and before >= 0 and hashes[before].high == hashes[row].high:
            first[row] = hashes[before].low != hashes[row].low
            before -= 1
    return first


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _strike_out(hashes: Hashes, new: NDArray[np.bool_], known: Hashes) -> None:
    """Both are sorted by their high halves, so each search strides on from where the last one ended."""
    at = 0
    for row in range(len(hashes)):
        high, stride = hashes[row].high, 1
        while stride:
            if at + stride <= len(known) and known[at + stride - 1].high < high:
                at, stride = at + stride, stride * 2
            else:
                stride //= 2
        same = at
        while same < len(known) and known[same].high == high:
            new[row] &= known[same].low != hashes[row].low
            same += 1
