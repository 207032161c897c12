"""Groups sentences that cannot be understood apart."""

import re
from collections.abc import Iterator

from fieldlore_workers.extract.sentences import Sentence

_LONGEST = 4
_QUALIFIES = re.compile(
    r"\W*(?:unless|except|(?:the )?(?:only |one )?exception|only (?:if|when)|但|除非)", re.IGNORECASE
)
_POINTS_BACK = re.compile(r"(?:This|That|These|Those|They|Otherwise|Instead|If (?:so|not))\b|否则")
_REFERS_BACK = re.compile(
    r"\W*(?:(?:this|that|these|those|they|their|such|he|she|then|otherwise|instead|however|but|so|and|or|again)\b"
    r"|it\b(?!(?:['’]s| is| can be) (?:\w+ ){1,3}(?:to|that)\b)|if (?:so|not|it|they|this|that)\b"
    r"|(?:in|at) (?:this|that|these|those|such)\b|(?:[\w'’]+ ){1,3}(?:it|them|this|these|those)\b(?<!if it)"
    r"|否则|因此|这|该|其(?!他)|此)"
    r"|.*\b(?:do(?:ing)? (?:so|this|that)|instead(?! of))\b",
    re.IGNORECASE,
)


def qualifies(sentence: Sentence) -> bool:
    """Whether the sentence is an exception to the one before."""
    return bool(_QUALIFIES.match(sentence.words))


def points_back(sentence: Sentence) -> bool:
    """Whether the sentence needs an earlier one even when it opens a block."""
    return bool(_POINTS_BACK.match(sentence.words))


def refers_back(sentence: Sentence) -> bool:
    return bool(_REFERS_BACK.match(sentence.words))


def thoughts(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    thought: list[Sentence] = []
    for sentence in sentences:
        if thought and not qualifies(sentence):
            if not refers_back(sentence):
                yield thought
                thought = []
            elif len(thought) >= _LONGEST:
                yield thought
                thought = thought[-1:]
        thought.append(sentence)
    if thought:
        yield thought
