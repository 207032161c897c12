"""cases and interview."""

import getpass
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldlore.cli.options import RecordId
from fieldlore.cli.output import AsJson, Wait, console, note, plain, show, show_one
from fieldlore.cli.records import report
from fieldlore.client import Client
from fieldlore.connection import FieldloreError, Json

if TYPE_CHECKING:
    from rich.tree import Tree

app = typer.Typer()


@app.command()
def cases(
    case_id: Annotated[str | None, typer.Argument(help="Show this case in full.")] = None,
    field: str | None = None,
    practitioner: str | None = None,
    record_id: RecordId = None,
    as_json: AsJson = False,
) -> None:
    """List cases with what each lacks, or show one by element and layer."""
    if case_id:
        show_one(Client().case(case_id), as_json, _described)
    else:
        found = Client().cases(field=field, practitioner=practitioner, record_id=record_id)
        show(found, as_json, "case_id title where practitioner missing", "No cases.")


@app.command()
def interview(
    practitioner: Annotated[str | None, typer.Option(help="Whom to ask. In a conversation, by default, you.")] = None,
    field: str | None = None,
    record_id: RecordId = None,
    limit: Annotated[int, typer.Option(help="At most this many questions.")] = 10,
    answers: Annotated[
        Path | None,
        typer.Option(
            help="Publish JSON Lines of `gap_id` and `answer`; - is standard input.",
            allow_dash=True,
            exists=True,
            dir_okay=False,
        ),
    ] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Ask for what the records leave unsaid, and publish the answers. With --json, list the questions."""
    client, whose = Client(), {"field": field, "practitioner": practitioner, "record_id": record_id}
    if as_json and not answers:
        return show(client.interview(limit=limit, **whose), as_json, "")
    if answers:
        given = _read(answers)
    else:
        whose["practitioner"] = practitioner or getpass.getuser()
        if not (gaps := client.interview(limit=limit, **whose)):
            return note(f"There is nothing to ask {whose['practitioner']}. Name another with --practitioner.")
        given = _converse(gaps)
    if given:
        report(client, client.answer_interview(given, **whose), wait, as_json)
    return None


def _converse(gaps: list[Json]) -> dict[str, str]:
    note("Answer in whole sentences. An empty line passes a question over, and Ctrl-D ends.")
    given = {}
    for number, gap in enumerate(gaps, 1):
        console().print(
            plain(f"\n{number}/{len(gaps)}  {gap['about']}", "cyan"), plain(gap["question"], "bold"), sep="\n"
        )
        try:
            given[gap["gap_id"]] = input("> ").strip()
        except EOFError, KeyboardInterrupt:  # what was answered so far is kept
            break
    return {gap_id: answer for gap_id, answer in given.items() if answer}


def _read(answers: Path) -> dict[str, str]:
    content = sys.stdin.buffer.read() if answers == Path("-") else answers.read_bytes()
    try:
        rows = [json.loads(line) for line in content.splitlines() if line.strip()]
        return {row["gap_id"]: row["answer"] for row in rows if row.get("answer")}
    except ValueError, KeyError, AttributeError, TypeError:
        raise FieldloreError(f'{answers}: each line must be JSON such as {{"gap_id": "g-…", "answer": "…"}}') from None


def _described(case: Json) -> Tree:
    from rich.tree import Tree

    tree = Tree(plain("{title} ({practitioner}, {record_id})".format(**case), "bold"))
    for element, said in case["elements"].items():
        branch = tree.add(plain(element if said else f"{element}: missing", "cyan" if said else "yellow"))
        for each in said:
            branch.add(plain(f"{each['distinction']}: “{' '.join(each['quote'].split())}” ({each['where']})"))
    layers = tree.add(plain("layers", "cyan"))
    for number, (layer, said) in enumerate(case["layers"].items(), 1):
        layers.add(plain(f"L{number} {layer}: {', '.join(dict.fromkeys(each['where'] for each in said)) or '–'}"))
    tree.add(plain("terms", "cyan")).add(plain([anchor["term"] for anchor in case["anchors"]] or None))
    return tree
