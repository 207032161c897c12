"""The trained encoder: it labels sentences and marks spans in them. It points, and never writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit, softmax

from fieldlore_workers.encoders import Encoder, States, encode
from fieldlore_workers.encoders.graph import HEADS, graph_of, name_of
from fieldlore_workers.encoders.on_onnx import OnOnnx
from fieldlore_workers.extract.heads import ELEMENTS, FLAGS, KINDS
from fieldlore_workers.extract.marks import Clause, clauses_in, terms_in
from fieldlore_workers.extract.tokens import BASE, VOCABULARY, Tokens, tokens_of

SMALL_TALK = 0.05  # a `bearing` below this is plainly not about work
SHIPPED = Path(__file__).with_name("adapter")


@dataclass(frozen=True, slots=True)
class Labels:
    kinds: dict[str, float]  # probabilities that add up to one
    flags: dict[str, float]
    clauses: list[Clause]
    terms: list[tuple[int, int]]

    def has(self, flag: str) -> bool:
        return self.flags[flag] >= 0.5

    @property
    def likeliest(self) -> str:
        """Its kind, if it is of any."""
        return max(KINDS[1:], key=self.kinds.__getitem__)

    @property
    def bearing(self) -> float:
        """How likely it is to bear on work at all: as advice, or as any element of a case."""
        return max(1 - self.kinds["none"], *(self.flags[each] for each in ELEMENTS))


BLANK = Labels(dict.fromkeys(KINDS, 0.0) | {"none": 1.0}, dict.fromkeys(FLAGS, 0.0), [], [])


def fetch_model() -> None:
    """Downloads the encoder and lays it out, unless that is cached."""
    BASE.file(VOCABULARY)
    graph_of(BASE, SHIPPED)


class Labeller:
    def __init__(self, threads: int = 1, torch_device: str | None = None, adapter: Path = SHIPPED) -> None:
        self.name = name_of(BASE, adapter)
        self._heads = load_file(adapter / HEADS)
        self._encoder: Encoder
        if torch_device:
            from fieldlore_workers.encoders.on_torch import OnTorch

            self._encoder = OnTorch(BASE, adapter, torch_device)
        else:  # one sentence at a time, so that editing a record cannot change what its other sentences give
            self._encoder = OnOnnx(graph_of(BASE, adapter), threads, batch_tokens=0)

    def label(self, sentences: Sequence[tuple[str, str]]) -> list[Labels]:
        """Takes each sentence's words with those that it stands under."""
        distinct = list(dict.fromkeys(sentences))
        tokens = [tokens_of(*each) for each in distinct]
        found = {
            distinct[at]: self._read(distinct[at][0], tokens[at], states)
            for at, states in encode(self._encoder, [each.ids for each in tokens])
        }
        return [found[each] for each in sentences]

    def _read(self, words: str, tokens: Tokens, states: States) -> Labels:
        own = states[tokens.first :]
        pooled = np.concatenate([own.mean(axis=0), own.max(axis=0)])
        return Labels(
            dict(zip(KINDS, softmax(self._head("kind", pooled)).tolist(), strict=True)),
            dict(zip(FLAGS, expit(self._head("flags", pooled)).tolist(), strict=True)),
            clauses_in(words, tokens.spans, self._head("clause", own[:-1])),
            terms_in(words, tokens.spans, self._head("term", own[:-1])),
        )

    def _head(self, name: str, states: States) -> States:
        return np.asarray(states @ self._heads[f"{name}.weight"].T + self._heads[f"{name}.bias"])
