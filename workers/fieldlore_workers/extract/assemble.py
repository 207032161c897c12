"""Builds proposals that stand alone out of labelled sentences."""

from collections.abc import Iterator

from fieldlore_schemas.passages import Kind, Passage, Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.layout import Placed, closing_words, is_open, lay_out
from fieldlore_workers.extract.sentences import Sentence
from fieldlore_workers.extract.thoughts import thoughts

_STRONGEST_FIRST: tuple[Kind, ...] = ("negative_example", "corner_case", "constraint", "rule", "best_practice")


def extract(passage: Passage) -> list[Proposal]:
    proposals: list[Proposal] = []
    in_skills: set[int] = set()
    for here in lay_out(passage):
        if here.steps and here.steps[0] is here and _is_procedure(here):
            proposals.append(_skill(here))
            in_skills.update(step.block.start for step in here.steps)
        # A ban holds even for someone who is not following the procedure that mentions it.
        proposals += (p for p in _advice(here) if here.block.start not in in_skills or p.kind == "constraint")
    return proposals


def _is_procedure(first: Placed) -> bool:
    actions = sum(cues.is_step(step.sentences[0].words) for step in first.steps)
    return actions >= max(2, len(first.steps) / 2) and not _warning_heading(first) and not _warning_lead_in(first)


def _skill(first: Placed) -> Proposal:
    steps = [[*step.sentences, *filter(None, [step.shown])] for step in first.steps]
    opening = _join(first.lead_in) or "".join(f"{heading.rstrip(':.')}:" for heading in first.block.headings[-1:])
    statement = "\n".join([opening, *(f"{number}. {_join(step)}" for number, step in enumerate(steps, 1))]).strip()
    evidence = [*first.lead_in, *(sentence for step in steps for sentence in step)]
    return _proposal("skill", statement, first, evidence, conditions_from=first.lead_in)


def _advice(here: Placed) -> Iterator[Proposal]:
    if here.block.role == "code":
        return
    # Split from its warning, the rest of an item could read as advice to do the thing.
    is_warned = here.is_listed and (_warning_heading(here) or _warning_lead_in(here))
    for position, thought in enumerate([here.sentences] if is_warned else thoughts(here.sentences)):
        runs_on = here.is_listed and not here.leads and thought[-1].words.endswith(",")
        if is_open(thought[-1]) and not here.shown and not runs_on:
            thought = thought[: -len(closing_words(thought))]  # a lead-in is proposed with each of its items
        if thought and (proposal := _warned_against(here, thought) or _advised(here, thought, position)):
            yield proposal


def _warned_against(here: Placed, thought: list[Sentence]) -> Proposal | None:
    """Under "Don't", "Restart the primary" means its opposite, so the heading has to come along."""
    heading, words = _warning_heading(here), _join(thought)
    if not heading or cues.is_ban(thought[0].words) or cues.is_noise(thought[0].words):
        return None
    is_direct = heading == here.block.headings[-1] and here.block.depth == 0
    is_entry = here.is_listed or here.block.role == "cell"
    is_named = is_direct and (is_entry or (here.block.role == "heading" and cues.is_substantial(words)))
    if not (is_named or ((is_direct or is_entry) and here.block.role != "heading" and cues.is_action(words))):
        return None
    said = [*here.lead_in, *thought]
    evidence = [*filter(None, [here.headings.get(heading)]), *said]
    statement = f"{heading.rstrip(':：.')}: {_join(said)}"
    return _proposal(cues.stance(heading) or "constraint", statement, here, evidence, conditions_from=said)


def _advised(here: Placed, thought: list[Sentence], position: int) -> Proposal | None:
    kind = _strongest(thought)
    if here.block.role == "heading" or _is_conversation(thought):
        return None
    if position == 0 and here.lead_in and not cues.is_noise(_join(thought)):
        introduced = _strongest(here.lead_in[-1:]) if is_open(here.lead_in[-1]) else None
        kind = _warning_lead_in(here) or kind or introduced
    said = [*here.lead_in, *filter(None, [here.antecedent if position == 0 else None]), *thought]
    evidence = [*said, here.shown] if here.shown and is_open(thought[-1]) else said
    if not kind or not cues.is_substantial(_join(evidence)):
        return None
    if kind == "best_practice" and any(cues.when(lead.words) for lead in here.lead_in):
        kind = "rule"
    advice = [*here.lead_in, *(sentence for sentence in thought if cues.label(sentence.words))]
    statement, heading = _join(evidence), "".join(here.block.headings[-1:])
    if here.is_listed and kind in ("rule", "best_practice") and cues.is_negative(heading):
        # What such a heading makes of its items is unclear, so the reviewer must see it.
        statement = f"{heading.rstrip(':：.')}: {statement}"
        evidence = [*filter(None, [here.headings.get(heading)]), *evidence]
    return _proposal(kind, statement, here, evidence, conditions_from=advice)


def _is_conversation(thought: list[Sentence]) -> bool:
    """Advice that leans on a remark about the speaker is about that remark, not about the work."""
    return cues.is_chat(thought[0].words) and not any(cues.is_ban(sentence.words) for sentence in thought[1:])


def _strongest(thought: list[Sentence]) -> Kind | None:
    kinds = {cues.label(sentence.words) for sentence in thought}
    return next((kind for kind in _STRONGEST_FIRST if kind in kinds), None)


def _warning_heading(here: Placed) -> str | None:
    return next((heading for heading in reversed(here.block.headings) if cues.stance(heading)), None)


def _warning_lead_in(here: Placed) -> Kind | None:
    for lead in here.lead_in:
        if kind := cues.stance(lead.words):
            return kind
        if cues.is_ban(lead.words) and (is_open(here.lead_in[-1]) or "following" in lead.words):
            return "constraint"
    return None


def _join(sentences: list[Sentence]) -> str:
    spaced = (sentence.words + ("" if sentence.words[-1] in "。！？：；" else " ") for sentence in sentences)
    return "".join(spaced).strip()


def _proposal(
    kind: Kind, statement: str, here: Placed, evidence: list[Sentence], *, conditions_from: list[Sentence]
) -> Proposal:
    # An exception inside one step is not an exception to the whole skill.
    excepting = conditions_from if kind == "skill" else evidence
    return Proposal(
        kind=kind,
        statement=statement,
        topic=" > ".join(here.block.headings),
        when=tuple(dict.fromkeys(clause for sentence in conditions_from for clause in cues.when(sentence.words))),
        unless=tuple(dict.fromkeys(clause for sentence in excepting for clause in cues.unless(sentence.words))),
        evidence=tuple(sentence.source for sentence in evidence),
        practitioner=here.block.practitioner,
        happened_at=here.block.happened_at,
    )
