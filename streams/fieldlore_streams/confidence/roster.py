"""The standings of one partition, in an array with a slot for each agent and field."""

import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from fieldlore_streams.confidence.formulas import STANDING, Table, untried

PACK = 128  # slots to a saved entry


class Roster:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        packs = range(sum(name.startswith("keys/") for name in entries))
        self.keys: list[str] = [key for pack in packs for key in json.loads(entries[f"keys/{pack}"])]
        self.slot_of = {key: slot for slot, key in enumerate(self.keys)}
        self.standings = np.frombuffer(b"".join(entries[f"standings/{pack}"] for pack in packs), STANDING).copy()
        self.saved_keys = len(self.keys)
        self.touched = np.zeros(len(packs), np.bool_)

    def claim(self, keys: pa.Array) -> Table:
        """The slot of each `agent/field` key, which is about to change."""
        encoded = keys.dictionary_encode()
        slots = np.array([self._slot(key) for key in encoded.dictionary.to_pylist()], np.int64)
        if len(self.keys) > len(self.standings):
            more = len(self.keys) // PACK + 1
            self.standings = np.concatenate([self.standings, untried(more * PACK)], dtype=STANDING)
            self.touched = np.pad(self.touched, (0, more))
        self.touched[slots // PACK] = True
        return np.asarray(slots[encoded.indices.to_numpy()])

    def agents_in(self, field: str) -> list[str]:
        ending = f"/{field}"
        return [key.removesuffix(ending) for key in self.keys if key.endswith(ending)]

    def take_changes(self) -> dict[str, bytes]:
        changes = {f"standings/{n}": self.standings[_span(n)].tobytes() for n in np.flatnonzero(self.touched)}
        for pack in {slot // PACK for slot in range(self.saved_keys, len(self.keys))}:
            changes[f"keys/{pack}"] = json.dumps(self.keys[_span(pack)]).encode()
        self.touched[:], self.saved_keys = False, len(self.keys)
        return changes

    def _slot(self, key: str) -> int:
        slot = self.slot_of.setdefault(key, len(self.keys))
        if slot == len(self.keys):
            self.keys.append(key)
        return slot


def _span(pack: int | np.integer) -> slice:
    return slice(pack * PACK, (pack + 1) * PACK)
