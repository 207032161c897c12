"""What the API answers with."""

from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.events.confidence import Gate, StepKind
from fieldlore_schemas.events.interactions import Decision
from fieldlore_schemas.events.library import Link, Status
from fieldlore_schemas.events.records import Consent
from fieldlore_schemas.events.runs import Clearance
from fieldlore_schemas.passages import Kind


class Record(TypedDict):
    record_id: str
    path: str
    status: Literal["queued", "done", "duplicate", "failed", "withdrawn"]
    reason: str
    field: str
    practitioner: str
    version: int
    replaces: str | None
    replaced_by: str | None
    assets: int
    characters: int
    extractor: str
    refused: int
    consent: Consent
    visible_to: list[str]
    publication: str
    happened_at: datetime
    recorded_at: datetime


class Evidence(TypedDict):
    record_id: str
    case_id: str
    start: int
    end: int
    quote: str
    where: str
    practitioner: str
    happened_at: datetime
    recorded_at: datetime


class Asset(TypedDict):
    asset_id: str
    version: int
    field: str
    kind: Kind
    status: Status
    outdated: bool
    statement: str
    topic: str
    when: list[str]
    unless: list[str]
    conditions: Conditions
    structure: dict[str, list[str]]
    practitioners: list[str]
    evidence: list[Evidence]
    links: list[Link]
    successors: list[str]
    endorsers: list[str]
    failed_in: list[str]


class Weighed(Asset):
    holds: bool | None


class Listed(Asset):
    scored: int
    pass_rate: float | None


class Awaiting(Listed):
    awaits: str
    questions: int


class Reviewed(TypedDict):
    asset_id: str
    applied: bool
    reason: str
    version: int | None
    status: Status | None
    awaits: str


class Answer(TypedDict):
    interaction_id: str
    decision: Decision
    verdict: str | None
    text: str
    assets: list[Weighed]
    constraints: list[Weighed]
    questions: list[str]
    reason: str


class Checked(TypedDict):
    interaction_id: str
    verdict: Clearance
    reason: str
    constraints: list[Asset]
    questions: list[str]
    escalated: bool


class Standing(TypedDict):
    agent: str
    field: str
    count: int
    confidence: float
    efficacy: float | None
    curiosity: float
    utility: float
    forecast: float
    confidence_floor: float
    gate: Gate
    reason: str
    kind: StepKind
    id: str
    pass_rate: float | None
    drift: int
    offset: int
    happened_at: datetime
    recorded_at: datetime


class Refusal(TypedDict):
    row: int
    reason: str


class Receipt(TypedDict):
    accepted: int
    refused: int
    refusals: list[Refusal]
    ignored_keys: list[str]
