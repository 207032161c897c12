"""Sentence vectors from MiniLM: in 8 bits on the CPU, or on a GPU."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fieldlore_workers.encoders import Encoder, encode
from fieldlore_workers.encoders.on_onnx import OnOnnx
from fieldlore_workers.hub import Published

ORIGINAL = Published("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
_ROUNDED = Published("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
_GRAPH = "onnx/model_quantized.onnx"
_VOCABULARY = "tokenizer.json"
_TEXT_TOKENS = 256  # the length that the model is published for; the rest of a text is ignored
_BATCH_TOKENS = 1024

_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+")

DIMENSIONS = 384


def is_unspaced(text: str) -> bool:
    """Whether it is mostly Chinese or Japanese, for which the model has next to no words."""
    return 2 * sum(map(len, _UNSPACED.findall(text))) > len(re.findall("[A-Za-z]", text))


def fetch_model() -> None:
    """Downloads the model, unless it is cached."""
    _ROUNDED.file(_VOCABULARY)
    _ROUNDED.file(_GRAPH)


class Embedder:
    def __init__(self, threads: int = 1, torch_device: str | None = None) -> None:
        self._encoder: Encoder
        if torch_device:
            from fieldlore_workers.encoders.on_torch import OnTorch

            self.name, self._encoder = str(ORIGINAL), OnTorch(ORIGINAL, device=torch_device)
        else:
            self.name, self._encoder = f"{_ROUNDED}/int8", OnOnnx(_ROUNDED.file(_GRAPH), threads, _BATCH_TOKENS)
        self._tokenizer = _ROUNDED.tokenizer(_TEXT_TOKENS)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector a text, in order."""
        vectors = np.empty((len(texts), DIMENSIONS), np.float32)
        read = [index for index, text in enumerate(texts) if not is_unspaced(text)]
        for at, states in encode(self._encoder, [self._tokenizer.encode(texts[index]).ids for index in read]):
            vectors[read[at]] = states.sum(axis=0)
        for index in set(range(len(texts))).difference(read):
            vectors[index] = _by_characters(texts[index])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _by_characters(text: str) -> NDArray[np.float32]:
    """Its characters and their pairs, hashed: texts are then as near as the words that they share."""
    runs, vector = _UNSPACED.findall(text), np.full(DIMENSIONS, 1e-6, np.float32)
    pieces = {run[at : at + size] for run in runs for size in (1, 2) for at in range(len(run))}
    for piece in pieces | set(re.findall("[a-z0-9]+", text.lower())):
        hashed = zlib.crc32(piece.encode())
        vector[hashed % DIMENSIONS] += 1 if hashed >> 31 else -1
    return vector
