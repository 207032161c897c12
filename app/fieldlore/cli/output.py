"""JSON Lines for programs, tables for people. Users' text is never read as markup or terminal codes."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.connection import Json
from fieldlore.limits import POSITION

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
COLOURS = {
    **dict.fromkeys(("done", "active", "deployed", "open", "gate_opened"), "green"),
    **dict.fromkeys(("failed", "rejected", "closed", "disputed", "gate_closed", "drifted_down"), "red"),
    **dict.fromkeys(("queued", "candidate", "withdrawn", "silent"), "yellow"),
}
OUTDATED = "its record no longer says this"
UNBROKEN = ("run_id", "record_id", "asset_id", "case_id", "status", "kind", "gate")
MOST_ROWS = 2000  # drawing a table takes about a millisecond a row


def local_time(given: str) -> str:
    try:
        return datetime.fromisoformat(given).astimezone().isoformat()
    except ValueError:
        raise typer.BadParameter("give a time such as 2026-03-01T14:30 (local time) or 2026-03-01T14:30Z") from None


def point(given: str) -> str:
    return given if POSITION.fullmatch(given) else local_time(given)


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Wait = Annotated[bool, typer.Option("--wait", help="Return only once it is fully processed.")]
Limit = Annotated[int, typer.Option(help="At most this many, the newest.")]
AsOf = Annotated[
    str | None,
    typer.Option(
        parser=point, metavar="POINT", help="As it was known at a time, or at an event such as scores:1:4711."
    ),
]


@cache
def console(errors: bool = False) -> Console:
    from rich.console import Console

    piped = not (sys.stderr if errors else sys.stdout).isatty()
    return Console(stderr=errors, markup=False, highlight=False, emoji=False, width=160 if piped else None)


def plain(value: object, style: str = "") -> Text:
    from rich.text import Text

    match value:
        case None:
            shown = "–"
        case float():
            shown = f"{value:.3f}"
        case list():
            shown = ", ".join(map(str, value))
        case _:
            shown = str(value)
    return Text(CONTROL.sub(" ", shown), style or COLOURS.get(shown, ""))


def table(rows: Sequence[Json], columns: str) -> Table:
    from rich import box
    from rich.table import Table

    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in columns.split():
        drawn.add_column(name.replace("_", " "), no_wrap=name in UNBROKEN, overflow="fold")
    for row in rows[:MOST_ROWS]:
        drawn.add_row(*(plain(row.get(name)) for name in columns.split()))
    if len(rows) > MOST_ROWS:
        drawn.caption = f"and {len(rows) - MOST_ROWS:,} more: narrow the list, or use --json"
    return drawn


def show(rows: Iterable[Json], as_json: bool, columns: str, empty: str = "") -> None:
    if as_json:
        lines(rows)
    else:
        listed = list(rows)
        console().print(table(listed, columns) if listed else empty)


def show_one(result: Json, as_json: bool, describe: Callable[[Json], object]) -> None:
    if as_json:
        lines([result])
    else:
        console().print(describe(result))


def lines(rows: Iterable[Json]) -> None:
    sys.stdout.writelines(json.dumps(row, default=datetime.isoformat) + "\n" for row in rows)
    sys.stdout.flush()


def note(message: str) -> None:
    print(CONTROL.sub(" ", message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    note(f"fieldlore: {message}")


def fail_with(problems: Sequence[str]) -> None:
    for problem in problems:
        complain(problem)
    if problems:
        raise typer.Exit(1)
