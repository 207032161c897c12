"""ask, check, gaps and mcp."""

from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.options import Facts, Release
from fieldlore.cli.output import OUTDATED, AsJson, plain, show, show_one
from fieldlore.client import Client
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.console import RenderableType

app = typer.Typer()

QUOTED = 3


@app.command()
def ask(
    question: str,
    facts: Facts = None,
    agent: Annotated[str | None, typer.Option(help="The agent that asks.")] = None,
    field: Annotated[str | None, typer.Option(help="By default, every field.")] = None,
    release: Release = None,
    tokens: Annotated[int, typer.Option(help="Roughly the most that the assets may take.")] = 2000,
    decide: Annotated[bool, typer.Option("--decide", help="Also guess yes, no or ask, from the best asset.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find the approved experience that bears on a question, or abstain."""
    show_one(
        Client().ask(question, facts=facts, agent=agent, field=field, release=release, tokens=tokens, decide=decide),
        as_json,
        described,
    )


@app.command()
def check(
    action: str,
    facts: Facts = None,
    agent: str | None = None,
    field: str | None = None,
    escalate: Annotated[bool, typer.Option("--escalate", help="Put it to a person unless it is allowed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check a planned action against the constraints. Exits with 1 unless it is allowed."""
    found = Client().check_action(action, facts=facts, agent=agent, field=field, escalate=escalate)
    show_one(
        found, as_json, lambda each: plain("\n".join([f"{each['verdict']}. {each['reason']}", *each["questions"]]))
    )
    if found["verdict"] != "allowed":
        raise typer.Exit(1)


@app.command()
def gaps(field: str | None = None, limit: int = 50, as_json: AsJson = False) -> None:
    """List the questions that the libraries could not answer, and still cannot."""
    show(Client().gaps(field=field, limit=limit), as_json, "question field times awaiting_review", "No gaps.")


@app.command()
def mcp(agent: Annotated[str | None, typer.Option(help="The one agent that it speaks for.")] = None) -> None:
    """Serve MCP on standard input and output."""
    from fieldlore.mcp_server import create_server

    create_server(lambda _: Client(), agent).run()


def described(answer: Json) -> RenderableType:
    from rich.console import Group
    from rich.table import Table

    cited = Table.grid(padding=(0, 1, 1, 0))
    for number, asset in enumerate(
        {each["asset_id"]: each for each in (*answer["assets"], *answer["constraints"])}.values(), 1
    ):
        title = plain(f"fieldlore {asset['asset_id']} · {asset['kind'].replace('_', ' ')} · {asset['topic']}", "cyan")
        if asset["outdated"]:
            title.append(f" ({OUTDATED})", "yellow")
        cited.add_row(f"[{number}]", Group(title, plain(asset["statement"], "bold"), *sources(asset)))
    footer = plain(f"\nfieldlore audit trace {answer['interaction_id']}", "dim")
    said = [] if answer["text"].startswith("[1] ") else [plain(answer["text"].split("\n\n[1] ")[0] + "\n", "yellow")]
    return Group(*said, cited, footer)


def sources(asset: Json) -> list[RenderableType]:
    quoted = [
        plain(
            f"“{' '.join(each['quote'].split())}” ({each['practitioner']}, {each['record_id']}, {each['where']})", "dim"
        )
        for each in asset["evidence"][:QUOTED]
    ]
    more = len(asset["evidence"]) - QUOTED
    return [*quoted, plain(f"and {more} more", "dim")] if more > 0 else [*quoted]
