"""What an answer asserts: in words for people, and in numbers and hashes for the folds."""

from typing import Literal

from pydantic import Field

from fieldlore_schemas.envelope import Record, Text, Texts


class Interval(Record):
    """A closed interval in SI base units. An open end is null."""

    low: float | None = None
    high: float | None = None


class Condition(Record):
    """When a claim holds: the hash of the condition's words and dimension, and its numbers if it has any."""

    id: str
    interval: Interval | None = None


class Claim(Record):
    """An assertion without its words.

    Values compare only within one sort and dimension. A quantity has an interval, a complexity class or a choice
    has terms (hashes), and a stance is affirmed or not. A calculation is judged alone, never against another.
    """

    subject_id: str
    sort: Literal["quantity", "complexity", "stance", "choice", "calculation"]
    dimension: str = ""
    interval: Interval | None = None
    terms: list[str] = Field(default_factory=list)
    affirmed: bool = True
    advised: bool = False  # the amount is what something should be, not what it is
    conditions: list[Condition] = Field(default_factory=list)


class Assertion(Record):
    """One thing that an answer says. Its type is its claim's sort, "premise", or what the caller named it."""

    type: str
    subject: Text
    value: Text
    conditions: Texts
    quote: Text
    claim: Claim
    disproved: bool = False
    disproof: Text = ""
