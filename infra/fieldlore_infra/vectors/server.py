"""Vectors in a collection of a Qdrant server."""

from collections.abc import Sequence
from typing import Any

from qdrant_client import QdrantClient, models

from fieldlore_infra.settings import Settings
from fieldlore_infra.vectors.store import (
    DENSE,
    INDEXED_KEYS,
    SPARSE,
    Candidate,
    Hit,
    Point,
    Vector,
    Where,
    as_candidate,
    as_hit,
    stored_id,
    stored_points,
    stored_vector,
)
from fieldlore_infra.vectors.words import Words

# Keeps a request well under the server's limit of 32 MB.
POINTS_PER_REQUEST = 256


def connect(settings: Settings) -> QdrantClient:
    key = settings.qdrant_api_key
    return QdrantClient(url=settings.qdrant_url, api_key=key.get_secret_value() if key else None, timeout=60)


class ServerVectors:
    def __init__(self, client: QdrantClient, collection: str, dimensions: int) -> None:
        self._client, self._collection, self._dimensions = client, collection, dimensions
        if not client.collection_exists(collection):
            dense = models.VectorParams(size=dimensions, distance=models.Distance.COSINE)
            client.create_collection(
                collection, dense, {SPARSE: models.SparseVectorParams(modifier=models.Modifier.IDF)}
            )
        for key in INDEXED_KEYS:
            client.create_payload_index(collection, key, models.PayloadSchemaType.KEYWORD)

    def upsert(self, points: Sequence[Point]) -> None:
        stored = [
            models.PointStruct(id=i, vector=_named(v, w), payload=p)
            for i, v, w, p in stored_points(points, self._dimensions)
        ]
        for start in range(0, len(stored), POINTS_PER_REQUEST):
            self._client.upsert(self._collection, stored[start : start + POINTS_PER_REQUEST], wait=True)

    def delete(self, ids: Sequence[str]) -> None:
        if ids:
            self._client.delete(self._collection, models.PointIdsList(points=[stored_id(i) for i in ids]), wait=True)

    def search(self, vector: Vector, *, where: Where, limit: int) -> list[Hit]:
        query = stored_vector(vector, self._dimensions)
        if limit < 1 or not all(where.values()):
            return []
        found = self._client.query_points(self._collection, query, query_filter=_filter(where), limit=limit)
        return [as_hit(point.score, point.payload) for point in found.points]

    def shortlist(self, vector: Vector, words: Words, *, where: Where, limit: int) -> list[Candidate]:
        dense = stored_vector(vector, self._dimensions)
        if limit < 1 or not all(where.values()):
            return []
        both = [
            models.Prefetch(query=dense, filter=_filter(where), limit=limit),
            models.Prefetch(query=_sparse(words), using=SPARSE, filter=_filter(where), limit=limit),
        ]
        joined = models.FusionQuery(fusion=models.Fusion.RRF)
        found = self._client.query_points(
            self._collection, joined, prefetch=both, limit=2 * limit, with_vectors=[DENSE]
        )
        return [as_candidate(point.vector, point.payload) for point in found.points]

    def count(self) -> int:
        return self._client.count(self._collection).count

    def flush(self) -> None:
        """Each write has already waited for the server's write-ahead log."""

    def close(self) -> None:
        self._client.close()

    def drop(self) -> None:
        self._client.delete_collection(self._collection)
        self.close()


def _named(vector: list[float], words: Words) -> dict[str, Any]:
    return {DENSE: vector} | ({SPARSE: _sparse(words)} if words else {})


def _sparse(words: Words) -> models.SparseVector:
    return models.SparseVector(indices=list(words), values=list(words.values()))


def _filter(where: Where) -> models.Filter:
    return models.Filter(
        must=[models.FieldCondition(key=key, match=models.MatchAny(any=list(values))) for key, values in where.items()]
    )
