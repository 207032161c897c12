"""The second half of term alignment: which terms are one, and where that has to stay open."""

from collections.abc import Iterator, Mapping
from typing import Any

from fieldlore_schemas.cases import Anchor
from fieldlore_schemas.envelope import Event, following
from fieldlore_schemas.events.glossary import Term, TermAligned, TermDefined
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_schemas.events.records import PassageExtracted
from fieldlore_schemas.ledger import Ledger


def standard_of(term: Term) -> str:
    """The id of the term that this is another name for, or its own."""
    if term.alias_of:
        return term.alias_of
    return term.readings[0] if len(term.readings) == 1 and not term.definition else term.term_id


def left_open(term: Term) -> str:
    if term.definition or term.alias_of:
        return ""
    if len(term.readings) > 1:
        return "the records spell it out in more than one way"
    if "" in term.dimensions:
        return "it is given in a unit that cannot be converted"
    return "it is given in units that measure different things" if len(term.dimensions) > 1 else ""


class Glossary:
    """It holds only the terms that have a reading, a unit or a reviewer's entry."""

    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.terms = Ledger(Term, entries)

    def align(self, offset: int, passage: PassageExtracted) -> Iterator[TermAligned]:
        for anchor in (a for case in passage.extraction.cases for remark in case.remarks for a in remark.anchors):
            if changes := _learnt(term := self._term(passage.field, anchor.term_id), anchor):
                place = {"record_id": passage.record_id, "start": anchor.start, "end": anchor.end}
                yield self._change(offset, passage, term, changes, **place)

    def define(self, offset: int, entry: TermDefined) -> Iterator[Event]:
        term = self._term(entry.field, entry.term_id)
        aliases = [self._term(entry.field, each) for each in dict.fromkeys(entry.alias_ids) if each != term.term_id]
        if reason := _refusal(term, aliases, entry):
            yield Refused(**following(entry, offset), reason=reason)
            return
        ids = [alias.term_id for alias in aliases]
        yield self._change(offset, entry, term, {"definition": entry.id, "aliases": ids})
        for dropped in (each for each in term.aliases if each not in ids):
            yield self._change(offset, entry, self._term(entry.field, dropped), {"alias_of": None})
        for added in (alias for alias in aliases if not alias.alias_of):
            yield self._change(offset, entry, added, {"alias_of": term.term_id})

    def _term(self, field: str, term_id: str) -> Term:
        return self.terms.get(f"{field}/{term_id}") or Term(field=field, term_id=term_id)

    def _change(self, offset: int, fact: Event, term: Term, changes: dict[str, Any], **place: Any) -> TermAligned:
        term = self.terms[f"{term.field}/{term.term_id}"] = term.model_copy(
            update={"version": term.version + 1, **changes}
        )
        envelope = following(fact, offset, term.term_id, term.version)
        return TermAligned(**envelope, term=term, left_open=left_open(term), **place)


def _learnt(term: Term, anchor: Anchor) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if anchor.stands_for not in (None, term.term_id, *term.readings):
        changes["readings"] = [*term.readings, anchor.stands_for]
    if anchor.dimension not in (None, *term.dimensions):
        changes["dimensions"] = [*term.dimensions, anchor.dimension]
    return changes


def _refusal(term: Term, aliases: list[Term], entry: TermDefined) -> str | None:
    if entry.version != term.version:
        return f"the edit saw version {entry.version}, but the term is at version {term.version}: look again"
    if term.alias_of:
        return "that is an alias of another term: find that with `fieldlore glossary --search`, and edit it"
    if any(alias.alias_of not in (None, term.term_id) or alias.aliases for alias in aliases):
        return "one of the aliases belongs to another term, or has aliases of its own: edit that term first"
    return None
