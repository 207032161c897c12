"""glossary."""

from typing import Annotated

import typer

from fieldlore.cli.options import Reviewer, filled
from fieldlore.cli.output import AsJson, Limit, show
from fieldlore.client import Client

app = typer.Typer()
glossary = typer.Typer(help="List or edit a field's terms, with their aliases and units.")
app.add_typer(glossary, name="glossary")

COLUMNS = "term aliases unit units mentions left_open"


@glossary.callback(invoke_without_command=True)
def listed(
    context: typer.Context,
    field: str = "general",
    search: str = "",
    only_open: Annotated[bool, typer.Option("--open", help="Only what alignment has left to a reviewer.")] = False,
    limit: Limit = 200,
    as_json: AsJson = False,
) -> None:
    if not context.invoked_subcommand:
        found = Client().glossary(field=field, search=search, open=only_open, limit=limit)
        show(found, as_json, COLUMNS, f"No terms in {field}. Name another field with --field.")


@glossary.command()
def define(
    term: str,
    field: str = "general",
    aliases: Annotated[
        list[str] | None, typer.Option("--alias", help="Replaces your aliases. Give '' for none.")
    ] = None,
    unit: Annotated[str | None, typer.Option(help="The unit that it is measured in.")] = None,
    meaning: str | None = None,
    reviewer: Reviewer = None,
    as_json: AsJson = False,
) -> None:
    """Make a term the standard one."""
    entry = Client().define_term(
        term, field=field, aliases=filled(aliases), unit=unit, meaning=meaning, reviewer=reviewer
    )
    show([entry], as_json, COLUMNS)


@glossary.command()
def remove(term: str, field: str = "general", reviewer: Reviewer = None, as_json: AsJson = False) -> None:
    """Take out what is no term of the field."""
    show(
        [Client().define_term(term, field=field, aliases=[], retired=True, reviewer=reviewer)], as_json, "term retired"
    )
