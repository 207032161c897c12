"""Turns the encoder's scores for each token into spans of whole words."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fieldlore_workers.encoders import States
from fieldlore_workers.extract.heads import CLAUSES, TERMS

Span = tuple[int, int]

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
# An amount is one word with its unit and its bound, so that no clause ends inside it.
_HAN_AMOUNT = (
    "(?:百分之)?[一二两三四五六七八九十百千万]{1,12}个?(?:工作日|小时|周岁|[日天周月年人倍元次])?(?:以[上下内]|内)?"
)
_WORD = re.compile(rf"{_HAN_AMOUNT}|[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:[-'’./,:][^\W{_UNSPACED}]+)*|\S")
_EDGES = " ,;:.!?，。；：、！？"
_CHANGE_COST = 1.0  # in log-probability: one doubtful word does not break a clause in two, or make one by itself


class Clause(NamedTuple):
    role: str
    start: int
    end: int


def clauses_in(words: str, tokens: Sequence[Span], scores: States) -> list[Clause]:
    if not scores.argmax(axis=1).any():
        return []
    spans, scores = _by_word(words, tokens, scores)
    runs = groupby(zip(spans, _steadiest(scores), strict=True), lambda each: each[1])
    found = ((tag, [span for span, _ in run]) for tag, run in runs if tag)
    trimmed = (Clause(CLAUSES[tag], *_trimmed(words, run[0][0], run[-1][1])) for tag, run in found)
    return [clause for clause in trimmed if clause.start < clause.end]


def terms_in(words: str, tokens: Sequence[Span], scores: States) -> list[Span]:
    spans, scores = _by_word(words, tokens, scores, first_only=True)
    terms: list[Span] = []
    is_open = False
    for (start, end), tag in zip(spans, scores.argmax(axis=1), strict=True):
        if TERMS[tag] == "goes_on" and is_open:
            terms[-1] = terms[-1][0], end
        elif TERMS[tag] != "none":
            terms.append((start, end))
        is_open = TERMS[tag] != "none"
    return [span for term in terms if any(map(str.isalpha, words[slice(*(span := _trimmed(words, *term)))]))]


def _by_word(words: str, tokens: Sequence[Span], scores: States, first_only: bool = False) -> tuple[list[Span], States]:
    """A word takes the mean of its tokens. Characters that share a token stay together."""
    ends = [end for _, end in tokens]
    spans: list[Span] = []
    rows: list[States] = []
    before = -1
    for word in _WORD.finditer(words, 0, ends[-1] if ends else 0):
        first, last = bisect_right(ends, word.start()), bisect_right(ends, word.end() - 1)
        if last == before:
            spans[-1] = spans[-1][0], word.end()
        else:
            spans.append(word.span())
            rows.append(scores[first] if first_only or first == last else scores[first : last + 1].mean(axis=0))
        before = last
    return spans, np.array(rows, np.float32).reshape(len(rows), scores.shape[1])


def _steadiest(scores: States) -> list[int]:
    """The best tag for each word, when every change of tag has a cost (Viterbi's algorithm)."""
    if not scores.argmax(axis=1).any():
        return [0] * len(scores)
    totals = scores.copy()
    for at in range(1, len(totals)):
        totals[at] += np.maximum(totals[at - 1], totals[at - 1].max() - _CHANGE_COST)
    tags = [int(totals[-1].argmax())]
    for row in totals[-2::-1]:
        tags.append(tags[-1] if row[tags[-1]] >= row.max() - _CHANGE_COST else int(row.argmax()))
    return tags[::-1]


def _trimmed(words: str, start: int, end: int) -> Span:
    text = words[start:end]
    return end - len(text.lstrip(_EDGES)), start + len(text.rstrip(_EDGES))
