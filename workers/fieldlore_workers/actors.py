"""What runs in Ray's workers: reading a file, and turning a passage into candidates."""

import resource
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.records import (
    Candidate,
    Extraction,
    RecordPublished,
    RefusedProposal,
    Span,
    Usage,
    Wording,
)
from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.wording import word

if TYPE_CHECKING:
    from fieldlore_workers.language_model import Endpoint

READER_BYTES = 8 << 30


class Reader:
    """Reads one record at a time, a passage for each call, so that a large file is never held whole."""

    def __init__(self, blobs: Blobs) -> None:
        if sys.platform == "linux":  # a file that unfolds without end then fails alone, and takes nothing with it
            resource.setrlimit(resource.RLIMIT_DATA, (READER_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
        self.blobs = blobs
        self.passages: Iterator[Passage] = iter(())

    def open(self, record: RecordPublished) -> None:
        self.passages = self._read(record)

    def next(self) -> Passage | None:
        return next(self.passages, None)

    def _read(self, record: RecordPublished) -> Iterator[Passage]:
        from fieldlore_workers.read import read

        with self.blobs.local(record.blob) as path:
            yield from read(path, record.path, record.reading)


class Extractor:
    """Whichever extractor proposes, the same operators decide what becomes a candidate."""

    def __init__(self, endpoint: "Endpoint | None") -> None:
        from fieldlore_workers.embed import Embedder

        self.embedder, self.model = Embedder(), None
        if endpoint:
            from fieldlore_workers.language_model import ModelExtractor

            self.model = ModelExtractor(endpoint)

    def extract(self, record: RecordPublished, passage: Passage) -> Extraction:
        from fieldlore_workers.operators import refusal_of

        name, proposals, usage = self._propose(passage)
        judged = [(proposal, refusal_of(proposal, passage)) for proposal in proposals]
        passed = [proposal for proposal, refusal in judged if not refusal]
        candidates = [_candidate(record, *each) for each in zip(passed, word(self.embedder, passed), strict=True)]
        refused = [
            RefusedProposal(
                **asdict(refusal), statement=each.statement, where=each.evidence[0].where if each.evidence else ""
            )
            for each, refusal in judged
            if refusal
        ]
        return Extraction(extractor=name, candidates=candidates, refused=refused, usage=usage)

    def _propose(self, passage: Passage) -> tuple[str, list[Proposal], Usage]:
        from fieldlore_workers.extract import EXTRACTOR, extract

        if not self.model:
            return EXTRACTOR, extract(passage), Usage()
        found = self.model.extract(passage)
        return self.model.name, found.proposals, Usage(**{name: getattr(found, name) for name in Usage.model_fields})


def _candidate(record: RecordPublished, proposal: Proposal, wording: Wording) -> Candidate:
    spans = [Span(start=each.start, end=each.end, quote=each.quote, where=each.where) for each in proposal.evidence]
    words = " ".join(unicodedata.normalize("NFC", proposal.statement).split()).rstrip(".!。")
    fingerprint = derive_id("f", proposal.kind, words[:1].lower() + words[1:])  # "5 mW" is not "5 MW"
    return Candidate(
        candidate_id=derive_id("c", record.id, fingerprint, [(span.start, span.end) for span in spans]),
        fingerprint=fingerprint,
        kind=proposal.kind,
        practitioner=(proposal.practitioner or record.practitioner)[:256],
        happened_at=proposal.happened_at or record.happened_at,
        wording=wording,
        evidence=spans,
    )
