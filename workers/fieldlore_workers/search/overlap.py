"""How much of one text's wording another has."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fieldlore_infra.vectors.words import words_of

_TOKEN = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W\u3040-\u30ff\u4e00-\u9fff]+")


def stems(text: str) -> set[int]:
    return set(words_of(text))


def tokens(text: str) -> list[str]:
    """Words, or characters where words are not marked."""
    return _TOKEN.findall(text.lower())


def telling(sought: set[int], rivals: Sequence[set[int]]) -> NDArray[np.float64]:
    """For each rival, the sought words that it has, each counting for more the fewer of the others have it."""
    shared = [sought & rival for rival in rivals]
    weights = {word: _rarity(sum(word in each for each in shared), len(rivals)) for word in set().union(*shared)}
    return np.array([math.fsum(weights[word] for word in each) for each in shared])


def phrasing(asked: str, texts: Sequence[str]) -> NDArray[np.float64]:
    """For each text, the share of the question's adjacent words that are adjacent there too."""
    pairs = set(pairwise(tokens(asked)))
    return np.array([len(pairs.intersection(pairwise(tokens(text)))) / max(1, len(pairs)) for text in texts])


def _rarity(having: int, among: int) -> float:
    return math.log(1 + (among - having + 0.5) / (having + 0.5))
