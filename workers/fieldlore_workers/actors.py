"""What runs in Ray's workers: reading a file, and turning a passage into candidates."""

import resource
import sys
import unicodedata
from collections.abc import Iterator

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.records import Candidate, RecordPublished, Span, Wording
from fieldlore_schemas.passages import Passage, Proposal
from fieldlore_workers.wording import word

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
    def __init__(self) -> None:
        from fieldlore_workers.embed import Embedder

        self.embedder = Embedder()

    def candidates(self, record: RecordPublished, passage: Passage) -> tuple[str, list[Candidate]]:
        """The extractor's name, and what it found."""
        from fieldlore_workers.extract import EXTRACTOR, extract

        proposals = extract(passage)
        wordings = word(self.embedder, proposals)
        return EXTRACTOR, [_candidate(record, *each) for each in zip(proposals, wordings, strict=True)]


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
