"""Reviews, and the assets that candidates and reviews make."""

from typing import Literal

from fieldlore_schemas.envelope import Derived, Name, Record, Text
from fieldlore_schemas.events.records import LibraryFact, Wording
from fieldlore_schemas.passages import Kind

Status = Literal["candidate", "active", "disputed", "rejected", "retired"]
Verdict = Literal["approve", "reject", "revise", "retire"]


class ReviewDecided(LibraryFact):
    """A person's decision on the version of an asset that they saw."""

    asset_id: Name
    version: int
    verdict: Verdict
    reviewer: Name
    reason: Text
    kind: Kind | None = None
    wording: Wording | None = None


class Support(Record):
    candidate_id: str
    record_id: str
    publication: str
    practitioner: str


class Asset(Record):
    """An asset without its words, which stay in the candidate or review that `wording_id` names."""

    asset_id: str
    version: int
    field: str
    kind: Kind
    status: Status
    wording_id: str
    supports: list[Support]
    reviewed: bool = False
    outdated: bool = False  # every record that supported it has a newer version that does not


class AssetChanged(Derived):
    """A new version of an asset."""

    asset: Asset
    change: Literal["proposed", "supported", "approved", "rejected", "revised", "retired", "lost_support"]
