"""Checks a written answer against the assets that it cites."""

import re
from collections.abc import Sequence

from fieldlore.agent.consulting import advice_of
from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Situation, Weigher
from fieldlore_workers.operators.marks import gist

_CITATION = re.compile(r"\[(\d{1,3}(?:, ?\d{1,3})*)\]")
_SENTENCE = re.compile(r"(?:[^\n.!?。]|[.!?](?![\s\[]|$))+[.!?。]?(?: ?\[[\d, ]{1,20}\])*")
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)
MOST_SENTENCES = 60
SUPPORTED = 0.3  # the least share of a sentence's content words that its sources must hold


def fault_in(weigher: Weigher, text: str, assets: Sequence[Row], given: Sequence[str]) -> str | None:
    """`given` is what else it may take numbers from: the question, the facts and the corrections."""
    numbers, sentences = _numbers(text), _SENTENCE.findall(_LIST_NUMBER.sub("", text))
    if not numbers:
        return "it cites no asset"
    if not all(1 <= number <= len(assets) for number in numbers):
        return "it cites an asset that it was not given"
    if len(sentences) > MOST_SENTENCES:
        return "it is too long to check"
    everything = [assets[number - 1] for number in numbers]
    bans = [asset for asset in assets if asset["kind"] == "constraint" and asset["holds"] is not False]
    for sentence in sentences:
        cited = [assets[number - 1] for number in _numbers(sentence)] or everything
        if fault := _fault(weigher, _CITATION.sub("", sentence).strip(), cited, bans, given):
            return fault
    return None


def with_ids(text: str, assets: Sequence[Row]) -> str:
    """Each paragraph names the assets that it cites, so that it is known if it is published back."""
    paragraphs = [each for each in re.split(r"\n\s*\n", text.strip()) if each]
    ids = [[assets[number - 1]["asset_id"] for number in _numbers(each) or _numbers(text)[:1]] for each in paragraphs]
    return "\n\n".join(f"{each} (fieldlore {', '.join(own)})" for each, own in zip(paragraphs, ids, strict=True))


def _fault(weigher: Weigher, claim: str, cited: list[Row], bans: list[Row], given: Sequence[str]) -> str | None:
    """A sentence with no citation of its own is held to those of the whole answer."""
    sources, words = " ; ".join([*(asset["statement"] for asset in cited), *given]), set(gist(claim).words)
    if _amounts(claim) - _amounts(sources):
        return "it gives a number that its sources do not"
    if len(words) < 2:
        return None  # such as "No."
    if len(words.intersection(gist(sources).words)) < SUPPORTED * len(words):
        return "it says what its sources do not"
    is_contrary = any(weigher.contradicts(claim, asset["statement"]) for asset in (*cited, *bans))
    breaks = (weigher.breaches(claim, advice_of(ban), Situation(given)).holds for ban in bans if ban not in cited)
    return "it contradicts an asset" if is_contrary or any(breaks) else None


def _numbers(text: str) -> list[int]:
    return list(dict.fromkeys(int(number) for found in _CITATION.findall(text) for number in found.split(",")))


def _amounts(text: str) -> set[str]:
    return {mark.value for mark in gist(text).of("amount")}
