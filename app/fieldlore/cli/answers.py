"""ask."""

from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.options import Release
from fieldlore.cli.output import OUTDATED, AsJson, plain, show_one
from fieldlore.client import Client
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.console import RenderableType

app = typer.Typer()

QUOTED = 3


@app.command()
def ask(
    question: str,
    facts: Annotated[list[str] | None, typer.Option("--fact", help="Something true of your situation.")] = None,
    agent: Annotated[str | None, typer.Option(help="The agent that asks.")] = None,
    field: Annotated[str | None, typer.Option(help="By default, every field.")] = None,
    release: Release = None,
    as_json: AsJson = False,
) -> None:
    """Find the approved experience that bears on a question, or abstain."""
    show_one(Client().ask(question, facts=facts, agent=agent, field=field, release=release), as_json, described)


def described(answer: Json) -> "RenderableType":
    from rich.console import Group
    from rich.table import Table

    cited = Table.grid(padding=(0, 1, 1, 0))
    for number, asset in enumerate(answer["assets"], 1):
        title = plain(f"fieldlore {asset['asset_id']} · {asset['kind'].replace('_', ' ')} · {asset['topic']}", "cyan")
        if asset["outdated"]:
            title.append(f" ({OUTDATED})", "yellow")
        cited.add_row(f"[{number}]", Group(title, plain(asset["statement"], "bold"), *sources(asset)))
    footer = plain(f"\nfieldlore audit trace {answer['interaction_id']}", "dim")
    return Group(cited if answer["assets"] else plain(answer["text"], "yellow"), footer)


def sources(asset: Json) -> list["RenderableType"]:
    quoted = [
        plain(
            f"“{' '.join(each['quote'].split())}” ({each['practitioner']}, {each['record_id']}, {each['where']})", "dim"
        )
        for each in asset["evidence"][:QUOTED]
    ]
    more = len(asset["evidence"]) - QUOTED
    return [*quoted, plain(f"and {more} more", "dim")] if more > 0 else [*quoted]
