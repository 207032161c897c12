"""assertions, contradictions and corrections."""

import sys
from typing import Annotated

import typer

from fieldlore.cli.output import AsJson, Limit, console, lines, show, table
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
assertions = typer.Typer(help="Check agents' answers for contradictions, and report what tests have shown.")
app.add_typer(assertions, name="assertions")

Words = Annotated[str, typer.Argument(help="The text, or - for standard input.", show_default=False)]
Claims = Annotated[list[str] | None, typer.Option("--claim", help="A ready-made assertion, as SUBJECT=VALUE.")]
InField = Annotated[str, typer.Option()]
CONTRADICTIONS = "agent field kind severity verified said against"


@assertions.callback(invoke_without_command=True)
def listed(
    context: typer.Context,
    agent: str | None = None,
    field: str | None = None,
    limit: Limit = 1000,
    as_json: AsJson = False,
) -> None:
    if not context.invoked_subcommand:
        found = Client().assertions(agent=agent, field=field, limit=limit)
        show(found, as_json, "agent field type subject value conditions", "No assertions.")


@assertions.command()
def check(
    agent: Annotated[str, typer.Option()],
    field: InField,
    text: Words = "",
    claims: Claims = None,
    conversation: str | None = None,
    pass_rate: Annotated[float | None, typer.Option(help="The answer's score, if it has one.")] = None,
    as_json: AsJson = False,
) -> None:
    """Hold an agent's answer against itself, its earlier answers, test results and the active assets."""
    more = {"assertions": _ready(claims), "conversation": conversation, "pass_rate": pass_rate}
    _report(Client().check_answer(_read(text), agent=agent, field=field, wait=True, **more), as_json)


@assertions.command()
def result(field: InField, text: Words = "", claims: Claims = None, as_json: AsJson = False) -> None:
    """Report what a test has shown. Agents that say otherwise, before or after, are corrected."""
    _report(Client().report_result(_read(text), field=field, assertions=_ready(claims), wait=True), as_json)


@app.command()
def contradictions(
    agent: str | None = None, field: str | None = None, limit: Limit = 1000, as_json: AsJson = False
) -> None:
    """List contradictions, newest first. One that is not verified is a dispute."""
    show(Client().contradictions(agent=agent, field=field, limit=limit), as_json, CONTRADICTIONS, "No contradictions.")


@app.command()
def corrections(
    agent: str | None = None, field: str | None = None, limit: Limit = 1000, as_json: AsJson = False
) -> None:
    """List the verified contradictions that still hold."""
    show(
        Client().corrections(agent=agent, field=field, limit=limit),
        as_json,
        "agent field times text",
        "No corrections.",
    )


def _read(text: str) -> str:
    return sys.stdin.read() if text == "-" else text


def _ready(claims: list[str] | None) -> list[Json]:
    return [dict(zip(("subject", "value"), claim.partition("=")[::2], strict=True)) for claim in claims or ()]


def _report(checked: Json, as_json: bool) -> None:
    if as_json:
        lines([checked])
        return
    show(
        checked["assertions"], False, "type subject value conditions", "No assertion was found. Give some with --claim."
    )
    console().print(
        "", table(checked["contradictions"], CONTRADICTIONS) if checked["contradictions"] else "No contradictions."
    )
