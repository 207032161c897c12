"""A partition's state as table entries, with a seal that shows whether they belong together.

A checkpoint is many changelog messages, and nothing fences a paused worker's late ones. The seal holds the
position and a digest of every entry, so a torn or overwritten checkpoint is noticed, and the log folded again.
"""

import json
from collections.abc import Mapping

from xxhash import xxh3_128_intdigest

SEAL = "seal"
LAYOUT = 1  # raise it when a fold saves its state differently: older checkpoints are then remade from the log


class Checkpoint:
    def __init__(self, stored: Mapping[str, bytes]) -> None:
        self.digests = {name: _digest(name, entry) for name, entry in stored.items() if name != SEAL and entry}
        self.total = LAYOUT + sum(self.digests.values())
        self.position, sealed_total = json.loads(stored.get(SEAL, b"[0, %d]" % LAYOUT))
        self.whole = sealed_total == self.total

    def cleared(self) -> dict[str, bytes]:
        """Changes that delete every entry."""
        return dict.fromkeys(self.digests, b"")

    def advance(self, changes: Mapping[str, bytes], position: int) -> dict[str, bytes]:
        """What to write, in order."""
        for name, entry in changes.items():
            self.total -= self.digests.pop(name, 0)
            if entry:
                self.digests[name] = _digest(name, entry)
                self.total += self.digests[name]
        self.position, self.whole = position, True
        return {**changes, SEAL: json.dumps([position, self.total]).encode()}


def _digest(name: str, entry: bytes) -> int:
    return xxh3_128_intdigest(name.encode() + b"\0" + entry)
