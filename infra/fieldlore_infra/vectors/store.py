"""What every vector store promises, and how a point is laid out in Qdrant."""

import hashlib
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from fieldlore_infra.vectors.words import Words, words_of

Vector = Sequence[float] | NDArray[np.floating[Any]]
Where = Mapping[str, Sequence[str]]

INDEXED_KEYS = ("status", "use", "field", "kind", "audience")
ID_KEY = "_id"
DENSE, SPARSE = "", "words"


@dataclass(frozen=True)
class Point:
    id: str
    vector: Vector
    payload: dict[str, Any]
    text: str = ""


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    payload: dict[str, Any]


@dataclass(frozen=True)
class Candidate:
    id: str
    vector: NDArray[np.float32]  # of length one
    payload: dict[str, Any]


class VectorStore(Protocol):
    """One thread writes; any may search meanwhile."""

    def upsert(self, points: Sequence[Point]) -> None: ...

    def delete(self, ids: Sequence[str]) -> None: ...

    def search(self, vector: Vector, *, where: Where, limit: int) -> list[Hit]:
        """The nearest by cosine, best first, among points whose payload has one of the values for each key."""

    def shortlist(self, vector: Vector, words: Words, *, where: Where, limit: int) -> list[Candidate]:
        """The `limit` nearest by cosine, together with the `limit` best by BM25, each once and in no order."""

    def count(self) -> int: ...

    def flush(self) -> None:
        """Make every write so far survive a crash."""

    def close(self) -> None: ...

    def drop(self) -> None:
        """Close the store and delete its data."""


def stored_id(point_id: str) -> str:
    """Qdrant takes only integers and UUIDs, so the caller's id travels in the payload."""
    return str(uuid.UUID(bytes=hashlib.blake2b(point_id.encode(), digest_size=16).digest()))


def stored_points(points: Sequence[Point], dimensions: int) -> list[tuple[str, list[float], Words, dict[str, Any]]]:
    """The last point given for each id, all checked before any is written."""
    latest = {point.id: point for point in points}.values()
    return [
        (stored_id(p.id), stored_vector(p.vector, dimensions), words_of(p.text), p.payload | {ID_KEY: p.id})
        for p in latest
    ]


def stored_vector(vector: Vector, dimensions: int) -> list[float]:
    array = np.asarray(vector, dtype=np.float32)
    if array.shape != (dimensions,) or not np.isfinite(array).all():
        raise ValueError(f"A vector here is {dimensions} finite numbers. Embed with the model that made the store.")
    values: list[float] = array.tolist()
    return values


def as_candidate(vectors: Any, stored_payload: Mapping[str, Any] | None) -> Candidate:
    """Qdrant gives the dense vector bare or under its name, depending on the engine."""
    dense, payload = vectors[DENSE] if isinstance(vectors, dict) else vectors, dict(stored_payload or {})
    return Candidate(payload.pop(ID_KEY), np.array(dense, np.float32), payload)


def as_hit(score: float, stored_payload: Mapping[str, Any] | None) -> Hit:
    payload = dict(stored_payload or {})
    return Hit(payload.pop(ID_KEY), score, payload)
