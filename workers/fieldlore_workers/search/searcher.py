"""One search: shortlist, put in order, and judge what bears on the question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldlore_infra.vectors import Candidate, Vector, VectorStore, Where
from fieldlore_infra.vectors.words import words_sought
from fieldlore_workers.embed import Embedder
from fieldlore_workers.search import bans
from fieldlore_workers.search.overlap import phrasing, stems, telling
from fieldlore_workers.search.question import Question, parsed, sentences, subject_of
from fieldlore_workers.search.relevance import relevant

_SHORTLIST = 24  # by meaning, and as many by words
_SCENARIO_SOUGHT = 0.4

# Log-odds of being the right text, fitted on the rules that tests/benchmarks/search.py does not hold out.
_ASKED_COSINE, _WHOLE_COSINE, _SENTENCE_COSINE = 5.5, 5.0, 4.5
_ASKED_WORDS, _SCENARIO_WORDS, _PHRASING = 3.5, 0.4, 3.8
_BAN, _BEARS = 6.0, 1.5  # set by hand

_CLOSE, _MOST_CLOSE = 2.5, 4
_CHARACTERS_REREAD, _SENTENCES_REREAD = 500, 8  # of each text, which bounds the time


@dataclass(frozen=True)
class Match:
    id: str
    payload: dict[str, Any]
    cosine: float  # to the question without its scenario
    score: float  # comparable only within one search
    relevant: bool


def text_of(payload: Mapping[str, Any]) -> str:
    return ": ".join(filter(None, [payload.get("topic"), payload["statement"]]))


class Searcher:
    """Keeps nothing between searches, so threads may share it."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def search(self, store: VectorStore, question: str, facts: Sequence[str], where: Where, limit: int) -> list[Match]:
        """Best first, relevant or not."""
        put = parsed(question, facts)
        if limit < 1 or not put.asked:
            return []
        vectors = np.vstack([self._embedder.embed([text]) for text in dict.fromkeys([put.asked, put.whole])])[[0, -1]]
        found = _shortlist(store, put, vectors.sum(axis=0), where, max(limit, _SHORTLIST))
        return self._ranked(put, vectors, found)[:limit] if found else []

    def _ranked(self, question: Question, vectors: NDArray[np.float32], found: list[Candidate]) -> list[Match]:
        texts = [text_of(each.payload) for each in found]
        words, cosines = [stems(text) for text in texts], vectors @ np.array([each.vector for each in found]).T
        scores = _by_wording(question, texts, words) + _ASKED_COSINE * cosines[0] + _WHOLE_COSINE * cosines[1]
        scores += _BEARS * (bears := relevant(question, texts, words, cosines))
        if bans.asks_for_bans(question.asked):
            sought = stems(question.asked)
            scores += _BAN * bears * np.array([bans.strength(each.payload, sought) for each in found])
        if question.scenario and len(close := _close_to_the_best(scores)) > 1:
            nearest = self._nearest_sentences(question.scenario, [texts[at] for at in close])
            scores[close] += _SENTENCE_COSINE * (nearest - nearest.min())
        return [
            Match(found[at].id, found[at].payload, float(cosines[0, at]), float(scores[at]), bool(bears[at]))
            for at in np.argsort(-scores, kind="stable")
        ]

    def _nearest_sentences(self, scenario: str, texts: list[str]) -> NDArray[np.float32]:
        """One fact often meets one item of a list, which the vectors of the whole texts blur."""
        parts = [
            sentences(text.strip()[:_CHARACTERS_REREAD])[:_SENTENCES_REREAD] or [""] for text in [scenario, *texts]
        ]
        distinct = list(dict.fromkeys(sentence for part in parts for sentence in part))
        vectors = dict(zip(distinct, self._embedder.embed(distinct), strict=True))
        facts, *rivals = (np.array([vectors[sentence] for sentence in part]) for part in parts)
        return np.array([(rival @ facts.T).max() for rival in rivals])


def _shortlist(store: VectorStore, question: Question, vector: Vector, where: Where, limit: int) -> list[Candidate]:
    """In order of id, so that ties fall the same way in every store."""
    sought = words_sought({subject_of(question.scenario): _SCENARIO_SOUGHT, subject_of(question.asked): 1})
    found = store.shortlist(vector, sought, where=where, limit=limit)
    if bans.asks_for_bans(question.asked):
        kinds = [kind for kind in bans.KINDS if kind in where.get("kind", bans.KINDS)]
        found += store.shortlist(vector, sought, where={**where, "kind": kinds}, limit=limit)
    return sorted({each.id: each for each in found}.values(), key=lambda each: each.id)


def _by_wording(question: Question, texts: list[str], words: list[set[int]]) -> NDArray[np.float64]:
    asked = stems(subject_of(bans.without_asking(question.asked)))
    of_asked, of_scenario = telling(asked, words), telling(stems(subject_of(question.scenario)) - asked, words)
    # A word that every rival has tells next to nothing, and scaling must not make much of it.
    share = of_asked / max(1, of_asked.max())
    return np.asarray(
        _ASKED_WORDS * share + _SCENARIO_WORDS * of_scenario + _PHRASING * phrasing(question.asked, texts)
    )


def _close_to_the_best(scores: NDArray[np.float64]) -> list[int]:
    return [
        at for at in np.argsort(-scores, kind="stable")[:_MOST_CLOSE].tolist() if scores[at] >= scores.max() - _CLOSE
    ]
