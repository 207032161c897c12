"""A linear model of a turn's meaning, its nearness to each field's topics, and its spelling."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from safetensors.numpy import load_file
from scipy.special import softmax

from fieldlore_workers.classify.features import SHIPPED, Floats, meaning, nearness, spelling, unit
from fieldlore_workers.encoders.graph import HEADS

FIELDS = (  # in the order of the weights' columns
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
SHARPNESS = 8  # turns scores into probabilities; chosen by cross-validation
LAW_LEAN = 0.08  # legal questions take their words from every other field, and so are the most often missed


@dataclass(frozen=True)
class FieldModel:
    centre: Floats
    topics: Floats
    rarity: Floats
    by_meaning: Floats
    by_topic: Floats
    by_spelling: Floats

    @classmethod
    def shipped(cls) -> Self:
        return cls(**{name: each.astype(np.float32) for name, each in load_file(SHIPPED / HEADS).items()})

    def chances(self, text: str, vectors: Floats) -> dict[str, float]:
        meant, runs = meaning(vectors, self.centre), spelling(text)
        scores = meant @ self.by_meaning + nearness(meant, self.topics) @ self.by_topic
        scores += unit(self.rarity[runs]) @ self.by_spelling[runs]
        scores[FIELDS.index("law")] += LAW_LEAN
        return dict(zip(FIELDS, softmax(SHARPNESS * scores.astype(np.float64)).tolist(), strict=True))
