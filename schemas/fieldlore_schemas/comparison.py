"""What is compared in consolidation, and what comes of it."""

from typing import Literal

from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.envelope import Record
from fieldlore_schemas.passages import Kind

Relation = Literal["agreement", "different_conditions", "conflict", "unresolved", "unrelated"]

NEAR = 0.35  # the cosine below which two statements are about different things


class Advice(Record):
    statement: str
    when: list[str]
    unless: list[str]
    conditions: Conditions


class Worded(Advice):
    asset_id: str
    wording_id: str
    kind: Kind


class Neighbour(Worded):
    cosine: float
    same_record: bool
    same_people: bool
    same_audience: bool


class Neighbourhood(Worded):
    """An asset that is due for comparison, with its nearest neighbours, nearest first."""

    field: str
    due_at: int
    neighbours: list[Neighbour]


class Judgment(Record):
    """How an asset relates to the one named. The reason holds none of their words."""

    asset_id: str
    wording_id: str
    relation: Relation
    reason: str
    judge: str
