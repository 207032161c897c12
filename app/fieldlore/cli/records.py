"""publish and records."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.options import DateColumn, DateOrder, Interviewers, PractitionerColumn, TextColumns, symbol
from fieldlore.cli.output import AsJson, Wait, console, fail_with, lines, local_time, note, plain, show, show_one
from fieldlore.client import Client
from fieldlore.connection import Json
from fieldlore.publishing import About, files_in, send_all

app = typer.Typer()
records = typer.Typer(help="List records, print their text, or read them again.")
app.add_typer(records, name="records")

COLUMNS = "record_id path status assets reason"


@app.command()
def publish(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders, or - for standard input.")],
    practitioner: Annotated[
        str | None, typer.Option(help="Whose it is, where it does not say. By default, yours.")
    ] = None,
    field: Annotated[str, typer.Option(help="See `fieldlore fields`.")] = "general",
    wait: Wait = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep publishing what is added or changed.")] = False,
    name: Annotated[str | None, typer.Option(help="A file name for standard input. It gives the format.")] = None,
    happened_at: Annotated[
        str | None, typer.Option(parser=local_time, metavar="TIME", help="When it happened.")
    ] = None,
    consent: Annotated[str | None, typer.Option(help="advice or advice-and-training.")] = None,
    visible_to: Annotated[
        list[str] | None, typer.Option(help="An agent that may be told of it. * is all, as at first.")
    ] = None,
    text_columns: TextColumns = None,
    practitioner_column: PractitionerColumn = None,
    date_column: DateColumn = None,
    date_order: DateOrder = None,
    interviewers: Interviewers = None,
    reinstate: Annotated[bool, typer.Option("--reinstate", help="Take what was withdrawn before.")] = False,
    as_json: AsJson = False,
) -> None:
    """Publish work records. Exits with 1 if any failed."""
    about = About(
        practitioner=practitioner, field=field, happened_at=happened_at, consent=symbol(consent), visible_to=visible_to
    )
    about |= About(text_columns=text_columns, practitioner_column=practitioner_column, date_column=date_column)
    about |= About(date_order=symbol(date_order), interviewers=interviewers, reinstate=reinstate)
    piped, client = Path("-") in paths, Client()
    if (piped and (watch or len(paths) > 1)) or (name and not piped):
        raise typer.BadParameter("standard input (-) goes alone, without --watch, and only it takes --name")
    if watch:
        _follow(client.watch(paths, **about), as_json)
    elif piped:
        report(client, [client.publish_content(sys.stdin.buffer, name, **about)], wait, as_json)
    else:
        files = files_in(paths)
        sent = _with_progress("Sending", send_all(client.connection, files, about), len(files))
        report(client, list(sent), wait, as_json)


def _follow(ended: Iterable[Json], as_json: bool) -> None:
    note("Watching. Ctrl-C ends.")
    for record in ended:
        show_one(record, as_json, lambda each: plain("{status:9} {path}  {reason}".format(**each)))


@records.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        found = Client().records()
        show(
            map(_marked, found) if not as_json else found,
            as_json,
            "record_id path version practitioner field status assets reason",
            "No records yet.",
        )


def _marked(record: Json) -> Json:
    return (
        record | {"reason": f"replaced by {record['replaced_by']}", "assets": None} if record["replaced_by"] else record
    )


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
    report(client, client.retry(record_ids), wait, as_json)


@records.command()
def extract(
    record_ids: Annotated[list[str] | None, typer.Argument(help="By default, all that are done.")] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Extract records anew with the present extractor. Reviews are kept."""
    client = Client()
    report(client, client.extract_again(record_ids), wait, as_json)


@records.command()
def refusals(record_id: str, as_json: AsJson = False) -> None:
    """List what the extractor proposed and the operators refused."""
    show(Client().refusals(record_id), as_json, "where statement reason", "Nothing was refused.")


@records.command()
def usage(as_json: AsJson = False) -> None:
    """Show what the language model was asked for, and its cost."""
    show(
        Client().usage(),
        as_json,
        "extractor records chunks calls input_tokens output_tokens cost",
        "No model was used.",
    )


def report(client: Client, sent: list[Json], wait: bool, as_json: bool) -> None:
    ended = []
    for record in _with_progress("Distilling", client.settled(sent), len(sent)) if wait else sent:
        ended.append(record)
        if as_json:
            lines([record])
    if not as_json:
        show(ended, False, COLUMNS, "There was nothing to send.")
    fail_with(
        [
            f"{record['path'] or record['record_id']}: {record['reason'].removeprefix(record['path'] + ': ')}"
            for record in ended
            if record["status"] == "failed"
        ]
    )


def _with_progress(doing: str, records: Iterable[Json], total: int) -> Iterable[Json]:
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        return records
    from rich.progress import track

    return track(records, doing, total, console=console(errors=True), transient=True)
