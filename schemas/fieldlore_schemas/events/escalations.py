"""What goes to a person, who may be asked, and what they replied."""

from typing import Literal

from fieldlore_schemas.envelope import Name, Sealable, Share, Text

Conduct = Literal["cooperated", "lapsed", "bad_faith"]


class EscalationFact(Sealable):
    @property
    def key(self) -> str:
        return "escalations"


class ExpertVerified(EscalationFact):
    """An administrator has seen a person's credentials in a field."""

    name: Name
    field: Name
    expertise: Share
    credentials: Text


class ConductObserved(EscalationFact):
    """What an expert did, which moves the trust in them."""

    name: Name
    conduct: Conduct
    reason: Text


class Escalated(EscalationFact):
    """Its id is that of the interaction. With no `experts`, it is for the field's reviewers."""

    field: Name
    agent: Name
    question: Text
    draft: Text  # what the agent would have said or done
    reason: str
    experts: list[str]
    restricted: bool  # it rests on what not every agent may see
    quotes: list[str]  # what its question comes from, and so what the record of a reply rests on


class ExpertReplied(EscalationFact):
    """The expert has accepted the notice of attribution. The first reply holds."""

    escalation_id: Name
    expert: Name
    pass_rate: Share | None
    answer: Text
    record_id: str | None
