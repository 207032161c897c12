"""Every asset of a partition. Each change passes through `put`, which keeps statuses and links true on both sides."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from fieldlore_schemas.envelope import Event, following
from fieldlore_schemas.events.library import Asset, AssetChanged, Change, ComparisonsMoved, Link, Status, Tie
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.corpus.assets import altered, is_live

DISPUTES = ("conflict", "unresolved")
MIRRORED: dict[Tie, Tie] = {"preferred": "passed_over", "passed_over": "preferred"}
MOST_LINKS = 20
IDS_TO_AN_EVENT = 1000


class Cause(NamedTuple):
    fact: Event
    offset: int

    def envelope(self, *subject: object) -> dict[str, Any]:
        return following(self.fact, self.offset, *subject)


class Progress(BaseModel):
    """How far an asset's present words are with being compared."""

    stage: Literal["fresh", "due", "done"]
    due_at: int = -1


class Holdings:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.assets, self.progress = Ledger(Asset, entries), Ledger(Progress, entries)
        self.supported_by: dict[str, set[str]] = defaultdict(set)
        for asset in self.assets.values():
            self._index(None, asset)

    def __getitem__(self, asset_id: str) -> Asset:
        return self.assets[asset_id]

    def take_changes(self) -> dict[str, bytes]:
        return self.assets.take_changes() | self.progress.take_changes()

    def heirs(self, asset_id: str) -> list[Asset]:
        """The asset, or what it has been merged or split into."""
        asset = self[asset_id]
        return [heir for each in asset.successors for heir in self.heirs(each)] or [asset]

    def rivals(self, asset: Asset) -> list[Asset]:
        return [self[link.asset_id] for link in asset.links if link.relation in DISPUTES]

    def put(self, cause: Cause, asset: Asset, change: Change) -> Iterator[AssetChanged]:
        before = self.assets.get(asset.asset_id)
        keeps_meaning = change == "withdrawn" and asset.approved  # another record has the same words
        is_new = not before or (before.wording_id != asset.wording_id and not keeps_meaning) or not is_live(before)
        dropped = [link for link in asset.links if link.relation != "distinct"] if is_new or not is_live(asset) else []
        asset = altered(asset, links=[link for link in asset.links if link not in dropped])
        yield self._store(cause, asset, change)
        if is_new and is_live(asset):
            self.progress[asset.asset_id] = Progress(stage="fresh")
        for link in dropped:
            yield self._store(cause, _relinked(self[link.asset_id], asset.asset_id, None), "unlinked")
        for rival in self.rivals(asset):
            if rival.status != self._status(rival):
                yield self._store(cause, rival, "disputed" if asset.approved else "unlinked")

    def link(self, cause: Cause, one: str, other: str, relation: Tie, reason: str) -> Iterator[AssetChanged]:
        ends = [(one, other, relation), (other, one, MIRRORED.get(relation, relation))]
        is_full = max(len(self[one].links), len(self[other].links)) >= MOST_LINKS
        if is_full and relation in ("agreement", "alternative") and not self.tie(one, other):
            return
        for own, far, tie in ends:
            linked = _relinked(self[own], far, Link(asset_id=far, relation=tie, reason=reason))
            yield self._store(cause, linked, "disputed" if relation in DISPUTES else "linked")

    def tie(self, one: str, other: str) -> Tie | None:
        return next((link.relation for link in self[one].links if link.asset_id == other), None)

    def fall_due(self, cause: Cause, asset_ids: Iterable[str], publication: str = "") -> Iterator[ComparisonsMoved]:
        fresh = sorted({each for each in asset_ids if self.progress[each].stage == "fresh"})
        for each in fresh:
            self.progress[each] = Progress(stage="due", due_at=cause.offset)
        for start in range(0, len(fresh), IDS_TO_AN_EVENT):
            some = fresh[start : start + IDS_TO_AN_EVENT]
            yield ComparisonsMoved(**cause.envelope("due", start), asset_ids=some, publication=publication, done=False)

    def excuse(self, cause: Cause, asset_ids: list[str]) -> Iterator[ComparisonsMoved]:
        """These have no words left to compare."""
        due = [each for each in asset_ids if self.progress[each].stage == "due"]
        for each in asset_ids:
            self.progress[each] = Progress(stage="done")
        for start in range(0, len(due), IDS_TO_AN_EVENT):
            some = due[start : start + IDS_TO_AN_EVENT]
            yield ComparisonsMoved(**cause.envelope("excused", start), asset_ids=some, publication="", done=True)

    def _store(self, cause: Cause, asset: Asset, change: Change) -> AssetChanged:
        before = self.assets.get(asset.asset_id)
        asset = altered(asset, version=before.version + 1 if before else 1, status=self._status(asset))
        self.assets[asset.asset_id] = asset
        self._index(before, asset)
        return AssetChanged(**cause.envelope(asset.asset_id, asset.version), asset=asset, change=change)

    def _status(self, asset: Asset) -> Status:
        """An unreviewed newcomer only flags an approved asset. Two approved rivals are both out of use."""
        if asset.status in ("rejected", "retired"):
            return asset.status
        if any(rival.approved or not asset.approved for rival in self.rivals(asset)):
            return "disputed"
        return "active" if asset.approved else "candidate"

    def _index(self, before: Asset | None, asset: Asset) -> None:
        was, now = _records(before) if before else set(), _records(asset)
        for record_id in was - now:
            self.supported_by[record_id].discard(asset.asset_id)
        for record_id in now - was:
            self.supported_by[record_id].add(asset.asset_id)


def _records(asset: Asset) -> set[str]:
    return set() if asset.outdated or asset.successors else {support.record_id for support in asset.supports}


def _relinked(asset: Asset, other: str, link: Link | None) -> Asset:
    return altered(asset, links=[*(each for each in asset.links if each.asset_id != other), *filter(None, [link])])
