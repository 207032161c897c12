"""publish and records."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.output import AsJson, Wait, console, fail_with, lines, plain, show, show_one
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
records = typer.Typer(help="List records, print their text, or retry those that failed.")
app.add_typer(records, name="records")

COLUMNS = "record_id path status assets reason"


@app.command()
def publish(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders.")],
    practitioner: Annotated[str | None, typer.Option(help="Whose experience it is. By default, yours.")] = None,
    field: Annotated[str, typer.Option(help="See `fieldlore fields`.")] = "general",
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Publish work records. Exits with 1 if any failed."""
    client = Client()
    _report(client, client.publish(paths, practitioner=practitioner, field=field), wait, as_json)


@records.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().records(), as_json, "record_id path practitioner field status assets reason", "No records yet.")


@records.command()
def text(record_id: str, as_json: AsJson = False) -> None:
    """Print the text that evidence offsets refer to."""
    found = Client().record_text(record_id)
    if as_json or sys.stdout.isatty():
        show_one({"record_id": record_id, "text": found}, as_json, lambda _: plain(found))
    else:
        sys.stdout.buffer.write(found.encode())


@records.command()
def retry(
    record_ids: Annotated[list[str] | None, typer.Argument(help="By default, all that failed.")] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Read failed records again."""
    client = Client()
    _report(client, client.retry(record_ids), wait, as_json)


def _report(client: Client, sent: list[Json], wait: bool, as_json: bool) -> None:
    ended = []
    for record in _with_progress(client.settled(sent), len(sent)) if wait else sent:
        ended.append(record)
        if as_json:
            lines([record])
    if not as_json:
        show(ended, False, COLUMNS, "There was nothing to send.")
    fail_with([f"{record['path']}: {record['reason']}" for record in ended if record["status"] == "failed"])


def _with_progress(records: Iterable[Json], total: int) -> Iterable[Json]:
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        return records
    from rich.progress import track

    return track(records, "Distilling", total, console=console(errors=True), transient=True)
