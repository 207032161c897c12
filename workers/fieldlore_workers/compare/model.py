"""A small entailment model, trained further to tell the five relations of two English statements."""

from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.special import softmax
from tokenizers import Tokenizer

from fieldlore_schemas.comparison import Relation
from fieldlore_workers.encoders import encode
from fieldlore_workers.encoders.graph import HEADS, graph_of, name_of
from fieldlore_workers.encoders.on_onnx import OnOnnx
from fieldlore_workers.hub import Published

BASE = Published("cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d")
SHIPPED = Path(__file__).with_name("adapter")
RELATIONS: tuple[Relation, ...] = get_args(Relation)
PAIR_TOKENS = 256
LOUDNESS = 12  # of the contrasts, so that their few weights learn as fast as the encoder's many
_PLAINLY_UNRELATED = 0.9  # then the other order is not worth its time


def fetch_model() -> None:
    BASE.file("tokenizer.json")
    graph_of(BASE, SHIPPED)


def classifier(layer: str) -> list[NDArray[np.float32]]:
    """The weight and bias of a layer of the published model's own head."""
    with safe_open(BASE.file("model.safetensors"), "np") as weights:
        return [weights.get_tensor(f"classifier.{layer}.{part}") for part in ("weight", "bias")]


def pair_ids(one: str, other: str) -> list[int]:
    one, other = (each.capitalize() if each.isupper() else each for each in (one, other))
    return list(_tokenizer().encode(one, other).ids)


@cache
def _tokenizer() -> Tokenizer:
    return BASE.tokenizer(PAIR_TOKENS)


class PairModel:
    def __init__(self, threads: int = 1) -> None:
        self.name, self.calls, self.tokens = name_of(BASE, SHIPPED), 0, 0
        self._threads, self._head = threads, load_file(SHIPPED / HEADS)

    @cached_property
    def _encoder(self) -> OnOnnx:
        """Loaded when first needed, since many assets have no near neighbour."""
        return OnOnnx(graph_of(BASE, SHIPPED), self._threads, batch_tokens=0)

    @cached_property
    def _pooler(self) -> list[NDArray[np.float32]]:
        return classifier("dense")

    def chances(self, one: str, other: str, contrasts: NDArray[np.float32]) -> dict[Relation, float]:
        """The same for either order."""
        first, second = sorted((one, other))
        found = self._ask(first, second, contrasts)
        if found[RELATIONS.index("unrelated")] < _PLAINLY_UNRELATED:
            found = (found + self._ask(second, first, contrasts)) / 2
        return dict(zip(RELATIONS, found.tolist(), strict=True))

    def _ask(self, one: str, other: str, contrasts: NDArray[np.float32]) -> NDArray[np.float32]:
        ids, (weight, bias) = pair_ids(one, other), self._pooler
        self.calls, self.tokens = self.calls + 1, self.tokens + len(ids)
        ((_, states),) = encode(self._encoder, [ids])
        pooled = np.concatenate([np.tanh(weight @ states[0] + bias), LOUDNESS * contrasts])
        return np.asarray(softmax(self._head["weight"] @ pooled + self._head["bias"]))
