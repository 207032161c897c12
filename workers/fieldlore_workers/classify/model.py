"""A small E5 encoder, trained further to tell an English question's field, with the embedder as a second opinion."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax
from tokenizers import Tokenizer

from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import encode
from fieldlore_workers.encoders.graph import HEADS, graph_of
from fieldlore_workers.encoders.on_onnx import OnOnnx
from fieldlore_workers.hub import Published

BASE = Published("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
SHIPPED = Path(__file__).with_name("adapter")
FIELDS = (  # in the order of the heads' rows
    "surgery",
    "aviation",
    "medicine",
    "law",
    "finance",
    "structural_engineering",
    "software_engineering",
    "stem_research",
    "education",
    "general",
    "art",
    "creative_writing",
)
TURN_TOKENS = 256
TUNED_SAY, FROZEN_SAY = 0.6, 0.35


def fetch_model() -> None:
    """Downloads the model and lays it out, unless it is cached."""
    BASE.file("tokenizer.json")
    graph_of(BASE, SHIPPED)


def turn_ids(text: str) -> list[int]:
    return list(_tokenizer().encode(f"query: {text}").ids)  # E5 was trained with this prefix


@cache
def _tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(BASE.file("tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(TURN_TOKENS)
    tokenizer.encode_special_tokens = True
    return tokenizer


class FieldModel:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._heads = embedder, load_file(SHIPPED / HEADS)
        self._encoder = OnOnnx(graph_of(BASE, SHIPPED), threads=1, batch_tokens=0)

    def chances(self, text: str) -> dict[str, float]:
        ((_, states),) = encode(self._encoder, [turn_ids(text)])
        tuned = self._heads["tuned.weight"] @ states.mean(axis=0) + self._heads["tuned.bias"]
        frozen = self._heads["frozen.weight"] @ self._embedder.embed([text])[0] + self._heads["frozen.bias"]
        scores = (TUNED_SAY * tuned + FROZEN_SAY * frozen).astype(np.float64)
        return dict(zip(FIELDS, softmax(scores).tolist(), strict=True))
