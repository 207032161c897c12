"""The hash chain over each partition, and checkpoints of it.

A partition's head at a position is the SHA-256 of every earlier message's offset (eight bytes, big-endian) and
SHA-256, in order. It covers the sealed bytes, so destroying a key does not disturb it.
"""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np
from pydantic import BaseModel, Field

from fieldlore_infra.home import Home
from fieldlore_schemas.codec import Offsets
from fieldlore_schemas.topics import Place, Positions
from fieldlore_streams.views.history import History

LINK = np.dtype([("offset", ">i8"), ("digest", "V32")])
AT_ONCE = 1_000_000


class Head(BaseModel):
    topic: str = Field(max_length=100)
    partition: int = Field(ge=0, lt=2**31)
    position: int = Field(ge=0, lt=2**63)
    head: str = Field(pattern="^[0-9a-f]{64}$")


class Checkpoint(BaseModel):
    taken_at: datetime
    heads: list[Head] = Field(min_length=1)


class Chain:
    def __init__(self, wanted: Iterable[int]) -> None:
        """It notes its head at each of these positions."""
        self.hash, self.wanted, self.heads = hashlib.sha256(), sorted(set(wanted)), dict[int, str]()

    def extend(self, offsets: Offsets, digests: bytes) -> None:
        links = np.empty(len(offsets), LINK)
        links["offset"], links["digest"] = offsets, np.frombuffer(digests, "V32")
        while len(links) and self.wanted and self.wanted[0] <= links["offset"][-1] + 1:
            before = np.searchsorted(links["offset"], self.wanted[0])
            self.hash.update(links[:before].tobytes())
            self.heads[self.wanted.pop(0)], links = self.hash.hexdigest(), links[before:]
        self.hash.update(links.tobytes())


def checkpoint_of(history: History, positions: Positions) -> Checkpoint:
    """From the digests that were noted when each event was first read."""
    heads = [_head(history, place, position) for place, position in positions.items() if position]
    return Checkpoint(taken_at=datetime.now(UTC), heads=sorted(heads, key=lambda each: (each.topic, each.partition)))


def _head(history: History, place: Place, position: int) -> Head:
    chain, where = Chain([]), {"topic": place[0].name, "partition": place[1]}
    for start in range(0, position, AT_ONCE):
        for rows in history.table("digests", **where, start=start, end=min(position, start + AT_ONCE)).to_batches():
            chain.extend(rows["offset"].to_numpy(), b"".join(rows["digest"].to_pylist()))
    return Head.model_validate(where | {"position": position, "head": chain.hash.hexdigest()})


def keep_checkpoint(home: Home, history: History, positions: Positions) -> None:
    """Before the views are remade from Kafka, which would otherwise hide a change made there."""
    checkpoint = checkpoint_of(history, positions)
    draft = home.folder("checkpoints") / "draft"
    draft.write_text(checkpoint.model_dump_json())
    draft.replace(draft.with_name(f"{checkpoint.taken_at:%Y%m%dT%H%M%S%f}.json"))


def kept_checkpoints(home: Home) -> dict[str, Checkpoint]:
    files = sorted(home.folder("checkpoints").glob("*.json"))
    return {f"checkpoints/{file.name} in the home": Checkpoint.model_validate_json(file.read_bytes()) for file in files}
