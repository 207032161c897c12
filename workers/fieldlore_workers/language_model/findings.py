"""Reads the model's answer, and turns the numbers that it cites into exact spans."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from fieldlore_schemas.passages import Kind, Proposal
from fieldlore_workers.language_model.chat import Choice
from fieldlore_workers.language_model.chunks import Chunk, Line
from fieldlore_workers.language_model.failures import Garbled, ModelFailure, TooLong


class Finding(BaseModel):
    cites: list[int] = []
    kind: Kind
    statement: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    when: list[str] | str | None = None  # a model that is not held to the schema gives any of these
    unless: list[str] | str | None = None


class _Answer(BaseModel):
    findings: list[Finding]


def findings_in(choice: Choice) -> list[Finding]:
    if choice.finish_reason == "length":
        raise TooLong
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise ModelFailure("declined to read the record. Relax its content filter, or use another model.")
    said = choice.message.content or ""
    if not said.lstrip().startswith("{"):  # without a schema, models think aloud and fence their JSON
        said = said.split("</think>", 1)[-1]
    try:
        return _Answer.model_validate_json(said[said.find("{") : said.rfind("}") + 1]).findings
    except ValidationError:
        raise Garbled("did not answer in the JSON form asked for. Use a model that follows a JSON schema.") from None


def mixes_accounts(finding: Finding, chunk: Chunk) -> bool:
    """A heading has no speaker, and one that stands over every case belongs to each."""
    cited = [chunk.lines[at].block for at in _cited(finding, chunk)]
    cases = {block.case for block in cited if block.case or block.role != "heading"}
    return len(cases) > 1 or len({block.practitioner for block in cited if block.role != "heading"}) > 1


def proposals_of(findings: list[Finding], chunk: Chunk) -> list[Proposal]:
    """What rests on context alone is left to the chunk that owns those sentences."""
    citing = ((finding, _cited(finding, chunk)) for finding in findings)
    return [
        _proposal(finding, [chunk.lines[at] for at in cited])
        for finding, cited in citing
        if not cited or any(at in chunk.own for at in cited)
    ]


def _cited(finding: Finding, chunk: Chunk) -> list[int]:
    shown = chunk.shown()
    return sorted({shown[number] for number in finding.cites if number in shown})


def _proposal(finding: Finding, cited: list[Line]) -> Proposal:
    block = min((line.block for line in cited), key=lambda block: block.role == "heading", default=None)
    return Proposal(
        kind=finding.kind,
        statement=finding.statement,
        topic=" > ".join(block.headings) if block else "",
        when=_clauses(finding.when),
        unless=_clauses(finding.unless),
        evidence=tuple(line.sentence.source for line in cited),
        practitioner=block.practitioner if block else None,
        happened_at=block.happened_at if block else None,
    )


def _clauses(given: list[str] | str | None) -> tuple[str, ...]:
    clauses = [given] if isinstance(given, str) else given or []
    return tuple(dict.fromkeys(filter(None, map(str.strip, clauses))))
