"""Who may do what, and what people have taken back."""

from typing import Literal

from fieldlore_schemas.envelope import Event, Name, Record

Role = Literal["producer", "reviewer", "agent", "auditor", "administrator"]


class GovernanceFact(Event):
    @property
    def key(self) -> str:
        return "governance"


class TokenIssued(GovernanceFact):
    """A token, known by its digest, and what it may do."""

    name: Name
    roles: list[Role]
    fields: list[str]  # with none, all
    digest: str  # SHA-256 of the token, which is 256 random bits and is stored nowhere


class TokenRevoked(GovernanceFact):
    """The token opens nothing more."""

    token_id: Name


class Taken(Record):
    record_id: str
    field: str
    blob: str


class Withdrawn(GovernanceFact):
    """The decision. Each API process carries it out, and takes that up again after a crash."""

    records: list[Taken]
    owners: list[str]  # whose keys are to be destroyed: those records, and whatever else goes with them
