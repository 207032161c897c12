"""Joins timed scraps of speech into whole sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from fieldlore_schemas.passages import Block
from fieldlore_workers.read.cut import pieces
from fieldlore_workers.read.writer import Piece

_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_FINISHED = re.compile(r"(?:(?<!\.\.)[.!?]|[。！？؟।])[\"'”’」)]*$")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)\s+(?=[A-Z])|(?<=[。！？])(?=\w)")
# Speech without punctuation has to end somewhere.
_LONGEST = 600
_PAUSE_SECONDS = 35


@dataclass(frozen=True, slots=True)
class Caption:
    second: float
    words: str
    speaker: str | None = None


def joined(captions: Iterable[Caption]) -> list[Caption]:
    """A sentence each, in the order in which they began. A speaker who is interrupted still finishes theirs."""
    sentences: list[Caption] = []
    latest: dict[str | None, tuple[int, float]] = {}
    for caption in captions:
        for words in _SENTENCE_END.split(caption.words):
            index, second = latest.get(caption.speaker, (-1, 0))
            is_recent = index >= max(0, len(sentences) - 2) and caption.second - second < _PAUSE_SECONDS
            if is_recent and _goes_on(sentences[index].words, words, interrupted=index < len(sentences) - 1):
                sentences[index] = replace(sentences[index], words=_spliced(sentences[index].words, words))
            else:
                index = len(sentences)
                sentences.append(replace(caption, words=words))
            latest[caption.speaker] = index, caption.second
    return sentences


def into_pieces(sentences: list[Caption]) -> list[Piece]:
    """Each speaker is named once a turn. A sentence is a block of its own, so that it has a time of its own."""
    before = [None, *(sentence.speaker for sentence in sentences)]
    return [piece for sentence, last in zip(sentences, before, strict=False) for piece in _pieces(sentence, last)]


def _pieces(sentence: Caption, last_speaker: str | None) -> Iterator[Piece]:
    minutes, seconds = divmod(int(sentence.second), 60)
    block = Block(0, 0, "turn", f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}", practitioner=sentence.speaker)
    label = f"{sentence.speaker}: " if sentence.speaker not in (None, last_speaker) else ""
    for start, end in pieces(sentence.words, 0, len(sentence.words)):
        yield Piece(sentence.words[start:end], block, "" if start else label, "\n")


def _goes_on(before: str, words: str, *, interrupted: bool) -> bool:
    return len(before) < _LONGEST and not _FINISHED.search(before) and not (interrupted and words[:1].isupper())


def _spliced(before: str, words: str) -> str:
    return before + ("" if _UNSPACED.match(before[-1]) and _UNSPACED.match(words) else " ") + words
