"""score, engagement, confidence, alerts and fields."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fieldlore.cli.options import DateOrder, symbol
from fieldlore.cli.output import AsJson, AsOf, Limit, Wait, fail_with, lines, note, show, show_one
from fieldlore.cli.watch import watch_live
from fieldlore.client import Client

app = typer.Typer()
fields = typer.Typer(help="List the fields and what each asks of an agent, or change them.")
app.add_typer(fields, name="fields")

COLUMNS = "agent field count confidence efficacy curiosity utility forecast gate reason"
HISTORY_COLUMNS = "recorded_at agent field kind pass_rate confidence efficacy utility gate"
FIELD_COLUMNS = "name confidence_floor efficacy_floor multiplier efficacy_weight confidence_weight curiosity_weight"


@app.command()
def score(
    file: Annotated[Path | None, typer.Argument(help="CSV, JSON or Excel, or - for standard input.")] = None,
    agent: str | None = None,
    field: str | None = None,
    pass_rate: Annotated[float | None, typer.Option(help="From 0 to 1.")] = None,
    score_id: Annotated[str | None, typer.Option("--id", help="A repeated id counts once.")] = None,
    contradiction_penalty: float | None = None,
    baseline_ratio: Annotated[float | None, typer.Option(help="The result relative to a person's.")] = None,
    novel: Annotated[bool | None, typer.Option("--novel", help="The task was of a new kind.")] = None,
    interaction_id: str | None = None,
    date_order: DateOrder = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Report how agents' answers did: a file of scores, or one. Exits with 1 if any was refused."""
    one = {"agent": agent, "field": field, "pass_rate": pass_rate, "id": score_id, "novel": novel}
    one |= {"contradiction_penalty": contradiction_penalty, "baseline_ratio": baseline_ratio}
    one = {name: value for name, value in (one | {"interaction_id": interaction_id}).items() if value is not None}
    if bool(file) == bool(one):
        raise typer.BadParameter("give either a FILE, or --agent, --field and --pass-rate")
    if file:
        receipt = Client().score_file(
            "/dev/stdin" if str(file) == "-" else file, wait=wait, date_order=symbol(date_order)
        )
    else:
        receipt = Client().score(one, wait=wait)
    show_one(receipt, as_json, lambda _: f"{receipt['accepted']:,} accepted, {receipt['refused']:,} refused.")
    if receipt["ignored_keys"]:
        note(f"Not part of a score, and left out: {', '.join(receipt['ignored_keys'])}.")
    fail_with([f"row {each['row']}: {each['reason']}" if file else each["reason"] for each in receipt["refusals"]])


@app.command()
def confidence(
    agent: str | None = None,
    field: str | None = None,
    history: Annotated[bool, typer.Option("--history", help="The standing after each score, oldest first.")] = False,
    every_step: Annotated[
        bool, typer.Option("--every-step", help="The history, with steps that are not scores.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Follow it live, until Ctrl-C.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show whether each agent can be trusted in each field."""
    if watch and (history or every_step or as_of):
        raise typer.BadParameter("--watch shows the present, so it goes with neither --history nor --as-of")
    client = Client()
    if watch:
        events = client.events(agent=agent, field=field, snapshot=True)
        steps = (event for event in events if event["event"] in ("standing", "step"))
        if as_json:
            for step in steps:
                lines([step])
        else:
            watch_live(steps)
    elif history or every_step:
        show(
            client.confidence_history(agent=agent, field=field, as_of=as_of, every_step=every_step),
            as_json,
            HISTORY_COLUMNS,
            "No scores.",
        )
    else:
        show(client.confidence(agent=agent, field=field, as_of=as_of), as_json, COLUMNS, "No scores.")


@app.command()
def alerts(agent: str | None = None, field: str | None = None, limit: Limit = 1000, as_json: AsJson = False) -> None:
    """List gate changes, drifts and silences, newest first."""
    show(
        Client().alerts(agent=agent, field=field, limit=limit),
        as_json,
        "recorded_at type agent field reason",
        "No alerts.",
    )


@app.command()
def engagement(
    counts: Annotated[list[str], typer.Argument(help="views=N, and likes, comments, shares, saves or purchases.")],
    baseline: Annotated[list[str], typer.Option(help="The same for a typical human work; once for each count.")],
    agent: Annotated[str, typer.Option()],
    field: Annotated[str, typer.Option()],
    report_id: Annotated[str | None, typer.Option("--id", help="A repeated id counts once.")] = None,
    as_json: AsJson = False,
) -> None:
    """Report how one creative work did. It moves the agent's efficacy."""
    client = Client()
    client.report_engagement(_pairs(counts), baseline=_pairs(baseline), agent=agent, field=field, id=report_id)
    show(client.confidence(agent=agent, field=field), as_json, COLUMNS)


def _pairs(given: list[str] | None) -> dict[str, Any]:
    return dict(pair.partition("=")[::2] for pair in given or ())


@fields.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().fields(), as_json, FIELD_COLUMNS)


@fields.command("set")
def define(
    name: str,
    terms: Annotated[list[str] | None, typer.Argument(help="Such as confidence_floor=0.9 or high_stakes=true.")] = None,
    like: Annotated[str | None, typer.Option(help="The field that a new one starts from.")] = None,
    as_json: AsJson = False,
) -> None:
    """Change a field or add one. Gates are weighed again at once."""
    show([Client().define_field(name, like=like, **_pairs(terms))], as_json, FIELD_COLUMNS)
