"""assets and review."""

from typing import Annotated

import typer

from fieldlore.cli.options import symbol
from fieldlore.cli.output import OUTDATED, AsJson, AsOf, console, fail_with, lines, show
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
review = typer.Typer(help="Decide on candidates. Nothing is active until a person approves it.", no_args_is_help=True)
app.add_typer(review, name="review")

KINDS = "rule, constraint, best_practice, negative_example, corner_case or skill."
Kinds = Annotated[list[str] | None, typer.Option("--kind", help=KINDS)]
Fields = Annotated[list[str] | None, typer.Option("--field")]
Reviewer = Annotated[str | None, typer.Option(help="By default, you.")]
ID_HELP = "Write ID@VERSION to be refused if the asset changed since you saw that version."


@app.command()
def assets(
    kind: Kinds = None,
    status: Annotated[list[str] | None, typer.Option(help="candidate, active, disputed, rejected or retired.")] = None,
    field: Fields = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List the six libraries."""
    found = Client().assets(kind=_kinds(kind), status=status, field=field, as_of=as_of)
    show(
        found if as_json else map(_marked, found),
        as_json,
        "asset_id version kind status statement practitioners",
        "No assets.",
    )


@review.command("list")
def queue(kind: Kinds = None, field: Fields = None, as_json: AsJson = False) -> None:
    """List what awaits a reviewer, most pressing first."""
    found = Client().review_list(kind=_kinds(kind), field=field)
    show(
        found if as_json else map(_marked, found),
        as_json,
        "asset_id version kind statement topic practitioners",
        "Nothing awaits review.",
    )


def _verdict(verdict: str, summary: str) -> None:
    @review.command(verdict, help=summary)
    def decide(
        ids: Annotated[list[str] | None, typer.Argument(help=ID_HELP)] = None,
        every: Annotated[bool, typer.Option("--all", help="Every candidate that passes the filters.")] = False,
        kind: Kinds = None,
        field: Fields = None,
        reviewer: Reviewer = None,
        reason: str = "",
        as_json: AsJson = False,
    ) -> None:
        seen = dict(map(_seen, ids or ()))
        _report(
            Client().review(verdict, seen, all=every, kind=_kinds(kind), field=field, reviewer=reviewer, reason=reason),
            as_json,
        )


_verdict("approve", "Make assets active.")
_verdict("reject", "Turn assets down.")
_verdict("retire", "Take assets out of use that were once right.")


@review.command()
def revise(
    asset: Annotated[str, typer.Argument(help=ID_HELP)],
    statement: str | None = None,
    when: Annotated[list[str] | None, typer.Option(help="Replaces the conditions. Give '' for none.")] = None,
    unless: Annotated[list[str] | None, typer.Option(help="Replaces the exceptions. Give '' for none.")] = None,
    kind: Annotated[str | None, typer.Option(help=KINDS)] = None,
    basis: Annotated[list[str] | None, typer.Option(help="Why it holds.")] = None,
    correction: Annotated[list[str] | None, typer.Option(help="What to do instead.")] = None,
    reviewer: Reviewer = None,
    reason: str = "",
    as_json: AsJson = False,
) -> None:
    """Correct an asset. It keeps its evidence, and awaits approval again."""
    asset_id, version = _seen(asset)
    changes = {"statement": statement, "when": filled(when), "unless": filled(unless), "kind": symbol(kind)}
    parts = {role: filled(said) for role, said in (("reason", basis), ("alternative", correction)) if said}
    revised = Client().revise(asset_id, version=version, reviewer=reviewer, reason=reason, parts=parts, **changes)
    _report([revised], as_json)


def _kinds(given: list[str] | None) -> list[str]:
    return [symbol(kind) or "" for kind in given or ()]


def _marked(asset: Json) -> Json:
    return asset | {"statement": f"({OUTDATED}) {asset['statement']}"} if asset["outdated"] else asset


def filled(texts: list[str] | None) -> list[str] | None:
    return [text for text in texts if text] if texts else None


def _seen(given: str) -> tuple[str, int | None]:
    asset_id, at, version = given.partition("@")
    if at and not version.isdecimal():
        raise typer.BadParameter(f"{given}: the version after @ is a whole number")
    return asset_id, int(version) if at else None


def _report(outcomes: list[Json], as_json: bool) -> None:
    applied = [outcome for outcome in outcomes if outcome["applied"]]
    if as_json:
        lines(outcomes)
    elif len(applied) == 1:
        console().print("{asset_id} is now {status}, at version {version}.".format(**applied[0]))
    else:
        console().print(f"{len(applied):,} assets are now {applied[0]['status']}." if applied else "Nothing changed.")
    fail_with([f"{outcome['asset_id']}: {outcome['reason']}" for outcome in outcomes if not outcome["applied"]])
