"""Finds procedures: a numbered list of actions, a runbook's working sections, or a paragraph of steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from fieldlore_schemas.passages import Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.layout import Placed, is_open
from fieldlore_workers.extract.page import Page
from fieldlore_workers.extract.proposals import joined, proposal, under
from fieldlore_workers.extract.sentences import Sentence, qualifies

_STEPS_IN_PROSE = 3
_MOST_STEPS = 60


@dataclass(frozen=True)
class Procedure:
    first: Placed
    title: str
    lead_in: list[Sentence]
    steps: list[list[Sentence]]
    listed: frozenset[Sentence] = frozenset()  # those that open an item within a step

    @property
    def said(self) -> list[Sentence]:
        return list(dict.fromkeys([*self.lead_in, *(sentence for step in self.steps for sentence in step)]))


def procedures(page: Page) -> Iterator[Procedure]:
    """No sentence is in two."""
    taken: set[Sentence] = set()
    for found in (*_runbooks(page), *_numbered(page), *_in_prose(page)):
        steps = {sentence for step in found.steps for sentence in step}
        if 2 <= len(found.steps) <= _MOST_STEPS and taken.isdisjoint(steps):
            taken |= steps
            yield found


def skill(page: Page, found: Procedure) -> Proposal:
    steps = [_worded(step, found.listed) for step in found.steps]
    opening = under(found.title, joined(found.lead_in))
    statement = "\n".join([opening, *(f"{number}. {step}" for number, step in enumerate(steps, 1))]).strip()
    made = proposal(page, found.first, "skill", statement, found.said, governing=found.lead_in)
    return replace(made, parts=tuple(part for part in made.parts if part.role in ("stop", "outcome")))


def _worded(step: list[Sentence], listed: frozenset[Sentence]) -> str:
    cuts = [0, *(at for at, sentence in enumerate(step) if at and sentence in listed), len(step)]
    return "\n   - ".join(joined(step[start:end], code_apart=True) for start, end in pairwise(cuts))


def _numbered(page: Page) -> Iterator[Procedure]:
    for here in page.blocks:
        if here.steps and here.steps[0] is here and not here.warning:
            actions = sum(
                page.is_action(step.sentences[0]) or cues.is_action(step.sentences[0].words) for step in here.steps
            )
            if actions >= max(2, len(here.steps) / 2) and not _are_duties(page, here):
                title = "" if here.lead_in else here.subject or "".join(here.block.headings[-1:])
                yield Procedure(here, title, here.lead_in, [_step(step) for step in here.steps])


def _are_duties(page: Page, first: Placed) -> bool:
    """A statute or a list of recommendations is numbered too, but has no order."""
    steps = sum(page.of(step.sentences[0]).flags["step"] for step in first.steps)
    return steps < len(first.steps) / 4


def _runbooks(page: Page) -> Iterator[Procedure]:
    def runbook_of(here: Placed) -> tuple[str, str | None, str]:
        return here.block.case, here.block.practitioner, here.subject

    working = (here for here in page.blocks if here.subject and here.block.role != "heading" and not here.warning)
    for (_, _, subject), blocks in groupby(working, runbook_of):
        steps: list[list[Sentence]] = []
        section, is_in_step = list(blocks), False
        for here in section:
            acts = here.block.role != "code" and (here.block.role == "step" or any(map(page.is_action, here.sentences)))
            is_detail = here.block.role == "code" or bool(here.lead_in and steps and here.lead_in[-1] in steps[-1])
            if is_in_step and is_detail and (here.block.depth or not acts):
                steps[-1] += here.sentences
            elif is_in_step := acts or bool(here.shown and is_open(here.sentences[-1])):
                unsaid = [lead for lead in here.lead_in if not any(lead in step for step in steps)]
                steps.append([*unsaid, *here.sentences])
        headings = section[0].block.headings
        first = replace(section[0], block=replace(section[0].block, headings=headings[: headings.index(subject) + 1]))
        yield Procedure(first, subject, [], steps, frozenset(here.sentences[0] for here in section if here.is_listed))


def _in_prose(page: Page) -> Iterator[Procedure]:
    for here in (here for here in page.blocks if here.block.role in ("paragraph", "cell", "turn") and not here.warning):
        for is_step, run in groupby(here.sentences, lambda each: _is_ordered_step(page, each) or qualifies(each)):
            if is_step and len(said := list(run)) >= _STEPS_IN_PROSE and not any(map(qualifies, said)):
                before = here.sentences[: here.sentences.index(said[0])][-1:]
                title = "" if before else "".join(here.block.headings[-1:])
                yield Procedure(here, title, before, [[sentence] for sentence in said])


def _is_ordered_step(page: Page, sentence: Sentence) -> bool:
    return page.of(sentence).has("step") and page.kind(sentence) == "advice" and not cues.is_ban(sentence.words)


def _step(here: Placed) -> list[Sentence]:
    return [*here.sentences, *filter(None, [here.shown])]
