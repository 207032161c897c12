"""A sentence as the encoder reads it: after a few words of the heading or lead-in that it stands under."""

from dataclasses import dataclass
from functools import cache, lru_cache

from sentencepiece import SentencePieceProcessor

from fieldlore_workers.hub import Published

BASE = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
VOCABULARY = "sentencepiece.bpe.model"
_OPEN, _CLOSE, _UNKNOWN = 0, 2, 3
_CONTEXT_TOKENS = 12
_SENTENCE_TOKENS = 490  # the encoder has 512 places


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: list[int]
    first: int  # where the sentence begins among them
    spans: list[tuple[int, int]]  # of its tokens, in code points


def tokens_of(words: str, context: str = "") -> Tokens:
    above = _above(context[-200:])
    ids, spans = _pieces(words)
    opening = [_OPEN, *above[-_CONTEXT_TOKENS:], _CLOSE] if above else [_OPEN]
    return Tokens([*opening, *ids[:_SENTENCE_TOKENS], _CLOSE], len(opening), spans[:_SENTENCE_TOKENS])


@lru_cache(maxsize=16)
def _above(context: str) -> list[int]:
    return _pieces(context)[0]


def _pieces(text: str) -> tuple[list[int], list[tuple[int, int]]]:
    if len(lower := text.lower()) == len(text) and sum(map(str.isupper, text)) > 2 * sum(map(str.islower, text)):
        text = lower[:1].upper()[:1] + lower[1:]  # the vocabulary spells capitals out letter by letter
    found = _vocabulary().encode(text, out_type="offset_mapping")
    # The model's ids are the vocabulary's, moved up to make room for its own marks.
    return [each + 1 if each else _UNKNOWN for each in found["ids"]], found["offsets"]


@cache
def _vocabulary() -> SentencePieceProcessor:
    return SentencePieceProcessor(model_file=str(BASE.file(VOCABULARY)))
