"""The library fold: candidates and reviews in, asset versions and records' fates out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.envelope import Event, following
from fieldlore_schemas.events.library import Asset, AssetChanged, ReviewDecided, Support
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_schemas.events.records import (
    Candidate,
    Fate,
    PassageExtracted,
    RecordExtracted,
    RecordFailed,
    RecordSettled,
)
from fieldlore_schemas.fold import Output
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.corpus.assets import asset_id_of, proposed, reviewed, supported, without_record

CHANGE = {"approve": "approved", "reject": "rejected", "revise": "revised", "retire": "retired"}


class Source(BaseModel):
    """Where a record came from, and its latest version."""

    record_id: str
    version: int


class Library:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.assets = Ledger(Asset, entries)
        self.sources = Ledger(Source, entries)
        self.current = {source.record_id for source in self.sources.values()}
        self.supported_by: dict[str, set[str]] = defaultdict(set)
        for asset in self.assets.values():
            self._index(asset)

    def apply(self, fact: One | Run) -> list[Output]:
        match fact:
            case One(offset, PassageExtracted() as passage) if passage.record_id not in self.current:
                return list(self._consolidate(offset, passage))
            case One(offset, RecordExtracted() as record):
                return list(self._complete(offset, record))
            case One(offset, RecordFailed() as record):
                return [self._settle(offset, record, "failed")]
            case One(offset, ReviewDecided() as review):
                return [self._review(offset, review)]
        return []

    def take_changes(self) -> dict[str, bytes]:
        return self.assets.take_changes() | self.sources.take_changes()

    def _consolidate(self, offset: int, passage: PassageExtracted) -> Iterator[AssetChanged]:
        alike: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in passage.candidates:
            alike[asset_id_of(passage.field, candidate)].append(candidate)
        for asset_id, candidates in alike.items():
            offered = [
                Support(candidate_id=each.candidate_id, record_id=passage.record_id, practitioner=each.practitioner)
                for each in candidates
            ]
            if asset_id not in self.assets:
                yield self._change(offset, passage, proposed(passage.field, candidates[0], offered[0]), "proposed")
            if stronger := supported(self.assets[asset_id], offered):
                yield self._change(offset, passage, stronger, "supported")

    def _complete(self, offset: int, record: RecordExtracted) -> Iterator[Event]:
        if record.record_id in self.current:
            yield self._settle(offset, record, "duplicate")
            return
        earlier = self.sources.get(record.source)
        version = earlier.version + 1 if earlier else 1
        self.sources[record.source] = Source(record_id=record.record_id, version=version)
        self.current.add(record.record_id)
        if earlier:
            self.current.discard(earlier.record_id)
            for asset_id in sorted(self.supported_by[earlier.record_id]):
                weaker = without_record(self.assets[asset_id], earlier.record_id)
                yield self._change(offset, record, weaker, "lost_support")
            del self.supported_by[earlier.record_id]
        yield self._settle(offset, record, "done", version, earlier.record_id if earlier else None)

    def _settle(
        self,
        offset: int,
        end: RecordExtracted | RecordFailed,
        fate: Fate,
        version: int = 0,
        replaces: str | None = None,
    ) -> RecordSettled:
        return RecordSettled(
            **following(end, offset),
            publication=end.cause or end.id,
            record_id=end.record_id,
            fate=fate,
            version=version,
            replaces=replaces,
            assets=len(self.supported_by.get(end.record_id, ())),
        )

    def _review(self, offset: int, review: ReviewDecided) -> Event:
        asset = self.assets.get(review.asset_id)
        outcome = reviewed(asset, review) if asset else f"the field {review.field} has no asset {review.asset_id}"
        if isinstance(outcome, str):
            return Refused(**following(review, offset), reason=outcome)
        return self._change(offset, review, outcome, CHANGE[review.verdict])

    def _change(self, offset: int, fact: Event, asset: Asset, change: Any) -> AssetChanged:
        self.assets[asset.asset_id] = asset
        self._index(asset)
        return AssetChanged(**following(fact, offset, asset.asset_id, asset.version), asset=asset, change=change)

    def _index(self, asset: Asset) -> None:
        for support in () if asset.outdated else asset.supports:
            self.supported_by[support.record_id].add(asset.asset_id)
