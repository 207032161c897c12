"""skills run."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.options import Facts
from fieldlore.cli.output import AsJson, console, lines, note, plain
from fieldlore.client import Client
from fieldlore.connection import FieldloreError, Json

MOVES = "provide, propose, done, failed, escalate, resume or stop."


def run(
    name: Annotated[str, typer.Argument(help="A skill to start, or the id of a run to take up.")],
    move: Annotated[str | None, typer.Argument(help=MOVES)] = None,
    inputs: Annotated[list[str] | None, typer.Option("--input", metavar="NAME=VALUE")] = None,
    facts: Facts = None,
    remark: Annotated[str, typer.Option("--note", help="A step's result, the action proposed, or a reason.")] = "",
    agent: str | None = None,
    output: Annotated[Path | None, typer.Option(help="For the deliverable. By default, RUN_ID.json.")] = None,
    as_json: AsJson = False,
) -> None:
    """Go through a skill, one checked step at a time. You do each step: fieldlore runs no command."""
    client, given = Client(), dict(map(_named, inputs or ()))
    if not (move or _is_run(name)):
        state = client.start_run(name, inputs=given, facts=facts, agent=agent)
    elif move or given or facts:
        state = client.advance_run(name, move or "provide", inputs=given, facts=facts, note=remark)
    else:
        state = client.run(name)
    is_asked = sys.stdin.isatty() and not (as_json or move)
    while is_asked and state["status"] in ("waiting", "ready", "blocked"):
        _describe(state)
        state = _next(client, state)
    if not state["moves"] or output:
        state["deliverable"] = str(_deliver(client, state["run_id"], output))
    return lines([state]) if as_json else _describe(state)


def _is_run(name: str) -> bool:
    return len(name) == 22 and name.startswith("u-") and not set(name[2:]) - set("0123456789abcdef")


def _named(given: str) -> tuple[str, str]:
    name, equals, value = given.partition("=")
    if not equals:
        raise typer.BadParameter(f"{given}: write NAME=VALUE")
    return name, value


def _describe(state: Json) -> None:
    head = "\n{skill}: {status}, with {steps_done} of {steps} steps done (fieldlore skills run {run_id})".format(
        **state
    )
    step = (
        [plain("{number}. {action}".format(**state["step"]), "bold")]
        if state["step"]
        else [plain(state["reason"], "yellow")]
    )
    written = [plain(f"The deliverable is in {state['deliverable']}.")] if "deliverable" in state else []
    console().print(plain(head, "cyan"), *step, *map(plain, state["questions"]), *written, sep="\n")


def _next(client: Client, state: Json) -> Json:
    told: Json
    if state["missing"]:
        told = {"inputs": {name: typer.prompt(name) for name in state["missing"]}}
    elif state["status"] == "waiting" and state["questions"]:
        question = state["questions"][0]
        told = {"facts": [f"{question} {typer.prompt(plain(question).plain, prompt_suffix=' ')}"]}
    else:
        move = typer.prompt(" / ".join(state["moves"]), state["moves"][0])
        said = typer.prompt("Fact" if move == "provide" else "Note", "", show_default=False)
        told = {"move": move} | ({"facts": [said]} if move == "provide" else {"note": said})
    try:
        return client.advance_run(state["run_id"], turn=state["turn"], **told)
    except FieldloreError as error:
        note(str(error))
        return client.run(state["run_id"])


def _deliver(client: Client, run_id: str, output: Path | None) -> Path:
    path = output or Path(f"{run_id}.json")
    try:
        path.write_text(json.dumps(client.deliverable(run_id), indent=2, ensure_ascii=False) + "\n", "utf-8")
    except OSError as error:
        raise FieldloreError(
            f"cannot write {path}: {error.strerror}. The run is kept: take up {run_id} with --output"
        ) from None
    return path
