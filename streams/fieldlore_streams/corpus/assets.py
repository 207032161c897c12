"""What can happen to one asset. Each function returns its next version, or says why there is none."""

from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.library import Asset, ReviewDecided, Status, Support, Verdict
from fieldlore_schemas.events.records import Candidate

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


def supported(asset: Asset, offered: list[Support]) -> Asset | None:
    """A practitioner who repeats themselves within a record adds nothing."""
    kept = [] if asset.outdated else asset.supports
    supports = {(each.record_id, each.practitioner): each for each in kept}
    for each in offered:
        supports.setdefault((each.record_id, each.practitioner), each)
    if len(supports) == len(kept):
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


def reviewed(asset: Asset, review: ReviewDecided) -> Asset | str:
    if review.version != asset.version:
        return f"the review saw version {review.version}, but the asset is at version {asset.version}: look again"
    if review.verdict != "revise":
        status = AFTER[review.verdict]
        return f"the asset is already {status}" if asset.status == status else _next(asset, status=status)
    if not (review.wording or review.kind):
        return "a revision must change the wording or the kind"
    wording_id = review.id if review.wording else asset.wording_id
    return _next(asset, status=AFTER["revise"], kind=review.kind or asset.kind, wording_id=wording_id)


def _next(asset: Asset, **changes: Any) -> Asset:
    return asset.model_copy(update={"version": asset.version + 1, **changes})
