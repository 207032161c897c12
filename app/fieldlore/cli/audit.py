"""audit."""

from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.output import AsJson, console, lines, plain, show, show_one
from fieldlore.client import Client
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.tree import Tree

app = typer.Typer()
audit = typer.Typer(help="Trace an answer to its sources, and remake the views from the log.", no_args_is_help=True)
app.add_typer(audit, name="audit")

LABELS = {
    "answer": "{decision} to “{question}”, {recorded_at}",
    "asset": "{kind} {asset_id}, version {version}: {statement}",
    "review": "{verdict} by {reviewer}, {recorded_at} {reason}",
    "extraction": "extracted by {extractor}",
    "record": "record {record_id}: {path}, by {practitioner}",
}


@audit.command()
def trace(subject: Annotated[str, typer.Argument(help="An interaction or asset id.")], as_json: AsJson = False) -> None:
    """Walk from an answer or an asset back to the words on the page."""
    links = Client().trace(subject)
    if as_json:
        lines(links)
    else:
        console().print(tree(links))


def tree(links: list[Json]) -> Tree:
    from rich.tree import Tree

    root = Tree("", hide_root=True, guide_style="dim")
    branches = {None: root}
    for link in links:
        label = plain(LABELS[link["type"]].format(**link), "bold" if link["type"] in ("answer", "asset") else "")
        branches[link["id"]] = branches[link["parent"]].add(label)
        for span in link["evidence"] if link["type"] == "extraction" else ():
            branches[link["id"]].add(plain("{where}, {start}–{end}: “{quote}”".format(**span), "cyan"))
    return root


@audit.command()
def rebuild(as_json: AsJson = False) -> None:
    """Remake every view from the facts in Kafka. The old views serve meanwhile."""
    show_one(Client().rebuild(), as_json, lambda done: f"Every view was remade from {done['facts']:,} facts.")


@audit.command("dead-letters")
def dead_letters(limit: int = 1000, as_json: AsJson = False) -> None:
    """List the messages that could not be used, newest first."""
    show(Client().dead_letters(limit), as_json, "recorded_at topic partition offset reason", "No dead letters.")
