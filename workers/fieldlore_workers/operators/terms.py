"""The first half of term alignment: each mention's id, what it abbreviates, and the unit that it is given in."""

import re
from collections.abc import Iterator, Sequence

from fieldlore_schemas.cases import Anchor
from fieldlore_schemas.terms import term_id
from fieldlore_workers.assertions.quantities import BOUND, quantity
from fieldlore_workers.extract.sentences import Sentence, located

Span = tuple[int, int]

_LONGEST = 80
_ABBREVIATION = re.compile(r" \(([A-Z][A-Za-z&/]{0,8}[A-Z])s?\)")
_SHORT_NAME = re.compile(r"（以下简称[“\"]?([一-鿿]{2,12})[”\"]?）")
_UNSPOKEN = {"of", "and", "the", "for", "to", "in", "on", "&"}
_AMOUNT = re.compile(rf"(?: (?:is|are|was|were|of|at|to|stays|exceeds|reaches|{BOUND})|:| =)+ (?=\d)", re.IGNORECASE)
_SYMBOL = re.compile(r"[A-Za-z°µ/·]{1,4}")


def anchors_in(sentence: Sentence, marked: Sequence[Span]) -> list[Anchor]:
    words = sentence.words
    spelt_out = dict(_abbreviations(words, marked))
    defined = [*spelt_out, *spelt_out.values()]
    apart = (span for span in marked if not any(start < span[1] and span[0] < end for start, end in defined))
    spans = sorted(span for span in {*defined, *apart} if span[1] - span[0] <= _LONGEST)
    return [_anchor(sentence, span, spelt_out.get(span)) for span in spans]


def _anchor(sentence: Sentence, span: Span, spelt_out: Span | None) -> Anchor:
    (start, end), term = located(sentence, *span), sentence.words[slice(*span)]
    unit, dimension = _measure(sentence.words, span[1])
    stands_for = term_id(sentence.words[slice(*spelt_out)]) if spelt_out else None
    return Anchor(
        start=start, end=end, term_id=term_id(term), term=term, stands_for=stands_for, unit=unit, dimension=dimension
    )


def _abbreviations(words: str, marked: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """A short form in brackets, with the words before it whose initials spell it."""
    for short in _ABBREVIATION.finditer(words):
        letters, start = [letter for letter in short[1].lower() if letter.isalpha()], short.start()
        for word in reversed(list(re.finditer(r"[\w&]+", words[: short.start()]))):
            if letters and word[0][0].lower() == letters[-1]:
                letters, start = letters[:-1], word.start()
            elif not letters or word[0].lower() not in _UNSPOKEN:
                break
        if not letters:
            yield short.span(1), (start, short.start())
    for short in _SHORT_NAME.finditer(words):
        yield from ((short.span(1), span) for span in marked if span[1] == short.start())


def _measure(words: str, end: int) -> tuple[str, str | None]:
    link = _AMOUNT.match(words, end)
    amount = quantity(words[link.end() :]) if link else None
    if not amount or not (amount.dimension or _SYMBOL.fullmatch(amount.counted)):
        return "", None
    return re.split(r"\d", amount.said)[-1].strip(" -"), amount.dimension
