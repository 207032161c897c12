"""The library fold: candidates and reviews in, asset versions and records' fates out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.envelope import Event, following
from fieldlore_schemas.events.glossary import TermDefined
from fieldlore_schemas.events.library import Asset, AssetChanged, ReviewDecided, Support
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_schemas.events.records import (
    Candidate,
    Fate,
    PassageExtracted,
    RecordExtracted,
    RecordFailed,
    RecordRepeated,
    RecordSettled,
)
from fieldlore_schemas.fold import Output
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.corpus.assets import asset_id_of, passed_over, proposed, reviewed, supported, without_record
from fieldlore_streams.corpus.glossary import Glossary
from fieldlore_streams.corpus.shelf import Shelf

CHANGE = {"approve": "approved", "reject": "rejected", "revise": "revised", "retire": "retired"}


class Library:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.assets = Ledger(Asset, entries)
        self.shelf, self.glossary = Shelf(entries), Glossary(entries)
        self.supported_by: dict[str, set[str]] = defaultdict(set)
        for asset in self.assets.values():
            self._index(asset)

    def apply(self, fact: One | Run) -> list[Output]:
        match fact:
            case One(offset, PassageExtracted() as passage) if self.shelf.holds(passage.record_id) == passage.again:
                return [*self._consolidate(offset, passage), *self.glossary.align(offset, passage)]
            case One(offset, RecordExtracted() as record):
                return list(self._complete(offset, record))
            case One(offset, RecordRepeated() as record):
                return list(self._move_on(offset, record, "duplicate"))
            case One(offset, RecordFailed() as record):
                return [self._settle(offset, record, "failed")]
            case One(offset, ReviewDecided() as review):
                return [self._review(offset, review)]
            case One(offset, TermDefined() as entry):
                return list(self.glossary.define(offset, entry))
        return []

    def take_changes(self) -> dict[str, bytes]:
        return self.assets.take_changes() | self.shelf.take_changes() | self.glossary.terms.take_changes()

    def _consolidate(self, offset: int, passage: PassageExtracted) -> Iterator[AssetChanged]:
        if not passage.again:
            self.shelf.begin(passage.source, passage.record_id)
        alike: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in passage.extraction.candidates:
            alike[asset_id_of(passage.field, candidate)].append(candidate)
        for asset_id, candidates in alike.items():
            offered = [
                Support(
                    candidate_id=each.candidate_id,
                    record_id=passage.record_id,
                    publication=passage.cause or "",
                    practitioner=each.practitioner,
                )
                for each in candidates
            ]
            if asset_id not in self.assets:
                yield self._change(offset, passage, proposed(passage.field, candidates[0], offered[0]), "proposed")
            if stronger := supported(self.assets[asset_id], offered, passage.again):
                yield self._change(offset, passage, stronger, "supported")

    def _complete(self, offset: int, record: RecordExtracted) -> Iterator[Event]:
        held = self.shelf.holds(record.record_id)
        if not record.again:
            self.shelf.finish(record.record_id)
            yield from self._move_on(offset, record, "duplicate" if held else "done")
        elif held:
            yield from self._renew(offset, record)
        else:
            yield self._settle(offset, record, "duplicate")  # it has been replaced since

    def _move_on(self, offset: int, record: RecordExtracted | RecordRepeated, fate: Fate) -> Iterator[Event]:
        given_up = self.shelf.move_on(record.source, record.record_id)
        for record_id in given_up:
            yield from self._withhold(offset, record, record_id, set(self.supported_by[record_id]))
        yield self._settle(offset, record, fate, self.shelf.at(record.source).version, next(iter(given_up), None))

    def _renew(self, offset: int, record: RecordExtracted) -> Iterator[Event]:
        found = (self.assets[asset_id] for asset_id in self.supported_by[record.record_id])
        dropped = {asset.asset_id for asset in found if passed_over(asset, record.record_id, record.cause or "")}
        yield from self._withhold(offset, record, record.record_id, dropped)
        yield self._settle(offset, record, "done", self.shelf.at(record.source).version)

    def _withhold(self, offset: int, fact: Event, record_id: str, asset_ids: set[str]) -> Iterator[Event]:
        self.supported_by[record_id] -= asset_ids
        for asset_id in sorted(asset_ids):
            yield self._change(offset, fact, without_record(self.assets[asset_id], record_id), "lost_support")

    def _settle(
        self,
        offset: int,
        end: RecordExtracted | RecordRepeated | RecordFailed,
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
