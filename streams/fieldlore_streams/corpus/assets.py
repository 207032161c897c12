"""What can happen to one asset. Each function returns its next version, or says why there is none."""

from collections import Counter
from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.library import Asset, ReviewDecided, Status, Support, Verdict
from fieldlore_schemas.events.records import Candidate

# Each version lists its supports, so boilerplate that every row repeats would otherwise fill the log.
MOST_SUPPORTS, MOST_FROM_A_RECORD = 1000, 200
AFTER: dict[Verdict, Status] = {"approve": "active", "reject": "rejected", "revise": "candidate", "retire": "retired"}


def asset_id_of(field: str, candidate: Candidate) -> str:
    """Candidates that say the same words in one field are one asset."""
    return derive_id("a", field, candidate.fingerprint)


def proposed(field: str, candidate: Candidate, support: Support) -> Asset:
    return Asset(
        asset_id=asset_id_of(field, candidate),
        version=1,
        field=field,
        kind=candidate.kind,
        status="candidate",
        wording_id=candidate.candidate_id,
        supports=[support],
    )


def supported(asset: Asset, offered: list[Support], again: bool) -> Asset | None:
    """A practitioner who repeats themselves within a record adds nothing. A new extraction renews their support."""
    kept = [] if asset.outdated else asset.supports
    supports = {(each.record_id, each.practitioner): each for each in kept}
    of_record = Counter(each.record_id for each in kept)
    for each in offered:
        if (each.record_id, each.practitioner) not in supports:
            if len(supports) >= MOST_SUPPORTS or of_record[each.record_id] >= MOST_FROM_A_RECORD:
                continue
            of_record[each.record_id] += 1
        earlier = supports.setdefault((each.record_id, each.practitioner), each)
        if again and earlier.publication != each.publication:
            supports[each.record_id, each.practitioner] = each
    if list(supports.values()) == kept:
        return None
    status = "candidate" if asset.outdated and asset.status == "retired" else asset.status
    return _next(asset, supports=list(supports.values()), status=status, outdated=False)


def without_record(asset: Asset, record_id: str) -> Asset:
    """With no support left, an approved asset goes back to review and an unreviewed one retires.

    Both keep their old evidence, so that a reviewer can see what the record used to say.
    """
    left = [each for each in asset.supports if each.record_id != record_id]
    if left:
        return _next(asset, supports=left)
    fallback: dict[Status, Status] = {"active": "candidate", "candidate": "retired"}
    return _next(asset, status=fallback.get(asset.status, asset.status), outdated=True)


def passed_over(asset: Asset, record_id: str, publication: str) -> bool:
    """Whether a new extraction of the record left this asset out, and no reviewer's work would be lost with it."""
    untouched = asset.status == "candidate" and not asset.reviewed
    return untouched and all(each.publication != publication for each in asset.supports if each.record_id == record_id)


def reviewed(asset: Asset, review: ReviewDecided) -> Asset | str:
    if review.version != asset.version:
        return f"the review saw version {review.version}, but the asset is at version {asset.version}: look again"
    if review.verdict != "revise":
        status = AFTER[review.verdict]
        return (
            f"the asset is already {status}" if asset.status == status else _next(asset, status=status, reviewed=True)
        )
    if not (review.wording or review.kind):
        return "a revision must change the wording or the kind"
    wording_id = review.id if review.wording else asset.wording_id
    return _next(asset, status=AFTER["revise"], kind=review.kind or asset.kind, wording_id=wording_id, reviewed=True)


def _next(asset: Asset, **changes: Any) -> Asset:
    return asset.model_copy(update={"version": asset.version + 1, **changes})
