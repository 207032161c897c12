"""The encoder's second look, at each whole statement: is it reusable, does it make sense alone, and of what kind?"""

from dataclasses import replace

from fieldlore_schemas.passages import Kind, Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.assemble import assemble
from fieldlore_workers.extract.labeller import SMALL_TALK, Labeller, Labels
from fieldlore_workers.extract.page import Page

KEEP, KEEP_A_DEMAND, SURELY = 0.5, 0.25, 0.8


def shown(statement: str, topic: str) -> tuple[str, str]:
    return statement, " > ".join(topic.split(" > ")[-2:])


def proposals_on(page: Page, labeller: Labeller) -> list[Proposal]:
    """A skill, and an item under a warning, are what the page's layout makes them."""
    found = assemble(page)
    doubted = [each for each in found if each.kind != "skill" and not page.is_warned(page.cited(each)[-1])]
    looks = dict(zip(doubted, labeller.label([shown(each.statement, each.topic) for each in doubted]), strict=True))
    return [
        replace(each, kind=_kind(page, each, looks[each])) if each in looks else each
        for each in found
        if each not in looks or looks[each].flags["keep"] >= _least(page, each)
    ]


def _least(page: Page, proposal: Proposal) -> float:
    said = page.cited(proposal)
    if any(sentence.words.startswith("Never ") and page.kind(sentence) for sentence in said):
        return 0
    around = [each for each in page.holding(said[-1]).sentences if each not in said]
    if around and all(page.of(each).bearing < SMALL_TALK for each in around):
        return SURELY  # amid chat, "you should" is mostly more chat
    return KEEP_A_DEMAND if proposal.kind == "constraint" and cues.is_demand(proposal.statement) else KEEP


def _kind(page: Page, proposal: Proposal, look: Labels) -> Kind:
    if any(page.of(sentence).kinds["corner_case"] >= SURELY for sentence in page.cited(proposal)):
        return "corner_case"  # the second look has seen too few to know one
    kind = look.likeliest
    if kind != "advice":
        return kind  # type: ignore[return-value]
    if proposal.kind == "constraint" and cues.is_ban(proposal.statement):
        return "constraint"  # constraints always reach an agent, so a stated ban is never softened
    return "rule" if proposal.when or proposal.unless else "best_practice"
