"""What a publisher can say about how a file is to be read."""

from typing import Literal

from pydantic import Field

from fieldlore_schemas.envelope import Record

DateOrder = Literal["unstated", "day_first", "month_first"]


class Reading(Record):
    """Whatever is left out is worked out from the file."""

    text_columns: list[str] = Field(default_factory=list)
    practitioner_column: str | None = None
    date_column: str | None = None
    date_order: DateOrder = "unstated"
    interviewers: list[str] = Field(default_factory=list)
    is_advice: bool = False  # it was given as advice, so it is proposed whole if nothing is found in it
