"""calibrate, adapters and pairs."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.options import json_lines, symbol
from fieldlore.cli.output import AsJson, console, fail_with, lines, note, plain, show, show_one, table
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()
adapters = typer.Typer(help="List, compare, export and roll back what has been learnt.")
pairs = typer.Typer(help="List, export and import preference pairs.")
app.add_typer(adapters, name="adapters")
app.add_typer(pairs, name="pairs")

FIGURES = "group measure count before after low high"
Target = Annotated[str | None, typer.Option(help="answers, or extractor/FIELD.")]


@app.command()
def calibrate(
    target: Target = None,
    release: Annotated[bool, typer.Option("--release", help="Merge the deployed adapter into a new base.")] = False,
    seed: int = 0,
    detach: Annotated[bool, typer.Option("--detach", help="Return once the runs are queued.")] = False,
    as_json: AsJson = False,
) -> None:
    """Learn from new pairs and reviews, and deploy what passes the held-out check. Exits with 1 if a run does not."""
    client, ended = Client(), []
    for started in client.calibrate(target, release=release, seed=seed, wait=False):
        ended.append(run := started if detach else _followed(client, started))
        lines([run]) if as_json else _describe(run)
    fail_with(
        [
            f"{run['run_id']} is {run['status']}: {run['reason']}"
            for run in ended
            if run["status"] in ("rejected", "failed")
        ]
    )


def _followed(client: Client, run: Json) -> Json:
    from rich.progress import Progress

    with Progress(console=console(errors=True), transient=True) as progress:
        bar = progress.add_task(f"Calibrating {run['target']}", total=None)
        for now in client.follow_run(run):
            for last in now.get("curve", ())[-1:]:
                progress.update(bar, completed=last["step"], total=last["steps"])
    return now


def _describe(run: Json) -> None:
    console().print(
        plain(" ".join(filter(None, [run["target"], run["run_id"], f"{run['status']}.", run["reason"]])), "bold")
    )
    if run.get("figures"):
        console().print(plain(f"Pairs: {', '.join(f'{count} {part}' for part, count in run['pairs'].items())}"))
        console().print(table(run["figures"], FIGURES))


@adapters.callback(invoke_without_command=True)
def listed(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(
            Client().adapters(),
            as_json,
            "run_id target status flagged release recorded_at reason",
            "Nothing has been trained.",
        )


@adapters.command("show")
def shown(run_id: str, as_json: AsJson = False) -> None:
    """Show a run's report."""
    run = Client().adapter(run_id)
    lines([run]) if as_json else _describe(run)


@adapters.command()
def compare(run_id: str, to: str, as_json: AsJson = False) -> None:
    """Compare two runs on the held-out tasks that they share."""
    show(Client().compare_adapters(run_id, to), as_json, FIGURES)


@adapters.command()
def rollback(
    to: Annotated[
        str | None, typer.Argument(help="A run, or none. By default, what the deployed one replaced.")
    ] = None,
    target: Target = None,
    as_json: AsJson = False,
) -> None:
    """Put an earlier adapter in use, with no restart."""
    done = Client().roll_back(to, target=target or "answers")
    show_one(done, as_json, lambda _: f"{done['target']} now uses {done['run_id'] or 'no adapter'}.")


@adapters.command("export")
def export_adapter(run_id: str, folder: Path, as_json: AsJson = False) -> None:
    """Write an adapter in PEFT's format, which vLLM loads."""
    from fieldlore.exports.adapters import write_adapter

    client = Client()
    write_adapter(client.adapter(run_id), partial(client.adapter_files, run_id), folder)
    show_one({"path": str(folder)}, as_json, lambda _: plain(f"Wrote {folder}."))


@pairs.callback(invoke_without_command=True)
def listed_pairs(context: typer.Context, as_json: AsJson = False) -> None:
    if not context.invoked_subcommand:
        show(Client().pairs(), as_json, "origin field held_out may_train prompt chosen rejected", "No pairs yet.")


@pairs.command("export")
def export_pairs(held_out: Annotated[bool, typer.Option("--held-out", help="The test set instead.")] = False) -> None:
    """Print the pairs that may be trained on, as JSON Lines of prompt, chosen, rejected, field and weight."""
    found = Client().pairs()
    wanted = (each for each in found if each["may_train"] and each["held_out"] == held_out)
    lines({name: each[name] for name in ("prompt", "chosen", "rejected", "field", "weight")} for each in wanted)
    if barred := sum(not each["may_train"] for each in found):
        note(f"Left out: {barred} that quote records that are restricted, or lack the consent advice-and-training.")


@pairs.command("import")
def import_pairs(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="JSON Lines of prompt, chosen and rejected, or -.")],
    origin: Annotated[str, typer.Option("--as", help="golden or held-out.")] = "imported",
    field: Annotated[str, typer.Option(help="Of the pairs that name none.")] = "general",
    as_json: AsJson = False,
) -> None:
    """Add pairs of your own."""
    done = Client().import_pairs(json_lines(file), origin=symbol(origin) or "", field=field)
    show_one(done, as_json, lambda _: f"{done['new']:,} of {done['pairs']:,} pairs are new.")
