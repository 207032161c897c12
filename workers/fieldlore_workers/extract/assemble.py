"""Builds proposals that stand alone out of labelled sentences."""

from collections.abc import Iterator

from fieldlore_schemas.passages import Kind, Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.layout import Placed, closing_words, is_open
from fieldlore_workers.extract.page import Page
from fieldlore_workers.extract.procedures import procedures, skill
from fieldlore_workers.extract.proposals import joined, proposal, under
from fieldlore_workers.extract.sentences import Sentence
from fieldlore_workers.extract.thoughts import thoughts

_STRONGEST_FIRST: dict[str, Kind] = {
    "negative_example": "negative_example",
    "corner_case": "corner_case",
    "constraint": "constraint",
    "advice": "best_practice",
}
_COMPLETES = 0.2  # under a lead-in that advises, an item needs less likelihood of its own


def assemble(page: Page) -> list[Proposal]:
    found = list(procedures(page))
    in_skills = {sentence.source for each in found for step in each.steps for sentence in step}
    advice = (each for here in page.blocks if here.block.role != "code" for each in _advice(page, here))
    # A ban or a trap holds even for someone who is not following the procedure that mentions it.
    apart = (
        each for each in advice if each.kind not in ("rule", "best_practice") or each.evidence[-1] not in in_skills
    )
    return sorted([*(skill(page, each) for each in found), *apart], key=lambda each: each.evidence[-1].start)


def as_given(page: Page) -> list[Proposal]:
    said = [sentence for here in page.blocks if here.block.role != "heading" for sentence in here.sentences]
    kind: Kind = "constraint" if said and cues.is_demand(joined(said)) else "best_practice"
    return [proposal(page, page.holding(said[0]), kind, joined(said), said, governing=said)] if said else []


def _advice(page: Page, here: Placed) -> Iterator[Proposal]:
    # Split from its warning, the rest of an item could read as advice to do the thing.
    is_entry = here.warning and (here.is_listed or here.block.role in ("cell", "heading"))
    for thought in [here.sentences] if is_entry else thoughts(page, here):
        runs_on = here.is_listed and not here.leads and thought[-1].words.endswith(",")
        if is_open(thought[-1]) and not here.shown and not runs_on:
            thought = thought[: -len(closing_words(thought))]  # a lead-in is proposed with each of its items
        if thought and (found := _warned_against(page, here, thought) or _advised(page, here, thought)):
            yield found


def _warned_against(page: Page, here: Placed, thought: list[Sentence]) -> Proposal | None:
    """Under "Don't", "Restart the primary" means its opposite, so the heading has to come along."""
    heading, first = here.warning_heading, thought[0]
    if not heading or cues.is_ban(first.words) or first.words.endswith(("?", "？")):
        return None
    is_direct = heading == here.block.headings[-1] and here.block.depth == 0
    is_entry = here.is_listed or here.block.role == "cell"
    is_named = is_direct and (is_entry or (here.block.role == "heading" and cues.is_substantial(first.words)))
    if not (is_named or ((is_direct or is_entry) and here.block.role != "heading" and cues.is_action(first.words))):
        return None
    said = [*here.lead_in, *thought]
    evidence = [*filter(None, [here.headings.get(heading)]), *said]
    kind = cues.stance(heading) or "constraint"
    return proposal(page, here, kind, under(heading, joined(said)), evidence, governing=said)


def _advised(page: Page, here: Placed, thought: list[Sentence]) -> Proposal | None:
    kind = _kind(page, here, thought)
    said = [*here.lead_in, *thought]
    evidence = [*said, here.shown] if here.shown and is_open(thought[-1]) else said
    if here.block.role == "heading" or not kind or not cues.is_substantial(joined(evidence)):
        return None
    if here.leads and not cues.is_substantial(joined(thought)):
        return None  # a label over the items nested in it
    heading = _heading_needed(page, here, said)
    statement = under(heading, joined(evidence))
    evidence = [*filter(None, [here.headings.get(heading)]), *evidence]
    governing = [*here.lead_in, *(sentence for sentence in thought if page.kind(sentence))]
    return proposal(page, here, kind, statement, evidence, governing=governing or said)


def _kind(page: Page, here: Placed, thought: list[Sentence]) -> Kind | None:
    kinds = {page.kind(sentence) for sentence in thought}
    if here.lead_in and thought[0] is here.sentences[0]:
        if here.warning_lead_in:
            return here.warning_lead_in
        if is_open(here.lead_in[-1]) and 1 - page.of(thought[0]).kinds["none"] >= _COMPLETES:
            kinds.add(page.kind(here.lead_in[-1]))
    return next((kind for label, kind in _STRONGEST_FIRST.items() if label in kinds), None)


def _heading_needed(page: Page, here: Placed, said: list[Sentence]) -> str:
    nearest = "".join(here.block.headings[-1:])
    if here.is_listed and cues.is_negative(nearest) and not cues.is_ban(said[0].words):
        return nearest  # what such a heading makes of its items is unclear, so the reviewer must see it
    is_first = said[0] is here.sentences[0] and not here.before and nearest in here.headings
    return here.subject or (nearest if is_first and page.of(said[0]).has("dependent") else "")
