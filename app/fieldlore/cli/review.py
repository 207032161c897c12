"""review."""

from typing import Annotated

import typer

from fieldlore.cli.library import marked
from fieldlore.cli.options import KINDS, Fields, Kinds, Match, Practitioner, RecordId, Reviewer, filled, symbol, which
from fieldlore.cli.output import AsJson, console, fail_with, lines, plain, show
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
review = typer.Typer(help="Decide on candidates. Nothing is active until a person approves it.", no_args_is_help=True)
app.add_typer(review, name="review")

ID_HELP = "Write ID@VERSION to be refused if the asset changed since you saw that version."
OneAsset = Annotated[str, typer.Argument(help=ID_HELP)]


@review.command("list")
def queue(
    kind: Kinds = None,
    field: Fields = None,
    practitioner: Practitioner = None,
    record_id: RecordId = None,
    match: Match = None,
    limit: int | None = None,
    as_json: AsJson = False,
) -> None:
    """List what awaits a reviewer, most pressing first."""
    found = Client().review_list(limit=limit, **which(kind, field, practitioner, record_id, match))
    columns = "asset_id version kind statement practitioners awaits"
    show(found if as_json else map(marked, found), as_json, columns, "Nothing awaits review.")


@review.command()
def start(
    kind: Kinds = None,
    field: Fields = None,
    practitioner: Practitioner = None,
    record_id: RecordId = None,
    match: Match = None,
    reviewer: Reviewer = None,
) -> None:
    """Go through the queue with one key for each decision."""
    from fieldlore.cli.keyboard import Sitting

    Sitting(Client(), reviewer).run(which(kind, field, practitioner, record_id, match))


def _verdict(verdict: str, summary: str) -> None:
    @review.command(verdict, help=summary)
    def decide(
        ids: Annotated[list[str] | None, typer.Argument(help=ID_HELP)] = None,
        every: Annotated[bool, typer.Option("--all", help="Every candidate that passes the filters.")] = False,
        kind: Kinds = None,
        field: Fields = None,
        practitioner: Practitioner = None,
        record_id: RecordId = None,
        match: Match = None,
        reviewer: Reviewer = None,
        reason: str = "",
        as_json: AsJson = False,
    ) -> None:
        seen, filters = dict(map(_seen, ids or ())), which(kind, field, practitioner, record_id, match)
        _report(Client().review(verdict, seen, all=every, reviewer=reviewer, reason=reason, **filters), as_json)


_verdict("approve", "Make assets active.")
_verdict("reject", "Turn assets down.")
_verdict("retire", "Take assets out of use that were once right.")
_verdict("reopen", "Take a decision back, so that the assets await review again.")


@review.command()
def revise(
    asset: OneAsset,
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
    _report(
        [Client().revise(asset_id, version=version, reviewer=reviewer, reason=reason, parts=parts, **changes)], as_json
    )


@review.command()
def resolve(
    asset: OneAsset,
    both: Annotated[bool, typer.Option("--both", help="Keep its rivals too, as alternatives.")] = False,
    reviewer: Reviewer = None,
    reason: str = "",
    as_json: AsJson = False,
) -> None:
    """Settle an asset's disputes in its favour: it is approved, and its rivals are rejected."""
    verdict = "keep_both" if both else "resolve"
    _report(Client().review(verdict, dict([_seen(asset)]), reviewer=reviewer, reason=reason), as_json)


@review.command()
def merge(
    kept: OneAsset, others: list[str], reviewer: Reviewer = None, reason: str = "", as_json: AsJson = False
) -> None:
    """Make the others' supporters those of the first."""
    _report(Client().review("merge", dict(map(_seen, [kept, *others])), reviewer=reviewer, reason=reason), as_json)


@review.command()
def split(
    asset: OneAsset,
    into: Annotated[list[str] | None, typer.Option(help="One of the statements that it becomes.")] = None,
    reviewer: Reviewer = None,
    reason: str = "",
    as_json: AsJson = False,
) -> None:
    """Split an asset into several statements or, with none, undo the merges that made it."""
    asset_id, version = _seen(asset)
    _report([Client().split(asset_id, into, version=version, reviewer=reviewer, reason=reason)], as_json)


@review.command()
def policy(
    field: Annotated[str | None, typer.Argument(help="Replace this field's policy. With none, list them.")] = None,
    reviewers: Annotated[int | None, typer.Option(help="By default 1, or 2 where the stakes are high.")] = None,
    authors_may_review: Annotated[bool | None, typer.Option(help="By default, unless the stakes are high.")] = None,
    approve_from: Annotated[int | None, typer.Option(help="Approve, unreviewed, what so many people support.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the defaults.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or set how many reviewers an approval takes."""
    given = {"reviewers": reviewers, "authors_may_review": authors_may_review, "approve_from": approve_from}
    if reset or any(each is not None for each in given.values()):
        if not field:
            raise typer.BadParameter("name the field whose policy is to change")
        shown = [Client().set_policy(field, **given)]
    else:
        shown = [each for each in Client().policies() if symbol(field) in (None, each["field"])]
    show(shown, as_json, "field reviewers authors_may_review approve_from", "No such field.")


def _seen(given: str) -> tuple[str, int | None]:
    asset_id, at, version = given.partition("@")
    if at and not version.isdecimal():
        raise typer.BadParameter(f"{given}: the version after @ is a whole number")
    return asset_id, int(version) if at else None


def _report(outcomes: list[Json], as_json: bool) -> None:
    applied = [outcome for outcome in outcomes if outcome["applied"]]
    if as_json:
        lines(outcomes)
    else:
        alike: dict[str, list[Json]] = {}
        for each in applied:
            alike.setdefault(each["status"] + (each["awaits"] and f", awaiting {each['awaits']}"), []).append(each)
        for now, same in alike.items():
            subject = "{asset_id}@{version} is".format(**same[0]) if len(same) == 1 else f"{len(same):,} assets are"
            console().print(plain(f"{subject} now {now}."))
        if not applied:
            console().print("Nothing changed.")
    fail_with([f"{outcome['asset_id']}: {outcome['reason']}" for outcome in outcomes if not outcome["applied"]])
