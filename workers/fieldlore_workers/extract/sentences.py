"""Splits a block into sentences, each with its exact span and its words without markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from textwrap import dedent

from rapidfuzz.distance import Indel

from fieldlore_schemas.passages import Block, Passage, Quotation
from fieldlore_workers.read.markup import plain

# Anything longer is data or a run-on transcript. It is left out whole, as a cut could lose its exception.
_LONGEST = 2_000
_END = r"""(?P<end>[.!?](?:["'”’)*_]{0,5})(?=\s+(?![\sa-z]))|[。！？][”’」）*_]{0,5})"""
_ABBREVIATION = (
    r"\b(?:e\.g|i\.e|vs|approx|incl|cf|Mrs?|Ms|Dr|Fig|No(?=\. (?:[A-Z]{1,3}-)?\d)|U\.S|[ap]\.m(?=\. [A-Z]{2}))\."
)
_QUOTED = r'"[^"\n]{1,200}[^"\n.!?]"|“[^“”]{1,200}[^“”.!?。]”'
_HIDDEN = r"(?P<hidden><!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z))"
_UNBROKEN = r"`[^`]+`|~~[^~]+~~|\[[^\[\]]*\]\([^()]*\)|<[^<>]*>"
_IN_PLAIN = re.compile(f"{_ABBREVIATION}|{_QUOTED}|{_END}")
_IN_MARKDOWN = re.compile(f"{_HIDDEN}|{_UNBROKEN}|{_ABBREVIATION}|{_QUOTED}|{_END}", re.DOTALL)
_MARGIN = re.compile(r"\s*(?:(?<=[\r\n])[ \t]*>[>\s]*|(?<=[ \t])>\s[>\s]*)?")
_QUALIFIES = re.compile(
    r"\W*(?:unless|except|(?:the )?(?:only |one )?exception|only (?:if|when)|但|除非)", re.IGNORECASE
)
_STRUCK_OUT = re.compile(r"~~[^~]+~~")


@dataclass(frozen=True, slots=True)
class Sentence:
    words: str
    source: Quotation
    is_code: bool = False


def sentences(passage: Passage, block: Block) -> list[Sentence]:
    text = passage.slice(block.start, block.end)
    markdown = passage.markdown and block.role != "code"
    spans = [(0, len(text))] if block.role in ("heading", "code") else _spans(text, markdown)
    found = (_sentence(text, start, end, block, markdown) for start, end in spans if end - start <= _LONGEST)
    return [sentence for sentence in found if sentence.words]


def qualifies(sentence: Sentence) -> bool:
    """Whether the sentence is an exception to the one before."""
    return bool(_QUALIFIES.match(sentence.words))


def located(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """Where a span of the words stands in the record, whose text may have markup and line breaks too."""
    places = _places(sentence.words, sentence.source.quote)
    return sentence.source.start + places[start], sentence.source.start + places[end - 1] + 1


@lru_cache(maxsize=8)
def _places(words: str, quote: str) -> Sequence[int]:
    if words == quote:
        return range(len(words))
    places = [0] * len(words)
    for step in Indel.opcodes(words, re.sub(r"\s", " ", quote)):
        for at in range(step.src_start, step.src_end):
            places[at] = min(step.dest_start + (at - step.src_start) * (step.tag == "equal"), len(quote) - 1)
    return places


def _spans(text: str, markdown: bool) -> Iterator[tuple[int, int]]:
    start = 0
    for mark in (_IN_MARKDOWN if markdown else _IN_PLAIN).finditer(text):
        opens_with_comment = mark.lastgroup == "hidden" and mark.start() == start
        if mark.lastgroup == "end":
            yield start, mark.end()
        if mark.lastgroup == "end" or opens_with_comment:
            margin = _MARGIN.match(text, mark.end())
            start = margin.end() if margin else mark.end()
    yield start, len(text.rstrip())


def _sentence(text: str, start: int, end: int, block: Block, markdown: bool) -> Sentence:
    quote = text[start:end]
    words = plain(_STRUCK_OUT.sub("", quote) if markdown else quote, markdown=markdown)
    if block.role == "code":
        words = "\n".join(filter(str.strip, dedent(quote).splitlines())).strip()
    where = block.where
    if where.startswith("line ") and where[5:].isdecimal():
        where = "line " + str(int(where[5:]) + text.count("\n", 0, start))
    return Sentence(
        words, Quotation(block.start + start, block.start + start + len(quote), quote, where), block.role == "code"
    )
