"""Options that say how a file is to be read."""

from typing import Annotated

import typer

TextColumns = Annotated[list[str] | None, typer.Option("--text-column", help="A column that holds the experience.")]
PractitionerColumn = Annotated[str | None, typer.Option(help="The column that says whose each row is.")]
DateColumn = Annotated[str | None, typer.Option(help="The column that says when each row happened.")]
DateOrder = Annotated[str | None, typer.Option(help="day-first or month-first, where dates do not show which.")]
Interviewers = Annotated[list[str] | None, typer.Option("--interviewer", help="A speaker who only asks.")]


def symbol(given: str | None) -> str | None:
    return given and given.lower().replace("-", "_")
