"""What records do to the library: their candidates become assets or support, and a replaced record's support goes."""

from collections import defaultdict
from collections.abc import Iterator

from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.library import AssetChanged, Support
from fieldlore_schemas.events.records import (
    Candidate,
    Fate,
    PassageExtracted,
    RecordExtracted,
    RecordFailed,
    RecordRepeated,
    RecordSettled,
    RecordsWithdrawn,
)
from fieldlore_streams.corpus.assets import (
    after_withdrawal,
    asset_id_of,
    passed_over,
    proposed,
    supported,
    without_record,
)
from fieldlore_streams.corpus.holdings import Cause, Holdings
from fieldlore_streams.corpus.shelf import Shelf

End = RecordExtracted | RecordRepeated | RecordFailed


class Intake:
    def __init__(self, held: Holdings, shelf: Shelf) -> None:
        self.held, self.shelf = held, shelf

    def take(self, cause: Cause, passage: PassageExtracted) -> Iterator[AssetChanged]:
        if not passage.again:
            self.shelf.begin(passage.source, passage.record_id)
        alike: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in passage.extraction.candidates:
            alike[asset_id_of(passage.field, candidate)].append(candidate)
        for asset_id, candidates in alike.items():
            origin = {"record_id": passage.record_id, "publication": passage.cause or "", "said_as": asset_id}
            offered = [
                Support(candidate_id=each.candidate_id, practitioner=each.practitioner, **origin) for each in candidates
            ]
            if asset_id not in self.held.assets:
                yield from self.held.put(cause, proposed(passage.field, candidates[0], offered[0]), "proposed")
            for heir in self.held.heirs(asset_id):
                if stronger := supported(self.held[heir.asset_id], offered, passage.again):
                    yield from self.held.put(cause, stronger, "supported")

    def complete(self, cause: Cause, record: RecordExtracted) -> Iterator[Event]:
        held = self.shelf.holds(record.record_id)
        if not record.again:
            self.shelf.finish(record.record_id)
            yield from self.move_on(cause, record, "duplicate" if held else "done")
        elif held:
            yield from self._renew(cause, record)
        else:
            yield from self.settle(cause, record, "duplicate")  # it has been replaced since

    def move_on(self, cause: Cause, record: RecordExtracted | RecordRepeated, fate: Fate) -> Iterator[Event]:
        given_up = self.shelf.move_on(record.source, record.record_id)
        for record_id in given_up:
            yield from self._withhold(cause, record_id, set(self.held.supported_by[record_id]))
        yield from self.settle(cause, record, fate, self.shelf.at(record.source).version, next(iter(given_up), None))

    def settle(
        self, cause: Cause, end: End, fate: Fate, version: int = 0, replaces: str | None = None
    ) -> Iterator[Event]:
        """Its new assets are compared only now, so that they do not meet those of the version that it replaces."""
        publication, assets = end.cause or end.id, self.held.supported_by.get(end.record_id, set())
        yield from self.held.fall_due(cause, assets, publication)
        yield RecordSettled(
            **cause.envelope(),
            publication=publication,
            record_id=end.record_id,
            fate=fate,
            version=version,
            replaces=replaces,
            assets=len(assets),
        )

    def withdraw(self, cause: Cause, withdrawn: RecordsWithdrawn) -> Iterator[Event]:
        """Every asset is looked at, since words outlast the support of the record that they came from."""
        record_ids, changed = set(withdrawn.record_ids), list[str]()
        for record_id in withdrawn.record_ids:
            self.shelf.withdraw(record_id)
        for asset_id in sorted(name for name, asset in self.held.assets.items() if asset.field == withdrawn.field):
            if left := after_withdrawal(self.held[asset_id], record_ids):
                changed.append(asset_id)
                yield from self.held.put(cause, left, "withdrawn")
        yield from self.held.fall_due(cause, (each for each in changed if self.held[each].worded_from))
        yield from self.held.excuse(cause, [each for each in changed if not self.held[each].worded_from])

    def _renew(self, cause: Cause, record: RecordExtracted) -> Iterator[Event]:
        found = (self.held[asset_id] for asset_id in self.held.supported_by[record.record_id])
        dropped = {asset.asset_id for asset in found if passed_over(asset, record.record_id, record.cause or "")}
        yield from self._withhold(cause, record.record_id, dropped)
        yield from self.settle(cause, record, "done", self.shelf.at(record.source).version)

    def _withhold(self, cause: Cause, record_id: str, asset_ids: set[str]) -> Iterator[Event]:
        for asset_id in sorted(asset_ids):
            yield from self.held.put(cause, without_record(self.held[asset_id], record_id), "lost_support")
