"""up, down, status, backup and restore."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.output import AsJson, console, fail_with, lines, note, plain, show_one, table
from fieldlore.client import Client
from fieldlore.connection import FieldloreError, Json
from fieldlore.folders import written_whole
from fieldlore_infra.home import Home, Running

app = typer.Typer()


@app.command()
def up(
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Return once healthy, and keep running.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start Kafka, the processors, Ray and the API, on loopback."""
    from fieldlore import stack

    def ready(running: Running) -> None:
        if as_json:
            lines([Client(running.url, home.token()).status()])
        stop = "`fieldlore down`" if detach else "Ctrl-C"
        note(f"fieldlore is up at {running.url}. `fieldlore console` opens it, and {stop} stops it.")

    home = Home.locate()
    if not detach:
        stack.up(home, note, ready)
    elif (running := home.running()) and running.ready:
        ready(running)
    else:
        ready(stack.up_detached(home, note))


@app.command()
def down(as_json: AsJson = False) -> None:
    """Stop everything that runs in this home. The data stays."""
    from fieldlore import stack

    stopped = stack.down(Home.locate())
    if as_json:
        lines([{"stopped": stopped}])
    note("fieldlore is down." if stopped else "fieldlore was not running.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what runs, and how far behind it is. Exits with 1 unless healthy."""
    found = _status()
    if as_json:
        lines([found])
    elif found["processes"] or found["healthy"]:
        console().print(plain("healthy", "green") if found["healthy"] else plain("not healthy", "red"))
        console().print(
            table([found], "url kafka lag dead_letters"), "", table(found["processes"], "name pid restarts")
        )
    fail_with(found["problems"])


@app.command()
def backup(
    path: Annotated[Path, typer.Argument(help="A new file, such as lore.tar.zst.")], as_json: AsJson = False
) -> None:
    """Copy this home into one file, while it runs or not. The file holds its keys and its token."""
    from fieldlore_infra.backups import back_up

    with written_whole(path) as file:
        back_up(Home.locate(), file)
    show_one({"path": str(path), "bytes": path.stat().st_size}, as_json, lambda _: plain(f"Wrote {path}."))


@app.command()
def restore(path: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], as_json: AsJson = False) -> None:
    """Unpack a backup into this home, which must be new or empty."""
    from fieldlore_infra import backups

    backups.restore(home := Home.locate(), path)
    show_one(
        {"home": str(home.path)}, as_json, lambda _: plain(f"Restored {home.path}. `fieldlore up` remakes its views.")
    )


@app.command("console")
def open_console(as_json: AsJson = False) -> None:
    """Open the web console, with a link that works once."""
    link = Client().console_link()
    lines([{"url": link}]) if as_json else visit(link)


def visit(link: str) -> None:
    """A browser is started only on a desktop, since a text one would take over the terminal."""
    print(link)
    if sys.stdout.isatty() and (sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        typer.launch(link)


def _status() -> Json:
    try:
        return Client().status()
    except FieldloreError as error:
        running = Home.locate().running()
        known = asdict(running) if running else {"url": None, "kafka": None, "processes": []}
        return known | {
            "healthy": False,
            "lag": None,
            "problems": [str(error).removesuffix(": see `fieldlore status`")],
        }
