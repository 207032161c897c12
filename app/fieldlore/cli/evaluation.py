"""evaluate."""

from typing import Annotated

import typer

from fieldlore.cli.options import json_lines
from fieldlore.cli.output import AsJson, console, fail_with, lines, note, table
from fieldlore.client import Client
from fieldlore.connection import Json

app = typer.Typer()

ARMS = {"A": "A: model alone", "B": "B: with raw records", "C": "C: with assets and skills"}


@app.command()
def evaluate(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="JSON Lines, each with a question, or -.")],
    field: str = "general",
    tokens: Annotated[int, typer.Option(help="The context budget of arms B and C alike.")] = 2000,
    answer_tokens: Annotated[int, typer.Option(help="The most that an answer may take.")] = 256,
    as_json: AsJson = False,
) -> None:
    """Compare a model alone, with raw records, and with the libraries, on your own questions."""
    from rich.progress import Progress

    client = Client()
    started = client.evaluate(json_lines(file), field=field, tokens=tokens, answer_tokens=answer_tokens, wait=False)
    with Progress(console=console(errors=True), transient=True) as progress:
        bar = progress.add_task("Evaluating", total=started["questions"])
        for found in client.follow_evaluation(started):
            progress.update(bar, completed=found["answered"])
    lines([found]) if as_json else _describe(found)
    if found["status"] == "done" and found["reason"]:
        note(found["reason"])
    fail_with([found["reason"]] if found["status"] == "failed" else [])


def _describe(found: Json) -> None:
    if not found["answered"]:
        return
    console().print(
        table([each | {"arm": ARMS[each["arm"]]} for each in found["arms"]], "arm mean low high pass_rate seconds")
    )
    console().print("\nC over B: {mean:+.3f}, from {low:+.3f} to {high:+.3f} at 90%.".format(**found["c_over_b"]))
    for groups in (found["by_practitioner"], found["by_difficulty"]):
        if len(groups) > 1:
            console().print("", table(groups, "group questions A B C"))
    console().print("\n`fieldlore console` has it as charts, under Learning. Arm C's failures are in the inbox.")
