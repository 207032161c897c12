"""Whether a text bears on a question. Its rivals play no part, so a small library is judged like a large one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fieldlore_workers.embed import is_unspaced
from fieldlore_workers.search.overlap import stems, tokens
from fieldlore_workers.search.question import Question, subject_of

_RELEVANT = 0.5  # a cosine that is enough with no word in common
_ALL_WORDS = 0.3  # what having every word of the question adds to the cosine
_FEWEST_WORDS = 2  # so that one word in common is never "every word"
_UNRELATED = 0.2  # below this cosine to the question, no scenario makes a text relevant
_MOST_CHARACTERS = 0.35  # of a Chinese question

Flags = NDArray[np.bool_]


def relevant(
    question: Question, texts: Sequence[str], words: Sequence[set[int]], cosines: NDArray[np.float32]
) -> Flags:
    """`cosines` has a row for what is asked and a row for the whole. "What now?" is judged by its scenario."""
    direct = _bears(question.asked, texts, words, cosines[0])
    if not question.scenario:
        return direct
    vague = len(stems(subject_of(question.asked))) < _FEWEST_WORDS
    possible = np.asarray(vague | (cosines[0] >= _UNRELATED))
    return np.asarray(direct | (possible & _bears(question.whole, texts, words, cosines[1])))


def _bears(asked: str, texts: Sequence[str], words: Sequence[set[int]], cosines: NDArray[np.float32]) -> Flags:
    if is_unspaced(asked):  # its vector is only a hash of its characters, which are better counted
        runs = [tokens(run) for run in subject_of(asked).split()]
        return np.array([_share_of_characters(runs, tokens(text)) >= _MOST_CHARACTERS for text in texts])
    sought = stems(asked)
    shares = np.array([len(sought & each) for each in words]) / max(_FEWEST_WORDS, len(sought))
    return np.asarray(cosines + _ALL_WORDS * shares >= _RELEVANT)


def _share_of_characters(runs: list[list[str]], text: list[str]) -> float:
    """A character counts only beside the same neighbour, and a word in Latin letters by itself."""
    pairs = {pair for run in runs for pair in pairwise(run)}
    shared = {token for pair in pairs.intersection(pairwise(text)) for token in pair}
    latin = {token for run in runs for token in run if token.isascii()}
    return len(shared | latin.intersection(text)) / max(1, len(latin.union(*pairs)))
