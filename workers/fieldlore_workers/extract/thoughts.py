"""Groups a block's sentences into thoughts: a piece of advice, with what it leans on and what explains it."""

from collections.abc import Iterator

from fieldlore_workers.extract.layout import Placed, closing_words
from fieldlore_workers.extract.page import Page
from fieldlore_workers.extract.sentences import Sentence, qualifies

_LONGEST = 4
_FURTHEST_BACK = 2


def thoughts(page: Page, here: Placed) -> Iterator[list[Sentence]]:
    said, start = here.sentences, 0
    while start < len(said):
        end = start + 1
        while end < len(said) and qualifies(said[end]):
            end += 1
        if any(map(page.kind, said[start:end])) or (start == 0 and here.lead_in):
            while end < len(said) and (qualifies(said[end]) or (end - start < _LONGEST and _goes_on(page, said[end]))):
                end += 1
            yield [*_leant_on(page, here, start), *said[start:end]]
        start = end


def _goes_on(page: Page, sentence: Sentence) -> bool:
    labels = page.of(sentence)
    return labels.has("adds") or (labels.has("dependent") and bool(page.kind(sentence)))


def _leant_on(page: Page, here: Placed, start: int) -> list[Sentence]:
    earlier = [*(() if here.lead_in else here.before), *here.sentences[:start]]
    found = [here.sentences[start]]
    while earlier and len(found) <= _FURTHEST_BACK and page.of(found[0]).has("dependent"):
        found[:0] = (closing := closing_words(earlier))
        del earlier[-len(closing) :]
    return found[:-1]
