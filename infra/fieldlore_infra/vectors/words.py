"""A text's words as a sparse BM25 vector. The store multiplies in how rare each word is."""

import re
from collections.abc import Mapping
from functools import cache

from qdrant_edge import Bm25, Bm25Config

Words = dict[int, float]  # a weight for each hashed stem

_USUAL_LENGTH = 30  # of an asset, in words that are not stop words
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+")


def words_of(text: str) -> Words:
    sparse = _bm25().embed_document(_spaced(text))
    return dict(zip(sparse.indices, sparse.values, strict=True))


def words_sought(weights: Mapping[str, float]) -> Words:
    """Each word of these texts, with the weight of the weightiest text that has it."""
    lightest_first = sorted(weights, key=weights.__getitem__)
    return {word: weights[text] for text in lightest_first for word in _bm25().embed_query(_spaced(text)).indices}


def _spaced(text: str) -> str:
    """Chinese and Japanese mark no words, so each pair of characters stands for one."""
    return _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", text)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(max(1, len(run) - 1))]


@cache
def _bm25() -> Bm25:
    return Bm25(Bm25Config(avg_len=_USUAL_LENGTH, ascii_folding=False))
