"""The default extractor on a piece of text, with nothing stored."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.extract.page import Page, page_of
from fieldlore_workers.extract.sentences import Sentence, located
from fieldlore_workers.extract.vetting import proposals_on
from fieldlore_workers.extractor import refusal_on
from fieldlore_workers.operators import conditions_of
from fieldlore_workers.read import Unreadable, read

Json = dict[str, Any]

CONDITIONS = ("trigger", "prerequisite", "exception", "stop")


class Preview:
    def __init__(self) -> None:
        self.labeller = Labeller(threads=min(os.cpu_count() or 1, 4))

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
