"""Reviews, comparisons and results, and the assets that they make of candidates."""

from typing import Literal

from pydantic import Field

from fieldlore_schemas.comparison import Judgment
from fieldlore_schemas.envelope import Derived, Name, Record, Sealable, Share, Text
from fieldlore_schemas.events.records import LibraryFact, Wording
from fieldlore_schemas.passages import Kind

Status = Literal["candidate", "active", "disputed", "rejected", "retired"]
Verdict = Literal["approve", "reject", "revise", "retire", "resolve", "keep_both", "merge", "split", "reopen"]
Tie = Literal["agreement", "alternative", "conflict", "unresolved", "preferred", "passed_over", "distinct"]
Change = Literal[
    "proposed",
    "supported",
    "lost_support",
    "endorsed",
    "approved",
    "approved_by_policy",
    "rejected",
    "revised",
    "reopened",
    "retired",
    "merged",
    "split",
    "linked",
    "unlinked",
    "disputed",
    "failing",
    "withdrawn",
]


class Seen(Record):
    asset_id: Name
    version: int


class ReviewDecided(LibraryFact, Sealable):
    """A person's decision on the version of an asset that they saw."""

    asset_id: Name
    version: int
    verdict: Verdict
    reviewer: Name
    reason: Text
    high_stakes: bool = False  # as the field's terms then stood
    readers: list[str] = Field(default_factory=list)  # who could see the asset, and so may see new words for it
    kind: Kind | None = None
    wording: Wording | None = None
    others: list[Seen] = Field(default_factory=list)  # to merge into it
    pieces: list[Wording] = Field(default_factory=list)  # to split it into

    @property
    def owner(self) -> str | None:
        return None

    def piece_id(self, number: int) -> str:
        return f"{self.id}/{number}"


class Policy(Record):
    """How a field's assets are approved. Null leaves it to the field's stakes."""

    reviewers: int | None = Field(None, ge=1, le=10)
    authors_may_review: bool | None = None
    approve_from: int | None = Field(None, ge=1, le=1000)  # so many practitioners, and no dispute, need no reviewer


class PolicySet(LibraryFact):
    """A field's policy for reviews. It replaces the last one."""

    policy: Policy


class Comparison(Record):
    asset_id: str
    wording_id: str
    due_at: int
    judgments: list[Judgment]


class AssetsCompared(LibraryFact):
    """What the judge made of some assets and their neighbours. It is no review."""

    comparisons: list[Comparison]
    calls: int
    tokens: int


class AnswerScored(LibraryFact):
    """The result of an answer that used these assets."""

    interaction_id: Name
    pass_rate: Share
    used: list[Seen]


class Support(Record):
    candidate_id: str
    record_id: str
    publication: str
    practitioner: str
    said_as: str  # the asset that its own words make, which may have been merged into another


class Link(Record):
    asset_id: str
    relation: Tie
    reason: str


class Asset(Record):
    """An asset without its words, which stay in the candidate or review that `wording_id` names."""

    asset_id: str
    version: int
    field: str
    kind: Kind
    status: Status
    wording_id: str
    worded_from: str  # the record that its words come from, however revised. Empty once that is withdrawn
    supports: list[Support]
    reviewed: bool = False
    outdated: bool = False  # every record that supported it has a newer version that does not
    approved: bool = False  # it stays so while it is disputed
    endorsers: list[str] = Field(default_factory=list)
    endorsed_to: Verdict = "approve"
    awaited: int = 0  # the endorsements that it still needs, once it has one
    reviser: str | None = None
    links: list[Link] = Field(default_factory=list)
    successors: list[str] = Field(default_factory=list)  # what it was merged or split into
    failed_in: list[str] = Field(default_factory=list)  # the answers that sent it back to review


class AssetChanged(Derived):
    """A new version of an asset."""

    asset: Asset
    change: Change


class ComparisonsMoved(Derived):
    """These assets are due to be compared with their neighbours, or have been."""

    asset_ids: list[str]
    publication: str
    done: bool
