"""The six elements of a case, and the nine layers of extraction."""

from typing import Literal

from fieldlore_schemas.envelope import Name, Record, Text

Element = Literal["context", "cues", "judgment", "action", "boundaries", "outcome"]
Layer = Literal[
    "knowledge", "attention", "judgment", "decision", "association", "anticipation", "monitoring", "habit", "constraint"
]

DISTINCTIONS: dict[Element, tuple[str, ...]] = {
    "context": ("observed", "assumed"),
    "cues": ("seen", "reported", "inferred"),
    "judgment": ("practitioner",),  # a model's reading is never stored as part of a case
    "action": ("planned", "attempted", "completed"),
    "boundaries": ("mandatory", "preferred"),
    "outcome": ("expected", "reported", "verified"),
}


class Anchor(Record):
    """A mention of a term. Spellings that differ only in case, hyphens or number have one `term_id`."""

    start: int
    end: int
    term_id: str
    term: Text
    stands_for: str | None = None  # the id of the term that the record spells this abbreviation out as
    unit: Text = ""  # of the amount that the sentence gives it
    dimension: str | None = None  # null with no amount, and empty where the unit cannot be converted


class Remark(Record):
    """A sentence that bears on its case."""

    start: int
    end: int
    where: Text
    elements: list[str]  # such as "cues/reported"
    layers: list[Layer]
    anchors: list[Anchor]
    refers_to: int | None  # the start of the sentence that its "it" or "this" points to


class Case(Record):
    """What one passage holds of a case."""

    case_id: Name
    title: Text
    practitioner: Name
    remarks: list[Remark]
