"""The default extractor and the judge on pieces of text, with nothing stored."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from fieldlore_schemas.comparison import Advice
from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.applicability import Weigher, applies
from fieldlore_workers.compare.judge import Judge
from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.extract.page import Page, page_of
from fieldlore_workers.extract.proposals import conditions, exceptions, joined
from fieldlore_workers.extract.sentences import Sentence, located
from fieldlore_workers.extract.vetting import proposals_on
from fieldlore_workers.extractor import refusal_on
from fieldlore_workers.operators import conditions_of
from fieldlore_workers.read import Unreadable, read

Json = dict[str, Any]

THREADS = min(os.cpu_count() or 1, 4)
CONDITIONS = ("trigger", "prerequisite", "exception", "stop")


class Preview:
    def __init__(self) -> None:
        self.labeller = Labeller(THREADS)

    @cached_property
    def _judging(self) -> tuple[Embedder, Judge]:
        return Embedder(THREADS), Judge(THREADS)

    @cached_property
    def _weigher(self) -> Weigher:
        return Weigher(Embedder(THREADS))

    def applies(self, rule: str, question: str, scenario: str, history: list[Json]) -> Json:
        return dict(applies(self._weigher, self.labeller, rule, question, scenario, history))

    def compare(self, one: str, other: str) -> Json:
        embedder, judge = self._judging
        ours, theirs = embedder.embed([one, other])
        relation, reason = judge.relate(self._advice(one), self._advice(other), float(ours @ theirs))
        return {"relation": relation, "reason": reason}

    def _advice(self, text: str) -> Advice:
        """The text as one statement, with the conditions that extraction would give it."""
        pages = (page_of(passage, self.labeller) for passage in _passages(text))
        said = [(page, sentence) for page in pages for here in page.blocks for sentence in here.sentences]
        statement = joined([sentence for _, sentence in said])
        when, unless = ([clause for each in said for clause in find(*each)] for find in (conditions, exceptions))
        return Advice(statement=statement, when=when, unless=unless, conditions=conditions_of(statement, when, unless))

    def extract(self, text: str) -> Json:
        """The text is read as Markdown, as standard input is by `publish`."""
        pages = [(page_of(passage, self.labeller), passage) for passage in _passages(text)]
        said = [(page, sentence) for page, _ in pages for here in page.blocks for sentence in here.sentences]
        return {
            "assets": [
                _asset(each)
                for page, passage in pages
                for each in proposals_on(page, self.labeller)
                if not refusal_on(page, passage, each)
            ],
            "conditional": any(page.of(sentence).has("conditional") for page, sentence in said),
            "triggers": [{"start": start, "end": end} for each in said for start, end in _triggers(*each)],
        }


def _passages(text: str) -> list[Passage]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(text.encode("utf-8-sig"))
        try:
            return list(read(Path(file.name), "text.md"))
        except Unreadable:
            return []


def _triggers(page: Page, sentence: Sentence) -> Iterator[tuple[int, int]]:
    labels = page.of(sentence)
    found = [clause for clause in labels.clauses if clause.role in CONDITIONS]
    causes = [clause for clause in labels.clauses if clause.role == "reason" and labels.has("conditional")]
    return (located(sentence, clause.start, clause.end) for clause in found or causes)


def _asset(proposal: Proposal) -> Json:
    own = {name: getattr(proposal, name) for name in ("kind", "statement", "topic", "when", "unless")}
    return own | {
        "status": "candidate",
        "conditions": conditions_of(proposal.statement, proposal.when, proposal.unless).model_dump(),
        "parts": [part._asdict() for part in proposal.parts],
        "evidence": [asdict(each) for each in proposal.evidence],
    }
