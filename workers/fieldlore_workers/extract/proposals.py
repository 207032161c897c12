"""Makes a proposal of some sentences: their words, their conditions, and the part that each plays."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from fieldlore_schemas.passages import Kind, Part, Proposal
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.layout import Placed
from fieldlore_workers.extract.marks import Clause
from fieldlore_workers.extract.page import Page
from fieldlore_workers.extract.sentences import Sentence, qualifies

_JOINT = re.compile(r"[,，、]? ?(?:and|or|but|and/or|且|并且|或者?)(?: (?:if|when))? ?", re.IGNORECASE)
_CUE_BEFORE = re.compile(
    r"(?:\b(?:(?:only |just )?(?:if|when|whenever|while|once|before|after|during|upon|where|should|prior to)"
    r"|as (?:soon|long) as|so long as|provided(?: that)?|in (?:the )?(?:\w+ )?(?:case|event)(?: of| that)?) "
    r"|如果|假如|若|一旦|当|只有在?)$",
    re.IGNORECASE,
)
_CUE_AFTER = re.compile(r"(?:的?时候|的情况下|的话|[之以]?[前后]|时)?")
_CUE_REACH = 40


def joined(sentences: Sequence[Sentence], code_apart: bool = False) -> str:
    """Code of several lines always has lines of its own."""
    spaced = "".join(_spaced(each, code_apart) for each in sentences)
    return (spaced.replace(" \n", "\n").replace("\n\n", "\n") if code_apart else spaced).strip()


def _spaced(sentence: Sentence, code_apart: bool) -> str:
    if sentence.is_code and (code_apart or "\n" in sentence.words):
        return f"\n{indent(sentence.words, '    ')}\n"
    return sentence.words + ("" if sentence.words[-1] in "。！？：；" else " ")


def under(heading: str, words: str) -> str:
    return f"{heading.rstrip(':：.')}: {words}".strip() if heading else words


def proposal(
    page: Page, here: Placed, kind: Kind, statement: str, evidence: list[Sentence], *, governing: list[Sentence]
) -> Proposal:
    """Only the `governing` sentences give conditions: one inside a step or a reason is not the whole asset's."""
    when = tuple(dict.fromkeys(clause for sentence in governing for clause in conditions(page, sentence)))
    excepting = governing if kind == "skill" else evidence
    unless = tuple(dict.fromkeys(clause for sentence in excepting for clause in exceptions(page, sentence)))
    if kind == "best_practice" and (when or unless):
        kind = "rule"
    return Proposal(
        kind=kind,
        statement=statement,
        topic=" > ".join(here.block.headings),
        when=when,
        unless=unless,
        evidence=tuple(sentence.source for sentence in evidence),
        practitioner=here.block.practitioner,
        happened_at=here.block.happened_at,
        parts=parts_of(page, evidence),
    )


def conditions(page: Page, sentence: Sentence) -> list[str]:
    """With their cue words, since "before" and "after" differ, and with the "and" or "or" between them."""
    words, spans = sentence.words, list[tuple[int, int]]()
    for role, start, end in page.of(sentence).clauses:
        if role not in ("trigger", "prerequisite") or any(words[start:end] in each for each in cues.unless(words)):
            continue
        if spans and _JOINT.fullmatch(words, spans[-1][1], start):
            start = spans.pop()[0]
        elif cue := _CUE_BEFORE.search(words, max(0, start - _CUE_REACH), start):
            start = cue.start()
        spans.append((start, after.end() if (after := _CUE_AFTER.match(words, end)) else end))
    return [words[start:end] for start, end in spans]


def exceptions(page: Page, sentence: Sentence) -> list[str]:
    """A stated "unless" is never left to the model, which may miss one."""
    marked = (_text(sentence, clause) for clause in page.of(sentence).clauses if clause.role == "exception")
    return cues.unless(sentence.words) or list(marked)


def parts_of(page: Page, said: Sequence[Sentence]) -> tuple[Part, ...]:
    found, is_past_advice = list[Part](), False
    for sentence in said:
        found += _parts(page, sentence, is_past_advice)
        is_past_advice = is_past_advice or bool(page.kind(sentence))
    return tuple(dict.fromkeys(found))


def _parts(page: Page, sentence: Sentence, is_past_advice: bool) -> Iterator[Part]:
    labels, kind = page.of(sentence), page.kind(sentence)
    marked = [clause for clause in labels.clauses if clause.role in ("reason", "alternative", "outcome", "stop")]
    yield from (Part(clause.role, _text(sentence, clause)) for clause in marked)  # type: ignore[arg-type]
    if kind:
        yield Part(kind, sentence.words)  # type: ignore[arg-type]
    elif not is_past_advice:
        yield Part("context", sentence.words)
    elif labels.has("adds") and not marked and not qualifies(sentence):
        yield Part("outcome" if labels.has("outcome/reported") else "reason", sentence.words)


def _text(sentence: Sentence, clause: Clause) -> str:
    return sentence.words[clause.start : clause.end]
