"""Options that several commands share."""

import json
from typing import IO, Annotated

import typer

from fieldlore.client.calls import Which
from fieldlore.connection import FieldloreError, Json

TextColumns = Annotated[list[str] | None, typer.Option("--text-column", help="A column that holds the experience.")]
PractitionerColumn = Annotated[str | None, typer.Option(help="The column that says whose each row is.")]
DateColumn = Annotated[str | None, typer.Option(help="The column that says when each row happened.")]
DateOrder = Annotated[str | None, typer.Option(help="day-first or month-first, where dates do not show which.")]
Interviewers = Annotated[list[str] | None, typer.Option("--interviewer", help="A speaker who only asks.")]

KINDS = "rule, constraint, best_practice, negative_example, corner_case or skill."
Kinds = Annotated[list[str] | None, typer.Option("--kind", help=KINDS)]
Fields = Annotated[list[str] | None, typer.Option("--field")]
RecordId = Annotated[str | None, typer.Option("--record", help="Only this record's.")]
Practitioner = Annotated[str | None, typer.Option(help="Only what this person supports.")]
Match = Annotated[str | None, typer.Option(help="Only where the statement or topic holds these words.")]
Reviewer = Annotated[str | None, typer.Option(help="By default, you.")]
Facts = Annotated[list[str] | None, typer.Option("--fact", help="Something true of your situation.")]
Release = Annotated[str | None, typer.Option(help="As in this release.")]


def which(
    kind: list[str] | None, field: list[str] | None, practitioner: str | None, record_id: str | None, match: str | None
) -> Which:
    kinds = [symbol(each) or "" for each in kind or ()]
    return Which(kind=kinds, field=field, practitioner=practitioner, record_id=record_id, match=match)


def filled(texts: list[str] | None) -> list[str] | None:
    return [text for text in texts if text] if texts else None


def symbol(given: str | None) -> str | None:
    return given and given.lower().replace("-", "_")


def json_lines(file: IO[bytes]) -> list[Json]:
    found = []
    for number, line in enumerate(file, 1):
        try:
            found += [json.loads(line)] if line.strip() else []
        except ValueError:
            raise FieldloreError(f"line {number} of {file.name} is not JSON: give one object a line") from None
    return found
