"""What the classifier sees of a turn: its meaning, by two encoders, and its spelling."""

import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import encode
from fieldlore_workers.encoders.graph import graph_of
from fieldlore_workers.encoders.on_onnx import OnOnnx
from fieldlore_workers.hub import Published

Floats = NDArray[np.float32]

BASE = Published("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
SHIPPED = Path(__file__).with_name("adapter")  # its LoRA is empty: a trained one told fields no better
BUCKETS = 2**16
_TURN_TOKENS, _TURN_CHARACTERS = 256, 2000
_SAY = np.sqrt([[0.65], [0.35]], dtype=np.float32)  # E5's and the embedder's
_NARROWNESS = 3


def fetch_model() -> None:
    """Downloads the model and lays it out, unless it is cached."""
    BASE.file("tokenizer.json")
    graph_of(BASE, SHIPPED)


class Encoders:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._e5 = embedder, OnOnnx(graph_of(BASE, SHIPPED), threads=1, batch_tokens=0)
        self._tokenizer = BASE.tokenizer(_TURN_TOKENS)

    def vectors(self, text: str) -> Floats:
        """A row from each encoder."""
        text = text[:_TURN_CHARACTERS]
        ((_, states),) = encode(self._e5, [self._tokenizer.encode(f"query: {text}").ids])  # E5 expects the prefix
        return np.stack([unit(states.mean(axis=0)), self._embedder.embed([text])[0]])


def meaning(vectors: Floats, centre: Floats) -> Floats:
    """One unit vector from both. They are centred first, since E5's all point nearly one way."""
    return (_SAY * unit(vectors - centre)).ravel()


def nearness(meanings: Floats, topics: Floats) -> Floats:
    """1 at a topic, and falling fast away from it."""
    return np.asarray(np.exp(_NARROWNESS * (meanings @ topics.T - 1)))


def spelling(text: str) -> NDArray[np.int64]:
    """Runs of three to five letters, hashed. They tell rare terms that the encoders blur."""
    words = (f" {word} " for word in text[:_TURN_CHARACTERS].lower().split())
    runs = (word[at : at + size] for word in words for size in (3, 4, 5) for at in range(len(word) - size + 1))
    return np.unique(np.fromiter((zlib.crc32(run.encode()) % BUCKETS for run in runs), np.int64))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
