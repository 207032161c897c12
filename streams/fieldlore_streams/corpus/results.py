"""The results of the answers that used an asset: they send it back to review, or decide between two rivals."""

import math
from collections.abc import Iterator, Mapping

from pydantic import BaseModel

from fieldlore_schemas.events.library import AnswerScored, Asset, AssetChanged
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.corpus.assets import UNAPPROVED, altered
from fieldlore_streams.corpus.holdings import Cause, Holdings

RECENT = 10
# An answer uses several assets and an agent errs by itself, so one or two failures say little about any one of them.
LEAST_FAILURES, FAILING_SHARE = 4, 0.7
LEAST_COMPARED = 5
Z = 1.645  # one-sided, 95%


class Track(BaseModel):
    """Since the asset was last approved."""

    since: int = 0  # the version
    count: int = 0
    passed: float = 0
    recent: list[tuple[str, float]] = []

    def after(self, interaction_id: str, pass_rate: float) -> Track:
        recent = [*self.recent[1 - RECENT :], (interaction_id, pass_rate)]
        return Track(since=self.since, count=self.count + 1, passed=self.passed + pass_rate, recent=recent)

    @property
    def failures(self) -> list[str]:
        return [interaction_id for interaction_id, pass_rate in self.recent if pass_rate < 0.5]

    def bound(self, side: int) -> float:
        """Of its pass rate, by Wilson's score interval."""
        spread = Z * math.sqrt(self.passed * max(0, 1 - self.passed / self.count) + Z**2 / 4)
        return (self.passed + Z**2 / 2 + side * spread) / (self.count + Z**2)


class Results:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.tracks = Ledger(Track, entries)

    def begin(self, asset: Asset) -> None:
        """A reviewer who approves an asset again has weighed its past."""
        self.tracks[asset.asset_id] = Track(since=asset.version)

    def count(self, held: Holdings, cause: Cause, scored: AnswerScored) -> Iterator[AssetChanged]:
        for used in scored.used:
            track = self.tracks.get(used.asset_id)
            if track and used.version >= track.since and held[used.asset_id].approved:
                track = self.tracks[used.asset_id] = track.after(scored.interaction_id, scored.pass_rate)
                if len(track.failures) >= max(LEAST_FAILURES, FAILING_SHARE * len(track.recent)):
                    yield from self._send_back(held, cause, held[used.asset_id])
                yield from self.compare(held, cause, used.asset_id)

    def compare(self, held: Holdings, cause: Cause, asset_id: str) -> Iterator[AssetChanged]:
        """Of two approved rivals, one is preferred where their results clearly differ. A ban is left to people."""
        for rival in held.rivals(held[asset_id]):
            pair = (held[asset_id], rival)
            if all(each.approved and each.kind != "constraint" and self._is_tried(each) for each in pair):
                worse, better = sorted(pair, key=lambda each: self.tracks[each.asset_id].bound(0))
                if self.tracks[better.asset_id].bound(-1) > self.tracks[worse.asset_id].bound(1):
                    yield from held.link(cause, better.asset_id, worse.asset_id, "preferred", "its results are better")
                    failures = self.tracks[worse.asset_id].failures
                    yield from held.put(
                        cause, altered(held[worse.asset_id], **UNAPPROVED, failed_in=failures), "failing"
                    )

    def _is_tried(self, asset: Asset) -> bool:
        return self.tracks[asset.asset_id].count >= LEAST_COMPARED

    def _send_back(self, held: Holdings, cause: Cause, asset: Asset) -> Iterator[AssetChanged]:
        """A constraint keeps blocking meanwhile."""
        if not asset.failed_in:
            withdrawn = {} if asset.kind == "constraint" else UNAPPROVED
            failures = self.tracks[asset.asset_id].failures
            yield from held.put(cause, altered(asset, **withdrawn, failed_in=failures), "failing")
