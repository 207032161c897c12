"""releases."""

from typing import Annotated

import typer

from fieldlore.cli.library import differences
from fieldlore.cli.options import Fields
from fieldlore.cli.output import AsJson, console, lines, plain, show
from fieldlore.client import Client

app = typer.Typer()
releases = typer.Typer(help="List releases, tag one, compare two, or pin an agent to one.")
app.add_typer(releases, name="releases")

COLUMNS = "name recorded_at agents"


@releases.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().releases(), as_json, COLUMNS, "No releases. Make one with `fieldlore releases tag NAME`.")


@releases.command()
def tag(name: str, field: Fields = None, as_json: AsJson = False) -> None:
    """Name what is in use now."""
    show([Client().tag_release(name, field=field)], as_json, COLUMNS)


@releases.command()
def diff(
    name: str, to: Annotated[str | None, typer.Argument(help="By default, now.")] = None, as_json: AsJson = False
) -> None:
    """Show what was added, changed or removed since a release."""
    found = Client().diff_releases(name, to)
    if as_json:
        return lines(found)
    for each in found:
        colour = {"added": "green", "removed": "red"}.get(each["change"], "yellow")
        console().print(plain("{change} {asset_id}: {statement}".format(**each), colour))
        if each["diff"]:
            console().print(differences(each["diff"]))
    return None if found else console().print("No difference.")


@releases.command()
def pin(agent: str, release: str, as_json: AsJson = False) -> None:
    """Answer an agent from a release, whatever changes later."""
    show([Client().pin(agent, release)], as_json, "agent release")


@releases.command()
def unpin(agent: str, as_json: AsJson = False) -> None:
    """Let an agent follow the libraries again."""
    show([Client().pin(agent, None)], as_json, "agent release")
