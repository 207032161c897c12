"""assets."""

from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.answers import sources
from fieldlore.cli.options import Fields, Kinds, Match, RecordId, Release, which
from fieldlore.cli.output import OUTDATED, AsJson, AsOf, plain, show, show_one, table
from fieldlore.client import Client
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

app = typer.Typer()


@app.command()
def assets(
    asset_id: Annotated[str | None, typer.Argument(help="Show this one, with its versions and results.")] = None,
    kind: Kinds = None,
    status: Annotated[list[str] | None, typer.Option(help="candidate, active, disputed, rejected or retired.")] = None,
    field: Fields = None,
    practitioner: Annotated[str | None, typer.Option(help="This person's own library, in their words.")] = None,
    record_id: RecordId = None,
    match: Match = None,
    as_of: AsOf = None,
    release: Release = None,
    limit: int | None = None,
    as_json: AsJson = False,
) -> None:
    """List the six libraries."""
    if asset_id:
        return show_one(Client().asset(asset_id), as_json, _in_full)
    found = Client().assets(
        status=status, as_of=as_of, release=release, limit=limit, **which(kind, field, practitioner, record_id, match)
    )
    return show(
        found if as_json else map(marked, found),
        as_json,
        "asset_id version kind status statement practitioners",
        "No assets.",
    )


def marked(asset: Json) -> Json:
    return asset | {"statement": f"({OUTDATED}) {asset['statement']}"} if asset["outdated"] else asset


def card(asset: Json) -> RenderableType:
    from rich.console import Group

    title = "fieldlore {asset_id}@{version} · {status} {kind} · {field} · {topic}".format(**asset)
    held = [plain(f"{name}: {'; '.join(asset[name])}") for name in ("when", "unless") if asset[name]]
    links = [plain("{relation} {asset_id}: {reason}".format(**link), "yellow") for link in asset["links"]]
    return Group(plain(title, "cyan"), plain(marked(asset)["statement"], "bold"), *held, *sources(asset), *links)


def differences(diff: Json) -> Text:
    """Words that went are in [-…-], and those that came in {+…+}."""
    lines = []
    for name, sides in diff.items():
        old, new = (_words(sides[side]).split() for side in ("old", "new"))
        line = plain(f"{name}:", "dim")
        for step, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            gone, come = " ".join(old[start:end]), " ".join(new[new_start:new_end])
            pieces = (
                [(gone, "not dim")]
                if step == "equal"
                else [(gone and f"[-{gone}-]", "red"), (come and f"{{+{come}+}}", "green")]
            )
            for words, style in pieces:
                line.append_text(plain(words and f" {words}", style))
        lines.append(line)
    return plain("\n").join(lines)


def _words(value: object) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name}: {_words(each)}" for name, each in value.items() if each)
    return "; ".join(map(_words, value)) if isinstance(value, list) else str(value or "")


def _in_full(asset: Json) -> RenderableType:
    from rich.console import Group
    from rich.tree import Tree

    past = Tree(plain("\nversions", "cyan"))
    for each in asset["versions"]:
        by = f" by {each['reviewer']}" if each["reviewer"] else ""
        version = past.add(plain(f"{each['version']} {each['change']}{by}, {each['recorded_at']} {each['reason']}"))
        if diff := {
            name: sides
            for name, sides in each["diff"].items()
            if name != "structure" or "statement" not in each["diff"]
        }:
            version.add(differences(diff))
    results = [table(asset["results"], "interaction_id version pass_rate agent question")] if asset["results"] else []
    return Group(card(asset), past, *results)
