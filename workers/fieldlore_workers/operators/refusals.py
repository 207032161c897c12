"""Claim extraction and condition preservation: the two checks that every proposal passes, whoever proposed it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from fieldlore_schemas.passages import Passage, Proposal, Quotation
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.proposals import under
from fieldlore_workers.extract.sentences import qualifies
from fieldlore_workers.operators.changes import changes, is_excerpt
from fieldlore_workers.operators.echoes import is_echo
from fieldlore_workers.operators.marks import Gist, Mark, gist
from fieldlore_workers.operators.surroundings import Surroundings, surroundings

_STEP_NUMBER = re.compile(r"^(?:\d{1,3}\.|   -) ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？\n])")
_LONGEST = 20_000
_SUPPORTED = 0.6  # the share of a sentence's content words that its evidence must hold
_RESTATED = 0.6  # the share of a cited sentence's content words from which the statement is held to all of it


@dataclass(frozen=True, slots=True)
class Refusal:
    """The reason holds none of the record's text, so it can outlive the record."""

    operator: Literal["claim_extraction", "condition_preservation"]
    reason: str


def refusal_of(proposal: Proposal, passage: Passage) -> Refusal | None:
    if not proposal.evidence:
        return Refusal("claim_extraction", "The proposal cites no evidence.")
    if not all(_is_exact(quotation, passage) for quotation in proposal.evidence):
        return Refusal("claim_extraction", "A quotation is not an exact span of the record.")
    if len(proposal.statement) > _LONGEST:
        return Refusal("claim_extraction", "The statement is too long to be one piece of advice.")
    if any(is_echo(quotation, passage) for quotation in proposal.evidence):
        return Refusal("claim_extraction", "The record only repeats what fieldlore said.")
    around = surroundings(proposal.evidence, passage)
    statement = _STEP_NUMBER.sub("", proposal.statement)
    whole = " ".join(sentence.words for sentence in around.sentences)
    own_words = (_letters(under(heading, whole)) for heading in ("", *around.headings))
    quoted_heading = _letters(statement.replace(":", "", 1)) == _letters(whole)
    if (quoted_heading or _letters(statement) in own_words) and not around.ban:
        said = used = cited = gist(statement)
    else:
        said, parts = gist(statement), [gist(part) for part in _SENTENCE_END.split(statement)]
        cited = _with_headings(around, whole, statement)
        if not said.words or not all(_share(part, cited) >= _SUPPORTED for part in parts if part.words):
            return Refusal("claim_extraction", "The evidence does not support the statement.")
        used = gist(under(around.ban, " ".join(_restated(around, said, parts))))
    reason = (said is not used and next(changes(said, used, cited), None)) or next(
        _misstated_conditions(proposal, cited), None
    )
    return Refusal("condition_preservation", reason) if reason else None


def _is_exact(quotation: Quotation, passage: Passage) -> bool:
    is_inside = passage.start <= quotation.start < quotation.end <= passage.start + len(passage.text)
    return (
        is_inside and passage.slice(quotation.start, quotation.end) == quotation.quote and not quotation.quote.isspace()
    )


def _letters(text: str) -> str:
    return "".join(text.split())


def _with_headings(around: Surroundings, whole: str, statement: str) -> Gist:
    """Headings may lend a statement their words, but a negation only if they warn, or if it opens with them."""
    unquoted = [heading for heading in around.headings if _letters(heading) not in _letters(whole)]
    text, above = gist(under(around.ban, whole)), gist(". ".join(unquoted))
    opening = gist(". ".join(heading for heading in unquoted if statement.startswith(heading.rstrip(":.") + ":")))
    is_warned = any(map(cues.stance, unquoted)) and not around.ban
    lent = [replace(mark, at=-1) for mark in above.marks if mark.sort != "negation"]
    lent += [replace(mark, at=-1) for mark in opening.of("negation") if not is_warned and not around.ban]
    return Gist([*text.words, *above.words], [*text.marks, *lent, *[Mark("negation", "", -1, ())] * is_warned])


def _share(part: Gist, whole: Gist) -> float:
    words = set(part.words)
    return len(words.intersection(whole.words)) / len(words) if words else 1.0


def _restated(around: Surroundings, said: Gist, parts: list[Gist]) -> Iterator[str]:
    """The cited sentences that the statement draws on, with their lead-ins and their exceptions."""
    sources = [gist(sentence.words) for sentence in around.sentences]
    closest = [max(sources, key=partial(_share, part)) for part in parts if part.words]
    unexplained = set(said.words).difference(*(source.words for source in closest))
    is_used = False
    for sentence, source in zip(around.sentences, sources, strict=True):
        leads = sentence.words.endswith((":", "：")) or cues.stance(sentence.words) is not None
        is_drawn_on = source in closest or _share(source, said) >= _RESTATED or not unexplained.isdisjoint(source.words)
        is_used = leads or is_drawn_on or (is_used and qualifies(sentence))
        if is_used:
            yield f"{sentence.words.rstrip(':：')}:" if leads else sentence.words


def _misstated_conditions(proposal: Proposal, cited: Gist) -> Iterator[str]:
    if not all(is_excerpt(gist(clause), cited) for clause in (*proposal.when, *proposal.unless)):
        yield "A listed trigger or exception is not the one in the source."
    # An exception inside one step is not an exception to the whole skill.
    if proposal.kind != "skill" and not proposal.unless and re.search(r"(?i)\bunless \w|除非\w", proposal.statement):
        yield "The statement has an exception that is missing from its listed exceptions."
