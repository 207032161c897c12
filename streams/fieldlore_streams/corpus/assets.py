"""What can happen to an asset's supports. Each function returns it changed; `Holdings` gives that its version."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.library import Asset, Support
from fieldlore_schemas.events.records import Candidate

# Each version lists its supports, so boilerplate that every row repeats would otherwise fill the log.
MOST_SUPPORTS, MOST_FROM_A_RECORD = 1000, 200
UNAPPROVED: dict[str, Any] = {"approved": False, "endorsers": [], "endorsed_to": "approve", "awaited": 0}


def asset_id_of(field: str, candidate: Candidate) -> str:
    """Candidates that say the same words in one field are one asset."""
    return derive_id("a", field, candidate.fingerprint)


def altered(asset: Asset, **changes: Any) -> Asset:
    return asset.model_copy(update=changes)


def is_live(asset: Asset) -> bool:
    """Whether it is in use or awaits review, and so can agree or clash with another."""
    return asset.status not in ("rejected", "retired") and (asset.approved or not asset.outdated)


def proposed(field: str, candidate: Candidate, support: Support) -> Asset:
    return Asset(
        asset_id=asset_id_of(field, candidate),
        version=0,
        field=field,
        kind=candidate.kind,
        status="candidate",
        wording_id=candidate.candidate_id,
        worded_from=support.record_id,
        supports=[support],
    )


def supported(asset: Asset, offered: Iterable[Support], again: bool = False) -> Asset | None:
    """A practitioner who repeats their words within a record adds nothing. A new extraction renews their support."""
    kept = [] if asset.outdated else asset.supports
    supports = {_source(each): each for each in kept}
    of_record = Counter(each.record_id for each in kept)
    for each in offered:
        if _source(each) not in supports:
            if len(supports) >= MOST_SUPPORTS or of_record[each.record_id] >= MOST_FROM_A_RECORD:
                continue
            of_record[each.record_id] += 1
        earlier = supports.setdefault(_source(each), each)
        if again and earlier.publication != each.publication:
            supports[_source(each)] = each
    if list(supports.values()) == kept:
        return None
    status = "candidate" if asset.outdated and asset.status == "retired" else asset.status
    return with_words(altered(asset, supports=list(supports.values()), status=status, outdated=False))


def with_words(asset: Asset) -> Asset:
    """One whose words were withdrawn takes a remaining supporter's, if it can the same ones."""
    if asset.worded_from or not asset.supports:
        return asset
    chosen = min(asset.supports, key=lambda each: each.said_as != asset.asset_id)
    words = {"wording_id": chosen.candidate_id, "worded_from": chosen.record_id, "reviser": None}
    is_same = chosen.said_as == asset.asset_id and not asset.reviser
    return altered(asset, **words, **({} if is_same else UNAPPROVED))


def after_withdrawal(asset: Asset, record_ids: set[str]) -> Asset | None:
    """Unlike a replaced record, a withdrawn one does not stay as evidence."""
    left = [each for each in asset.supports if each.record_id not in record_ids]
    worded_from = "" if asset.worded_from in record_ids else asset.worded_from
    if (left, worded_from) == (asset.supports, asset.worded_from):
        return None
    if left:
        return with_words(
            altered(asset, supports=left, worded_from=worded_from, approved=asset.approved and asset.reviewed)
        )
    status = "rejected" if asset.status == "rejected" else "retired"
    return altered(asset, **UNAPPROVED, supports=[], worded_from="", status=status, outdated=True)


def _source(support: Support) -> tuple[str, str, str]:
    return support.record_id, support.practitioner, support.said_as


def without_record(asset: Asset, record_id: str) -> Asset:
    """With no support left, an approved asset goes back to review and an unreviewed one retires.

    A policy's approval rested on the supports, so it goes with any of them. The last support stays as
    evidence, so that a reviewer can see what the record used to say.
    """
    if left := [each for each in asset.supports if each.record_id != record_id]:
        return altered(asset, supports=left, approved=asset.approved and asset.reviewed)
    retires = not asset.approved and asset.status in ("candidate", "disputed")
    return altered(asset, **UNAPPROVED, status="retired" if retires else asset.status, outdated=True)


def passed_over(asset: Asset, record_id: str, publication: str) -> bool:
    """Whether a new extraction of the record left this asset out, and no reviewer's work would be lost with it."""
    untouched = is_live(asset) and not (asset.reviewed or asset.approved)
    return untouched and all(each.publication != publication for each in asset.supports if each.record_id == record_id)
