"""The same search over plain documents, in a store that is gone afterwards."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from fieldlore_infra.vectors import Point
from fieldlore_infra.vectors.edge import EdgeVectors
from fieldlore_workers.embed import DIMENSIONS, Embedder
from fieldlore_workers.search.searcher import Searcher

_AT_ONCE = 2000


class Shelf:
    def __init__(self, documents: Sequence[Mapping[str, Any]]) -> None:
        for number, document in enumerate(documents, 1):
            if not (isinstance(document, Mapping) and "id" in document and isinstance(document.get("text"), str)):
                raise ValueError(f"Document {number} needs an `id`, and a `text` that is a string.")
        self._documents = documents

    def __enter__(self) -> Self:
        embedder = Embedder()
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="fieldlore-shelf-")))
            self._store = stack.enter_context(closing(EdgeVectors(folder, DIMENSIONS)))
            self._fill(embedder)
            self._searcher, self._opened = Searcher(embedder), stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def ids(self, text: str, limit: int = 10, facts: Sequence[str] = ()) -> list[Any]:
        """Best first, whether or not they bear on the text."""
        return [
            self._documents[int(match.id)]["id"] for match in self._searcher.search(self._store, text, facts, {}, limit)
        ]

    def _fill(self, embedder: Embedder) -> None:
        for start in range(0, len(self._documents), _AT_ONCE):
            texts = [document["text"] for document in self._documents[start : start + _AT_ONCE]]
            placed = enumerate(zip(texts, embedder.embed(texts), strict=True), start)
            self._store.upsert([Point(str(at), vector, {"statement": text}, text) for at, (text, vector) in placed])
