"""Search by vector and by word, on embedded Qdrant or a Qdrant server."""

from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings
from fieldlore_infra.vectors.store import Candidate, Hit, Point, Vector, VectorStore, Where

__all__ = ["Candidate", "Hit", "Point", "Vector", "VectorStore", "Where", "open_vectors"]


def open_vectors(home: Home, settings: Settings, name: str, dimensions: int) -> VectorStore:
    """Open the store called `name`, making it if it is new. Only the engine in use is imported."""
    if settings.qdrant_url:
        from fieldlore_infra.vectors.server import ServerVectors, connect

        return ServerVectors(connect(settings), f"{settings.topic_prefix}-{name}", dimensions)
    from fieldlore_infra.vectors.edge import EdgeVectors

    return EdgeVectors(home.folder("vectors") / name, dimensions)
