"""Vectors in Qdrant's embedded engine.

Edge holds the GIL while it builds an index, which for a large store would stop the whole process for many
seconds. So another process indexes a copy, which then catches up with the writes it missed and takes over.
"""

import logging
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import qdrant_edge as edge

from fieldlore_infra.disk import sync
from fieldlore_infra.vectors import edge_index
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

# A plain scan of this many points takes about 2 ms.
INDEX_AFTER = 20_000
CURRENT = "current"

log = logging.getLogger(__name__)


class EdgeVectors:
    """The folder holds a shard and a link to it, so that a crash leaves either the old shard or the new."""

    def __init__(self, folder: Path, dimensions: int, index_after: int = INDEX_AFTER) -> None:
        self._folder, self._dimensions, self._index_after = folder, dimensions, index_after
        self._lock = threading.Lock()
        self._indexing: tuple[subprocess.Popen[bytes], threading.Thread] | None = None
        self._missed: list[edge.UpdateOperation] | None = None
        self._closed = False
        if not (folder / CURRENT).exists():
            _create(folder, dimensions)
        self._shard = edge.EdgeShard.load(str((folder / CURRENT).resolve()))
        _remove_spares(folder)
        self._unindexed = self.count() - self.indexed()

    def upsert(self, points: Sequence[Point]) -> None:
        stored = [edge.Point(i, _named(v, w), p) for i, v, w, p in stored_points(points, self._dimensions)]
        self._write(edge.UpdateOperation.upsert_points(stored), len(stored))

    def delete(self, ids: Sequence[str]) -> None:
        self._write(edge.UpdateOperation.delete_points([stored_id(i) for i in ids]), len(ids))

    def search(self, vector: Vector, *, where: Where, limit: int) -> list[Hit]:
        query = edge.Query.Nearest(stored_vector(vector, self._dimensions))
        if limit < 1 or not all(where.values()):
            return []
        with self._lock:
            found = self._shard.search(edge.SearchRequest(query, limit, filter=_filter(where), with_payload=True))
        return [as_hit(point.score, point.payload) for point in found]

    def shortlist(self, vector: Vector, words: Words, *, where: Where, limit: int) -> list[Candidate]:
        dense = edge.Query.Nearest(stored_vector(vector, self._dimensions))
        sparse = edge.Query.Nearest(_sparse(words), using=SPARSE)
        if limit < 1 or not all(where.values()):
            return []
        with self._lock:
            requests = (edge.SearchRequest(query, limit, filter=_filter(where)) for query in (dense, sparse))
            ids = {point.id for request in requests for point in self._shard.search(request)}
            found = self._shard.retrieve(list(ids), with_payload=True, with_vector=[DENSE])
        return [as_candidate(point.vector, point.payload) for point in found]

    def count(self) -> int:
        with self._lock:
            return self._shard.count(edge.CountRequest(exact=True))

    def indexed(self) -> int:
        """How many points there were when the index was built; a search scans those written since."""
        note = self._folder / CURRENT / edge_index.INDEXED
        with self._lock:
            return int(note.read_text()) if note.exists() else 0

    def flush(self) -> None:
        with self._lock:
            self._shard.flush()
        if self._missed is None and self._unindexed >= self._index_after:
            self._start_indexing()

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if self._indexing:
            indexer, waiter = self._indexing
            indexer.kill()
            waiter.join()
        with self._lock:
            self._shard.flush()
            self._shard.close()

    def drop(self) -> None:
        self.close()
        (self._folder / CURRENT).unlink()
        shutil.rmtree(self._folder)

    def _write(self, operation: edge.UpdateOperation, points: int) -> None:
        with self._lock:
            self._shard.update(operation)
            self._unindexed += points
            if self._missed is not None:
                self._missed.append(operation)

    def _start_indexing(self) -> None:
        # Only the writing thread gets here, so the flushed files stay still while they are copied.
        copy = _new_shard_folder(self._folder)
        shutil.copytree(self._folder / CURRENT, copy, dirs_exist_ok=True)
        indexer = subprocess.Popen([sys.executable, "-P", edge_index.__file__, copy])
        self._missed, self._unindexed = [], 0
        waiter = threading.Thread(target=self._await_index, args=(indexer, copy), daemon=True)
        self._indexing = indexer, waiter
        waiter.start()

    def _await_index(self, indexer: subprocess.Popen[bytes], copy: Path) -> None:
        try:
            if indexer.wait() == 0:
                self._take_over(copy)
            elif not self._closed:
                log.warning("Indexing %s failed. Searches are still right, but slower.", self._folder)
        finally:
            _remove_spares(self._folder)
            with self._lock:
                self._missed = None

    def _take_over(self, copy: Path) -> None:
        indexed = edge.EdgeShard.load(str(copy))
        with self._lock:
            for operation in self._missed or ():
                indexed.update(operation)
            indexed.flush()
            _make_current(copy)
            previous, self._shard = self._shard, indexed
        previous.close()


def _create(folder: Path, dimensions: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    path = _new_shard_folder(folder)
    dense = edge.EdgeVectorParams(dimensions, edge.Distance.Cosine)
    sparse = edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf)
    shard = edge.EdgeShard.create(str(path), edge.EdgeConfig({DENSE: dense}, {SPARSE: sparse}))
    for key in INDEXED_KEYS:
        shard.update(edge.UpdateOperation.create_field_index(key, edge.PayloadSchemaType.Keyword))
    shard.flush()
    shard.close()
    _make_current(path)


def _new_shard_folder(folder: Path) -> Path:
    return Path(tempfile.mkdtemp(prefix="shard-", dir=folder))


def _make_current(shard: Path) -> None:
    link = shard.with_suffix(".link")
    link.symlink_to(shard.name)
    link.replace(shard.with_name(CURRENT))
    sync(shard.parent)


def _remove_spares(folder: Path) -> None:
    current = (folder / CURRENT).readlink().name
    for path in folder.glob("shard-*"):
        if path.name != current:
            shutil.rmtree(path, ignore_errors=True)


def _named(vector: list[float], words: Words) -> dict[str, Any]:
    return {DENSE: vector} | ({SPARSE: _sparse(words)} if words else {})


def _sparse(words: Words) -> edge.SparseVector:
    return edge.SparseVector(list(words), list(words.values()))


def _filter(where: Where) -> edge.Filter:
    return edge.Filter([edge.FieldCondition(key, match=edge.MatchAny(list(values))) for key, values in where.items()])
