"""audit."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.options import symbol
from fieldlore.cli.output import AsJson, console, lines, plain, point, show, show_one, table
from fieldlore.client import Client
from fieldlore.connection import Json

if TYPE_CHECKING:
    from rich.tree import Tree

app = typer.Typer()
audit = typer.Typer(help="Trace, compare, replay, verify, query and export the log.", no_args_is_help=True)
app.add_typer(audit, name="audit")

LABELS = {
    "answer": "{decision} to “{question}”, {recorded_at}, {id}",
    "gate": "gate {gate} for {agent} in {field}: {reason}",
    "asset": "{kind} {asset_id}, version {version}: {statement}",
    "review": "{verdict} by {reviewer}, {recorded_at} {reason}",
    "extraction": "extracted by {extractor}",
    "record": "record {record_id}: {path}, by {practitioner}",
}
SUPPOSED = {
    "standing": "agent field confidence would_be_confidence gate would_be_gate steps_with_another_gate first_at",
    "asset": "asset_id status would_be_status other_words answers statement",
}


@audit.command()
def trace(
    subject: Annotated[str, typer.Argument(help="The id of an interaction, an asset or a record.")],
    forward: Annotated[bool, typer.Option("--forward", help="From an asset to the answers that used it.")] = False,
    as_json: AsJson = False,
) -> None:
    """Walk from an answer or an asset back to the words on the page, or from a record to every answer."""
    links = Client().trace(subject, forward=forward)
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
def diff(
    since: Annotated[str, typer.Argument(parser=point, metavar="POINT", help="A time, or a position.")],
    until: Annotated[str | None, typer.Argument(parser=point, metavar="[POINT]", help="By default, now.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the assets and standings that differ between two points."""
    found = Client().diff(since, until)
    rows = (each | {"what": _subject(each), "how": _changes(each["diff"])} for each in found)
    show(found if as_json else rows, as_json, "type change field what how", "Nothing differs.")


def _subject(difference: Json) -> str:
    return str(difference.get("agent") or f"{difference['asset_id']} {difference.get('statement', '')}")


def _changes(diff: Json) -> str:
    return "; ".join(f"{name} {plain(each['old'])} → {plain(each['new'])}" for name, each in diff.items())


@audit.command()
def replay(
    terms: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD.TERM=VALUE", help="Such as law.confidence_floor=0.9.")
    ] = None,
    without_reviewer: Annotated[list[str] | None, typer.Option(help="Leave out this person's decisions.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fold the log anew and compare it with the live views, or show what a change would have done."""
    if not (terms or without_reviewer):
        _conclude(Client().replay(), as_json, "Every view is what a fresh fold of {events:,} facts gives.")
        return
    found = Client().what_if(_terms(terms or []), without_reviewers=without_reviewer)
    if as_json or not found:
        show(found, as_json, "", "Nothing would have been different.")
    for kind, columns in () if as_json else SUPPOSED.items():
        if rows := [each | {"answers": len(each.get("answers", ()))} for each in found if each["type"] == kind]:
            show(rows, False, columns)


def _terms(settings: list[str]) -> dict[str, dict[str, float]]:
    terms: dict[str, dict[str, float]] = {}
    for setting in settings:
        if not (parts := re.fullmatch(r"([\w -]+)\.([\w-]+)=(\d*\.?\d+)", setting)):
            raise typer.BadParameter(f"{setting} is not FIELD.TERM=VALUE, such as law.alpha=0.1")
        terms.setdefault(parts[1], {})[symbol(parts[2]) or ""] = float(parts[3])
    return terms


@audit.command()
def checkpoint(as_json: AsJson = False) -> None:
    """Print the heads of the hash chains. Keep them where the operator cannot reach, for `verify --checkpoint`."""
    lines([Client().checkpoint()])


@audit.command()
def verify(
    bundle: Annotated[Path | None, typer.Argument(exists=True, dir_okay=False, help="From `audit export`.")] = None,
    kept: Annotated[list[Path] | None, typer.Option("--checkpoint", exists=True, dir_okay=False)] = None,
    as_json: AsJson = False,
) -> None:
    """Look for a changed, missing or reordered event: in the running system, or with no server in a bundle."""
    from fieldlore.bundles import check_bundle, checkpoints_in

    checkpoints = checkpoints_in(kept or [])
    found = check_bundle(bundle, checkpoints) if bundle else Client().verify(checkpoints)
    _conclude(found, as_json, "All {events:,} events are as they were written.")


def _conclude(result: Json, as_json: bool, well: str) -> None:
    show_one(
        result,
        as_json,
        lambda _: well.format(**result) if result["ok"] else table(result["findings"], "position problem"),
    )
    if not result["ok"]:
        raise typer.Exit(1)


@audit.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT. The table `events` has the whole log.")],
    limit: Annotated[int, typer.Option(help="More rows than this are an error.")] = 10_000,
    as_json: AsJson = False,
) -> None:
    """Query history. It can write nothing, and reach no file or server."""
    found = Client().sql(query, limit=limit)
    shown = [{name.replace(" ", "_"): value for name, value in row.items()} for row in found]
    show(found if as_json else shown, as_json, " ".join(next(iter(shown), ())), "No rows.")


@audit.command()
def export(path: Annotated[Path, typer.Argument(help="A new zip file.")], as_json: AsJson = False) -> None:
    """Write the log as Avro, history as Parquet, and a report. `audit verify FILE` checks it with no server."""
    Client().export_audit(path)
    show_one({"path": str(path), "bytes": path.stat().st_size}, as_json, lambda _: plain(f"Wrote {path}."))


@audit.command()
def withdrawals(as_json: AsJson = False) -> None:
    """List the withdrawals, and whether each has been carried out."""
    show(Client().withdrawals(), as_json, "recorded_at actor purged owners", "Nothing has been withdrawn.")


@audit.command()
def rebuild(as_json: AsJson = False) -> None:
    """Remake every view from the facts in Kafka. The old views serve meanwhile."""
    show_one(Client().rebuild(), as_json, lambda done: f"Every view was remade from {done['facts']:,} facts.")


@audit.command("dead-letters")
def dead_letters(limit: int = 1000, as_json: AsJson = False) -> None:
    """List the messages that could not be used, newest first."""
    show(Client().dead_letters(limit), as_json, "recorded_at topic partition offset reason", "No dead letters.")
