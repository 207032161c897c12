"""The Ray actor that turns a passage into candidates and cases, and compares assets."""

from __future__ import annotations  # Ray reads an actor's signatures, and one names a type that is imported late

import unicodedata
from dataclasses import asdict, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

from fieldlore_schemas.comparison import Neighbourhood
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
from fieldlore_workers.calibration.sieve import Sieve, features_of
from fieldlore_workers.compare.judge import Judge
from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import has_gpu
from fieldlore_workers.extract.assemble import as_given
from fieldlore_workers.extract.cases import case_id_of, cases_in
from fieldlore_workers.extract.labeller import SMALL_TALK, Labeller
from fieldlore_workers.extract.page import Page, page_of
from fieldlore_workers.extract.proposals import parts_of
from fieldlore_workers.extract.vetting import proposals_on
from fieldlore_workers.operators import Refusal, refusal_of
from fieldlore_workers.wording import word

if TYPE_CHECKING:
    from fieldlore_workers.language_model import Endpoint


class Extractor:
    """Whichever extractor proposes, the same operators decide what becomes a candidate."""

    def __init__(self, endpoint: Endpoint | None) -> None:
        device = "cuda" if has_gpu() else None
        self.embedder, self.labeller, self.model = Embedder(1, device), Labeller(1, device), None
        self.judge = Judge()
        if endpoint:
            from fieldlore_workers.language_model import ModelExtractor

            self.model = ModelExtractor(endpoint)

    def extract(self, record: RecordPublished, passage: Passage, sieve: bytes | None = None) -> Extraction:
        page = page_of(passage, self.labeller)
        name, proposals, usage = self._propose(page, passage)
        proposals = proposals or (as_given(page) if record.reading.is_advice else [])
        judged = [
            (each, refusal_of(each, passage) if record.reading.is_advice else refusal_on(page, passage, each))
            for each in proposals
        ]
        passed = [proposal for proposal, refusal in judged if not refusal]
        sifted = self._sifted(passed, Sieve.read(sieve)) if sieve and not record.reading.is_advice else []
        passed = [each for each in passed if each not in sifted]
        worded = zip(passed, word(self.embedder, passed), strict=True)
        return Extraction(
            extractor=f"{name}+{record.sieve[:8]}" if record.sieve else name,
            candidates=[_candidate(record, _case_id(record, page, each), each, wording) for each, wording in worded],
            cases=cases_in(page, record.record_id, record.practitioner),
            refused=[_refused(proposal, refusal) for proposal, refusal in judged if refusal]
            + list(map(_unwanted, sifted)),
            usage=usage,
        )

    def compare(self, due: list[Neighbourhood]) -> dict[str, Any]:
        """In this actor, since a process of its own would cost more memory than the judge does."""
        return self.judge.compare(due)

    def _sifted(self, proposals: list[Proposal], sieve: Sieve) -> list[Proposal]:
        if not (doubted := [each for each in proposals if each.kind != "skill"]):
            return []
        features = features_of(self.embedder, self.labeller, [(each.statement, each.topic) for each in doubted])
        return list(compress(doubted, ~sieve.keeps(features, [each.statement for each in doubted])))

    def _propose(self, page: Page, passage: Passage) -> tuple[str, list[Proposal], Usage]:
        if not self.model:
            return self.labeller.name, proposals_on(page, self.labeller), Usage()
        found = self.model.extract(passage)
        proposals = [replace(each, parts=parts_of(page, page.cited(each))) for each in found.proposals]
        return self.model.name, proposals, Usage(**{name: getattr(found, name) for name in Usage.model_fields})


def refusal_on(page: Page, passage: Passage, proposal: Proposal) -> Refusal | None:
    """A language model may find what the encoder misses, so only plain small talk is held against a proposal."""
    if refusal := refusal_of(proposal, passage):
        return refusal
    if any(page.is_warned(sentence) or page.of(sentence).bearing >= SMALL_TALK for sentence in page.cited(proposal)):
        return None
    return Refusal("claim_extraction", "The evidence is small talk or boilerplate.")


def _refused(proposal: Proposal, refusal: Refusal) -> RefusedProposal:
    where = proposal.evidence[0].where if proposal.evidence else ""
    return RefusedProposal(**asdict(refusal), statement=proposal.statement, where=where)


def _unwanted(proposal: Proposal) -> RefusedProposal:
    place = {"statement": proposal.statement, "where": proposal.evidence[0].where}
    return RefusedProposal(
        operator="learnt_from_reviews", reason="This field's reviewers reject the like of it.", **place
    )


def _case_id(record: RecordPublished, page: Page, proposal: Proposal) -> str:
    return case_id_of(record.record_id, page.holding(page.cited(proposal)[-1]).block)


def _candidate(record: RecordPublished, case_id: str, proposal: Proposal, wording: Wording) -> Candidate:
    spans = [Span(start=each.start, end=each.end, quote=each.quote, where=each.where) for each in proposal.evidence]
    words = " ".join(unicodedata.normalize("NFC", proposal.statement).split()).rstrip(".!。")
    fingerprint = derive_id("f", proposal.kind, words[:1].lower() + words[1:])  # "5 mW" is not "5 MW"
    return Candidate(
        candidate_id=derive_id("c", record.id, fingerprint, [(span.start, span.end) for span in spans]),
        fingerprint=fingerprint,
        kind=proposal.kind,
        case_id=case_id,
        practitioner=(proposal.practitioner or record.practitioner)[:256],
        happened_at=proposal.happened_at or record.happened_at,
        wording=wording,
        evidence=spans,
    )
