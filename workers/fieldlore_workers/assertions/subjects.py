"""Matches a subject to a known one that means the same.

Whole phrases will not do: "read timeout" lies nearer to "write timeout" than many synonyms do to each other. So two
subjects must be the same but for one word, and the embeddings of those two words decide.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from fieldlore_schemas.claims import Assertion
from fieldlore_workers.assertions.words import stem, words

if TYPE_CHECKING:
    from fieldlore_workers.embed import Embedder

_ALIKE_WORDS = 0.7
_ALIKE_PHRASES = 0.85
_ALIKE_SPELLING = 0.6
_MOST_WORDS = 12
_MOST_CANDIDATES = 5
# Each word of a frame is embedded once. Only lists of names ("timeout of service X") have more words than this.
_WIDEST_FRAME = 512
_ORDINARY_WORD = re.compile(r"[a-z]{3,20}")


class Subjects:
    """The subjects of one field."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._known: dict[str, str] = {}  # every id met, to the id that stands for it
        self._frames: dict[str, dict[str, str]] = defaultdict(dict)  # "_ timeout" to {"read": its subject's id}
        self._vectors: dict[str, NDArray[np.float16]] = {}

    def learn(self, subject_id: str, subject: str) -> None:
        """Adds a known subject. Nothing is embedded until another subject comes within a word of it."""
        self._known[subject_id] = subject_id
        for frame, word in _frames(subject):
            if len(self._frames[frame]) < _WIDEST_FRAME:
                self._frames[frame].setdefault(word, subject_id)

    def align(self, assertion: Assertion) -> tuple[Assertion, bool]:
        """The assertion under the id of a known synonym, or else under its own, and whether its subject is new."""
        own = assertion.claim.subject_id
        known = self._known.get(own) or self._synonym(assertion)
        if known is None:
            self.learn(own, assertion.subject)
            return assertion, True
        self._known[own] = known
        return assertion.model_copy(update={"claim": assertion.claim.model_copy(update={"subject_id": known})}), False

    def _synonym(self, assertion: Assertion) -> str | None:
        if assertion.claim.sort == "calculation":
            return None
        said = words(assertion.subject)
        for frame, word in _frames(assertion.subject):
            for other in self._nearest(word, list(self._frames.get(frame, ()))):
                if self._alike(said, [other if each == word else each for each in said]):
                    return self._frames[frame][other]
        return None

    def _nearest(self, word: str, others: list[str]) -> list[str]:
        if not others:
            return []
        if unseen := [each for each in (word, *others) if each not in self._vectors]:
            self._vectors.update(zip(unseen, self._embedder.embed(unseen).astype(np.float16), strict=True))
        likeness = np.array([self._vectors[each] for each in others], np.float32) @ self._vectors[word]
        near = [others[index] for index in np.argsort(-likeness)[:_MOST_CANDIDATES] if likeness[index] >= _ALIKE_WORDS]
        return [other for other in near if not _told_apart(word, other)]

    def _alike(self, ours: list[str], theirs: list[str]) -> bool:
        first, second = self._embedder.embed([" ".join(ours), " ".join(theirs)])
        return bool(first @ second >= _ALIKE_PHRASES)


def _frames(subject: str) -> Iterator[tuple[str, str]]:
    """The subject with each ordinary word left out in turn. Numbers and capitalised names have no synonyms."""
    said = words(subject)
    if len(said) > _MOST_WORDS:
        return
    names = {name.casefold() for name in re.findall(r"(?<=\W)[A-Z]\w+|^\w+[A-Z]\w*|^[A-Z]\w+(?=['’]s)", subject)}
    stems = [stem(word) for word in said]
    for index, word in enumerate(said):
        if _ORDINARY_WORD.fullmatch(word) and word not in names:
            yield " ".join([*stems[:index], "_", *stems[index + 1 :]]), word


def _told_apart(a: str, b: str) -> bool:
    """Embeddings also put opposites and like spellings close: "upper" and "lower", "prednisone" and "prednisolone"."""
    ours, theirs = stem(a), stem(b)
    return SequenceMatcher(None, ours, theirs).ratio() >= _ALIKE_SPELLING or bool({ours, theirs} & _contrasted())


@cache
def _contrasted() -> frozenset[str]:
    lines = files(__package__).joinpath("contrasts.txt").read_text("utf-8").splitlines()
    return frozenset(stem(word) for line in lines if not line.startswith("#") for word in line.split())
