"""Checks a written answer against the assets that it cites."""

import re
from collections.abc import Sequence

from fieldlore_streams.views.history import Row
from fieldlore_workers.applicability import Weigher
from fieldlore_workers.operators.marks import gist

_CITATION = re.compile(r"\[(\d{1,3}(?:, ?\d{1,3})*)\]")
_SENTENCE = re.compile(r"(?:[^\n.!?。]|[.!?](?![\s\[]|$))+[.!?。]?(?: ?\[[\d, ]{1,20}\])*")
_LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)
MOST_SENTENCES = 60


def fault_in(weigher: Weigher, text: str, assets: Sequence[Row], given: Sequence[str]) -> str | None:
    """`given` is what else it may take numbers from: the question, the facts and the corrections."""
    numbers, sentences = _numbers(text), _SENTENCE.findall(_LIST_NUMBER.sub("", text))
    if not numbers:
        return "it cites no asset"
    if not all(1 <= number <= len(assets) for number in numbers):
        return "it cites an asset that it was not given"
    if len(sentences) > MOST_SENTENCES:
        return "it is too long to check"
    faults = (_fault(weigher, sentence, assets, given) for sentence in sentences)
    return next(filter(None, faults), None)


def with_ids(text: str, assets: Sequence[Row]) -> str:
    """Each paragraph names the assets that it cites, so that it is known if it is published back."""
    paragraphs = [each for each in re.split(r"\n\s*\n", text.strip()) if each]
    ids = [[assets[number - 1]["asset_id"] for number in _numbers(each) or _numbers(text)[:1]] for each in paragraphs]
    return "\n\n".join(f"{each} (fieldlore {', '.join(own)})" for each, own in zip(paragraphs, ids, strict=True))


def _fault(weigher: Weigher, sentence: str, assets: Sequence[Row], given: Sequence[str]) -> str | None:
    cited, claim = [assets[number - 1] for number in _numbers(sentence)], _CITATION.sub("", sentence).strip()
    sources = [asset["statement"] for asset in cited or assets]
    if _amounts(claim) - _amounts(" ; ".join([*sources, *given])):
        return "it gives a number that its sources do not"
    bans = (asset for asset in assets if asset["kind"] == "constraint" and asset["holds"] is not False)
    if len(claim.split()) > 3 and any(weigher.contradicts(claim, asset["statement"]) for asset in cited or bans):
        return "it contradicts an asset"
    if cited and set(gist(claim).words).isdisjoint(gist(" ".join(sources)).words) and len(claim.split()) > 3:
        return "it cites an asset that does not say that"
    return None


def _numbers(text: str) -> list[int]:
    return list(dict.fromkeys(int(number) for found in _CITATION.findall(text) for number in found.split(",")))


def _amounts(text: str) -> set[str]:
    return {mark.value for mark in gist(text).of("amount")}
