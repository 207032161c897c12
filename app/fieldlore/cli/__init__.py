"""The command line. Its commands are thin: each calls the client and shows the result."""

import os
import sys

import typer

from fieldlore.cli import (
    answers,
    assertions,
    audit,
    calibration,
    cases,
    confidence,
    demo,
    evaluation,
    glossary,
    governance,
    inbox,
    library,
    preview,
    records,
    releases,
    review,
    running,
    skills,
)
from fieldlore.connection import FieldloreError
from fieldlore_infra.errors import StackError

app = typer.Typer(
    help="Reviewed, traceable rules from experts' records, and live confidence in the agents that use them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (
    demo,
    running,
    records,
    cases,
    library,
    review,
    releases,
    skills,
    glossary,
    answers,
    inbox,
    confidence,
    assertions,
    calibration,
    evaluation,
    audit,
    governance,
    preview,
):
    app.add_typer(module.app)


def main() -> None:
    try:
        app()
    except (FieldloreError, StackError) as error:
        from fieldlore.cli.output import complain

        complain(str(error))
        sys.exit(1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
