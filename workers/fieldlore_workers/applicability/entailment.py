"""What two small models make of a pair of English texts: how near they are, and whether one follows from the other."""

from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fieldlore_workers.compare.model import BASE, classifier, pair_ids
from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import encode
from fieldlore_workers.encoders.graph import graph_of
from fieldlore_workers.encoders.on_onnx import OnOnnx

_REMEMBERED = 4096
_LONGEST = 1000  # characters, which is about what either model reads


class Chances(NamedTuple):
    contradicts: float
    follows: float
    neither: float


def fetch_model() -> None:
    """Downloads the entailment model and lays it out, unless that is cached."""
    BASE.file("tokenizer.json")
    graph_of(BASE)


class Meanings:
    """Remembers its latest results, since the same tests and facts meet again and again."""

    def __init__(self, embedder: Embedder, threads: int = 1) -> None:
        self._threads, self._loading = threads, Lock()
        self._model: tuple[OnOnnx, list[NDArray[np.float32]]] | None = None
        self._vector = lru_cache(_REMEMBERED)(lambda text: embedder.embed([text])[0])
        self._chances = lru_cache(_REMEMBERED)(self._ask)

    def cosine(self, one: str, other: str) -> float:
        return float(self._vector(one[:_LONGEST]) @ self._vector(other[:_LONGEST]))

    def chances(self, premise: str, hypothesis: str) -> Chances:
        return self._chances(_sentence(premise), _sentence(hypothesis))

    def _ask(self, premise: str, hypothesis: str) -> Chances:
        encoder, (pooling, pooling_bias, deciding, deciding_bias) = self._loaded()
        ((_, states),) = encode(encoder, [pair_ids(premise, hypothesis)])
        return Chances(*softmax(deciding @ np.tanh(pooling @ states[0] + pooling_bias) + deciding_bias).tolist())

    def _loaded(self) -> tuple[OnOnnx, list[NDArray[np.float32]]]:
        with self._loading:
            if not self._model:
                head = [*classifier("dense"), *classifier("out_proj")]
                self._model = OnOnnx(graph_of(BASE), self._threads, batch_tokens=0), head
            return self._model


def _sentence(text: str) -> str:
    text = text[:_LONGEST].strip(" .,;")
    return f"{text[:1].upper()}{text[1:]}."
