"""What a publisher can say about how a file is to be read."""

from typing import Annotated, Literal

from pydantic import Field

from fieldlore_schemas.envelope import Record, Sealed, Texts

DateOrder = Literal["unstated", "day_first", "month_first"]


class Reading(Record):
    """Whatever is left out is worked out from the file."""

    text_columns: Texts = Field(default_factory=list)
    practitioner_column: Annotated[str | None, Sealed] = None
    date_column: Annotated[str | None, Sealed] = None
    date_order: DateOrder = "unstated"
    interviewers: Texts = Field(default_factory=list)
    is_advice: bool = False  # it was given as advice, so it is proposed whole if nothing is found in it
