"""One search: shortlist, put in order, and judge what bears on the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fieldlore_infra.vectors import VectorStore, Where
from fieldlore_infra.vectors.words import words_sought
from fieldlore_workers.embed import Embedder


@dataclass(frozen=True)
class Match:
    id: str
    payload: dict[str, Any]
    cosine: float
    score: float
    relevant: bool


def text_of(payload: Mapping[str, Any]) -> str:
    return ": ".join(filter(None, [payload.get("topic"), payload["statement"]]))


class Searcher:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def search(self, store: VectorStore, question: str, facts: Sequence[str], where: Where, limit: int) -> list[Match]:
        whole = " ".join([question, *facts])
        vector = self._embedder.embed([whole])[0]
        found = store.shortlist(vector, words_sought({whole: 1}), where=where, limit=max(limit, 20))
        cosines = [float(each.vector @ vector) for each in found]
        matches = [
            Match(each.id, each.payload, cosine, cosine + each.bm25 / 60, cosine >= 0.4)
            for each, cosine in zip(found, cosines, strict=True)
        ]
        return sorted(matches, key=lambda match: -match.score)[:limit]
