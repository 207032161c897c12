"""Sorts a page's sentences into cases: each under its elements and layers, with the terms that it is about."""

from collections import defaultdict
from collections.abc import Iterator

from fieldlore_schemas.cases import Case, Remark
from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.passages import Block
from fieldlore_workers.extract.heads import ELEMENTS, LAYERS
from fieldlore_workers.extract.layout import Placed
from fieldlore_workers.extract.page import Page
from fieldlore_workers.extract.sentences import Sentence
from fieldlore_workers.operators.terms import anchors_in

# The least probabilities. Each label is rare, so one half would miss most of them.
ELEMENT, LAYER = 0.35, 0.25


def case_id_of(record_id: str, block: Block) -> str:
    """A row is a case, and so is each speaker's part of an interview. Any other record is one case."""
    return derive_id("k", record_id, block.case, block.practitioner)


def cases_in(page: Page, record_id: str, publisher: str) -> list[Case]:
    blocks: dict[str, list[Placed]] = defaultdict(list)
    for here in page.blocks:
        if here.block.role not in ("heading", "code"):
            blocks[case_id_of(record_id, here.block)].append(here)
    return [
        Case(
            case_id=case_id,
            title=" > ".join(own[0].block.headings[: max(1, len(own[0].block.headings) - 1)]),
            practitioner=(own[0].block.practitioner or publisher)[:256],
            remarks=remarks,
        )
        for case_id, own in blocks.items()
        if (remarks := [remark for here in own for remark in _remarks(page, here)])
    ]


def _remarks(page: Page, here: Placed) -> Iterator[Remark]:
    earlier = (here.lead_in or here.before)[-1:]
    for sentence in here.sentences:
        if remark := _remark(page, sentence, earlier):
            yield remark
        earlier = [sentence]


def _remark(page: Page, sentence: Sentence, earlier: list[Sentence]) -> Remark | None:
    labels, source = page.of(sentence), sentence.source
    likeliest = {each.split("/")[0]: each for each in sorted(ELEMENTS, key=labels.flags.__getitem__)}
    elements = [each for each in likeliest.values() if labels.flags[each] >= ELEMENT]
    layers = [layer for layer in LAYERS if labels.flags[layer] >= LAYER]
    anchors = anchors_in(sentence, labels.terms)
    if not (elements or layers or any(anchor.stands_for for anchor in anchors)):
        return None
    refers_to = earlier[0].source.start if earlier and labels.has("dependent") else None
    return Remark(
        start=source.start,
        end=source.end,
        where=source.where,
        elements=elements,
        layers=layers,
        anchors=anchors,
        refers_to=refers_to,
    )
