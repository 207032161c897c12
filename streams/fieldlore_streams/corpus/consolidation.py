"""What a judge's comparisons do to the library: merge, link as alternatives, or open a dispute."""

from collections.abc import Iterator

from fieldlore_schemas.comparison import Judgment, Relation
from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.library import Asset, AssetChanged, AssetsCompared, ComparisonsMoved, Tie
from fieldlore_streams.corpus.assets import MOST_SUPPORTS, UNAPPROVED, altered, is_live, supported
from fieldlore_streams.corpus.holdings import Cause, Holdings, Progress

TIES: dict[Relation, Tie] = {
    "agreement": "agreement",
    "different_conditions": "alternative",
    "conflict": "conflict",
    "unresolved": "unresolved",
}
ADVICE = {"rule", "best_practice"}


def consolidate(held: Holdings, cause: Cause, compared: AssetsCompared) -> Iterator[Event]:
    """A comparison of words that have changed since, or one that was applied before, is passed over."""
    done = []
    for each in compared.comparisons:
        progress = held.progress.get(each.asset_id)
        if not progress or progress.due_at not in (each.due_at, -1):
            continue
        done.append(each.asset_id)
        if progress.stage == "due":
            held.progress[each.asset_id] = Progress(stage="done", due_at=each.due_at)
            for judgment in sorted(each.judgments, key=lambda judgment: judgment.relation != "agreement"):
                yield from _apply(held, cause, each.asset_id, judgment)
    yield ComparisonsMoved(**cause.envelope("done"), asset_ids=done, publication="", done=True)


def merge(held: Holdings, cause: Cause, kept: Asset, lost: Asset) -> Iterator[AssetChanged]:
    """The disputes of the one that goes pass to the one that stays, so that a merge hides none."""
    disputes = [link for link in lost.links if held[link.asset_id] in held.rivals(lost)]
    yield from held.put(cause, altered(lost, **UNAPPROVED, status="retired", successors=[kept.asset_id]), "merged")
    kept = held[kept.asset_id]
    yield from held.put(cause, supported(kept, lost.supports) or kept, "supported")
    for link in disputes:
        if link.asset_id != kept.asset_id and not held.tie(kept.asset_id, link.asset_id):
            yield from held.link(cause, kept.asset_id, link.asset_id, link.relation, link.reason)


def _apply(held: Holdings, cause: Cause, asset_id: str, judgment: Judgment) -> Iterator[AssetChanged]:
    named = held.assets.get(judgment.asset_id)
    if judgment.relation not in TIES or not named or named.wording_id != judgment.wording_id:
        return
    (one, *more), (other, *others) = held.heirs(asset_id), held.heirs(judgment.asset_id)
    tie = held.tie(one.asset_id, other.asset_id)
    if more or others or one is other or not (is_live(one) and is_live(other)) or tie not in (None, "agreement"):
        return
    # Agreement is not passed along a chain of merges, each step of which may lose a little.
    is_direct = (one.asset_id, other.asset_id) == (asset_id, judgment.asset_id)
    kept, lost = sorted((one, other), key=lambda asset: _standing(held, asset), reverse=True)
    if judgment.relation == "agreement" and is_direct and _may_merge(kept, lost):
        yield from merge(held, cause, kept, lost)
    elif tie != TIES[judgment.relation]:
        yield from held.link(cause, one.asset_id, other.asset_id, TIES[judgment.relation], judgment.reason)


def _standing(held: Holdings, asset: Asset) -> tuple[bool, bool, int, int]:
    due_at = held.progress[asset.asset_id].due_at
    return asset.approved, asset.reviewed, len(asset.supports), -due_at if due_at >= 0 else -(2**63)


def _may_merge(kept: Asset, lost: Asset) -> bool:
    """No reviewer's work and no supporter is lost by it."""
    is_alike = kept.kind == lost.kind or {kept.kind, lost.kind} == ADVICE
    is_plain = not (lost.reviewed or lost.approved) and all(each.said_as == lost.asset_id for each in lost.supports)
    return is_alike and is_plain and len(kept.supports) + len(lost.supports) <= MOST_SUPPORTS
