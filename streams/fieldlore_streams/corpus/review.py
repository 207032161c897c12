"""Reviewers' decisions, and the policy that says how many an approval takes."""

import unicodedata
from collections.abc import Iterator

from fieldlore_schemas.envelope import Event, derive_id
from fieldlore_schemas.events.library import Asset, AssetChanged, Policy, ReviewDecided, Seen
from fieldlore_schemas.events.pipeline import Refused
from fieldlore_streams.corpus.assets import UNAPPROVED, altered, is_live, with_words
from fieldlore_streams.corpus.consolidation import merge
from fieldlore_streams.corpus.holdings import Cause, Holdings

APPROVING = ("approve", "resolve", "keep_both")


def reviewers_needed(policy: Policy, high_stakes: bool) -> int:
    return policy.reviewers or (2 if high_stakes else 1)


def authors_may_review(policy: Policy, high_stakes: bool) -> bool:
    return not high_stakes if policy.authors_may_review is None else policy.authors_may_review


def decide(held: Holdings, cause: Cause, review: ReviewDecided, policy: Policy) -> Iterator[Event]:
    if reason := _stale(held, review) or _out_of_order(held, review) or _ineligible(held, review, policy):
        yield Refused(**cause.envelope(), reason=reason)
        return
    asset = altered(held[review.asset_id], reviewed=True)
    match review.verdict:
        case "reject":
            yield from held.put(cause, altered(asset, **UNAPPROVED, status="rejected"), "rejected")
        case "retire":
            yield from held.put(cause, altered(asset, **UNAPPROVED, status="retired"), "retired")
        case "reopen":
            yield from held.put(cause, altered(asset, **UNAPPROVED, status="candidate"), "reopened")
        case "revise":
            yield from held.put(cause, _revised(asset, review), "revised")
        case "merge":
            for other in review.others:
                yield from merge(held, cause, held[asset.asset_id], altered(held[other.asset_id], reviewed=True))
        case "split":
            yield from (_cut if review.pieces else _unmerge)(held, cause, asset, review)
        case _:
            yield from _endorse(held, cause, asset, review, reviewers_needed(policy, review.high_stakes))


def by_policy(held: Holdings, cause: Cause, asset: Asset, policy: Policy) -> Iterator[AssetChanged]:
    is_waiting = asset.status == "candidate" and not (asset.reviewed or asset.outdated or asset.failed_in)
    if not (policy.approve_from and is_waiting and held.progress[asset.asset_id].stage == "done"):
        return
    if len({person(each.practitioner) for each in asset.supports}) >= policy.approve_from:
        yield from held.put(cause, altered(asset, approved=True), "approved_by_policy")


def _stale(held: Holdings, review: ReviewDecided) -> str | None:
    for seen in (Seen(asset_id=review.asset_id, version=review.version), *review.others):
        asset = held.assets.get(seen.asset_id)
        if not asset or asset.field != review.field:
            return f"{seen.asset_id} is no asset of {review.field}, and one decision keeps to one field"
        if seen.version != asset.version:
            return f"the review saw version {seen.version}, but the asset is at version {asset.version}: look again"
        if asset.successors:
            return f"{asset.asset_id} has become {', '.join(asset.successors)}: decide on that"
        if not asset.worded_from:
            return f"the words of {asset.asset_id} have been withdrawn"
    return None


def _out_of_order(held: Holdings, review: ReviewDecided) -> str | None:
    asset, others = held[review.asset_id], [held[each.asset_id] for each in review.others]
    match review.verdict:
        case "approve" if asset.status == "disputed":
            rivals = ", ".join(rival.asset_id for rival in held.rivals(asset))
            return f"it is disputed by {rivals}: settle that with `fieldlore review resolve`"
        case "approve" if asset.approved and not asset.failed_in:
            return "the asset is already active"
        case "reject" | "retire" if asset.status == {"reject": "rejected", "retire": "retired"}[review.verdict]:
            return f"the asset is already {asset.status}"
        case "reopen" if asset.status in ("candidate", "disputed") and not (asset.approved or asset.awaited):
            return "the asset already awaits review"
        case "resolve" | "keep_both" if not held.rivals(asset):
            return "the asset is in no dispute"
        case "revise" if not (review.wording or review.kind):
            return "a revision must change the wording or the kind"
        case "merge" if len({each.asset_id for each in (asset, *others)}) <= max(1, len(others)):
            return "a merge takes two or more different assets"
        case "merge" if any(one in held.rivals(other) for one in (asset, *others) for other in others):
            return "they are in dispute, so one cannot support the other: settle it with `fieldlore review resolve`"
        case "merge" | "split" if not all(map(is_live, (asset, *others))):
            return "only assets that are in use or await review can be merged or split"
        case "split" if not review.pieces and not _merged_into(held, asset):
            return "nothing was merged into it: give the statements to split it into"
    return None


def _ineligible(held: Holdings, review: ReviewDecided, policy: Policy) -> str | None:
    asset, reviewer = held[review.asset_id], person(review.reviewer)
    if review.verdict not in APPROVING:
        return None
    authors = {person(name) for name in (asset.reviser or "", *(each.practitioner for each in asset.supports))}
    if reviewer in authors and not authors_may_review(policy, review.high_stakes):
        return f"{review.reviewer} is an author of it, and this field needs other reviewers"
    if reviewer in map(person, _endorsers(asset, review)) and len(asset.endorsers) < reviewers_needed(
        policy, review.high_stakes
    ):
        return f"{review.reviewer} has already approved it, and another reviewer is awaited"
    return None


def _endorsers(asset: Asset, review: ReviewDecided) -> list[str]:
    """Those who are waiting for others to decide as this review does."""
    return asset.endorsers if asset.awaited and asset.endorsed_to == review.verdict else []


def _endorse(held: Holdings, cause: Cause, asset: Asset, review: ReviewDecided, needed: int) -> Iterator[AssetChanged]:
    endorsers = list(dict.fromkeys([*_endorsers(asset, review), review.reviewer]))
    own = {"endorsers": endorsers, "endorsed_to": review.verdict, "awaited": max(0, needed - len(endorsers))}
    if own["awaited"]:
        status = asset.status if is_live(asset) else "candidate"
        yield from held.put(cause, altered(asset, **own, status=status), "endorsed")
        return
    for rival in held.rivals(asset) if review.verdict != "approve" else ():
        if review.verdict == "keep_both":
            yield from held.link(cause, asset.asset_id, rival.asset_id, "alternative", "a reviewer keeps both")
        else:
            overruled = altered(held[rival.asset_id], **UNAPPROVED, status="rejected", reviewed=True)
            yield from held.put(cause, overruled, "rejected")
    approved = altered(held[asset.asset_id], **own, status="active", approved=True, reviewed=True, failed_in=[])
    yield from held.put(cause, approved, "approved")


def _revised(asset: Asset, review: ReviewDecided) -> Asset:
    words = {"kind": review.kind or asset.kind, "wording_id": review.id if review.wording else asset.wording_id}
    return altered(asset, **UNAPPROVED, **words, status="candidate", reviser=review.reviewer, failed_in=[])


def _cut(held: Holdings, cause: Cause, asset: Asset, review: ReviewDecided) -> Iterator[AssetChanged]:
    """Each piece keeps the whole's evidence."""
    ids = [derive_id("a", review.id, number) for number in range(len(review.pieces))]
    yield from held.put(cause, altered(asset, **UNAPPROVED, status="retired", successors=ids), "split")
    for number, asset_id in enumerate(ids):
        piece = altered(_revised(asset, review), asset_id=asset_id, wording_id=review.piece_id(number), links=[])
        yield from held.put(cause, piece, "split")


def _unmerge(held: Holdings, cause: Cause, asset: Asset, _: ReviewDecided) -> Iterator[AssetChanged]:
    """What was merged into it stands alone again, with the supports that were said in its words."""
    freed = _merged_into(held, asset)
    taken = {support for own in freed.values() for support in own}
    kept = [each for number, each in enumerate(asset.supports) if number not in taken]
    left = altered(asset, supports=kept) if kept else altered(asset, **UNAPPROVED, outdated=True)
    yield from held.put(cause, left, "split")
    for asset_id, own in freed.items():
        supports = [asset.supports[number] for number in own]
        alone = altered(held[asset_id], status="candidate", successors=[], supports=supports, outdated=False)
        yield from held.put(cause, with_words(alone), "split")
        yield from held.link(cause, asset.asset_id, asset_id, "distinct", "a reviewer split them")


def _merged_into(held: Holdings, asset: Asset) -> dict[str, list[int]]:
    """The places of its supports, by the asset that each came in with."""
    found: dict[str, list[int]] = {}
    for number, support in enumerate(asset.supports):
        earlier = held[support.said_as]
        while len(earlier.successors) == 1 and earlier.successors != [asset.asset_id]:
            earlier = held[earlier.successors[0]]
        if earlier.successors == [asset.asset_id]:
            found.setdefault(earlier.asset_id, []).append(number)
    return found


def person(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
