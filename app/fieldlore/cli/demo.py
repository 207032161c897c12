"""The main job, told on a few fictional records."""

import os
import shlex
import shutil
import sys
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from fieldlore.cli.answers import described
from fieldlore.cli.audit import tree
from fieldlore.cli.output import console, note, plain, table
from fieldlore.cli.running import visit
from fieldlore.cli.watch import sparkline
from fieldlore.client import Client
from fieldlore.connection import FieldloreError, Json
from fieldlore_infra.home import Home

app = typer.Typer()

RECORDS = Path(__file__).parents[1] / "examples" / "records"
FIELD = "software_engineering"
QUESTION = "Can I fail over while the replica is lagging?"


@app.command()
def demo(
    leave: Annotated[bool, typer.Option("--exit", help="Stop afterwards, instead of staying up.")] = False,
) -> None:
    """Run the main job on fictional records, and leave the system up to explore."""
    from fieldlore import stack

    with ExitStack() as undo:
        named = _choose_home(undo, leave)
        home = Home.locate()
        running = home.running()
        if not running:
            running = stack.up_detached(home, note)
            if leave:
                undo.callback(stack.down, home)
        tell(Client(running.url, home.token()))
    if not leave:
        _heading("Your turn")
        console().print("fieldlore is still up. This link opens its console, once:\n")
        visit(Client(running.url, home.token()).console_link())
        console().print("\nOr try:\n")
        commands = ["assets", 'ask "What do I do when the disk is almost full?"', "console", "down"]
        steps = [f"export FIELDLORE_HOME={shlex.quote(str(home.path))}"] * (not named) + [
            f"{_program()} {c}" for c in commands
        ]
        console().print(*(f"  {step}" for step in steps), sep="\n", soft_wrap=True)


def _choose_home(undo: ExitStack, leave: bool) -> bool:
    """The log keeps everything for ever, so fiction goes into your own home only if you name it."""
    if os.environ.get("FIELDLORE_HOME"):
        return True
    apart = undo.enter_context(tempfile.TemporaryDirectory()) if leave else f"{Home.locate().path}-demo"
    os.environ["FIELDLORE_HOME"] = apart
    return False


def _program() -> str:
    return "fieldlore" if shutil.which("fieldlore") else shlex.quote(sys.argv[0])


def tell(client: Client) -> None:
    _publish(client)
    answer = _review_and_ask(client)
    _score(client)
    _correct(client)
    _heading("6. An auditor traces the answer to the words on the page")
    links = client.trace(answer["interaction_id"])
    later = [number for number, link in enumerate(links) if link["type"] == "asset"][1:]
    console().print(tree(links[: later[0]] if later else links))
    console().print(f"\nEvery view was then remade from the log's {client.rebuild()['facts']} facts.")


def _publish(client: Client) -> None:
    _heading("1. Three practitioners publish their records (all fictional)")
    sent = [
        each
        for folder in sorted(RECORDS.iterdir())
        for each in client.publish(folder, practitioner=folder.name, field=FIELD)
    ]
    ended = [record | {"path": Path(record["path"]).name} for record in client.settled(sent)]
    console().print(table(ended, "practitioner path status assets reason"))
    if any(record["status"] == "failed" for record in ended):
        raise FieldloreError("an example record failed: see `fieldlore records`")


def _review_and_ask(client: Client) -> Json:
    _heading("2. A reviewer approves the candidates. Here is one of each kind")
    ours = {record["record_id"] for record in client.records() if Path(record["path"]).is_relative_to(RECORDS)}
    assets = [each for each in client.assets(field=FIELD) if {span["record_id"] for span in each["evidence"]} <= ours]
    samples = {each["kind"]: each for each in sorted(assets, key=lambda each: len(each["practitioners"]))}
    console().print(table(list(samples.values()), "kind statement practitioners"))
    if waiting := {each["asset_id"]: each["version"] for each in assets if each["status"] == "candidate"}:
        client.review("approve", waiting, reviewer="dana", reason="matches how we run the database")
    _heading("3. An agent asks, and gets people's own words or nothing")
    answer = _ask(client, QUESTION)
    _ask(client, "How long should sourdough rise?")
    return answer


def _ask(client: Client, question: str) -> Json:
    answer = client.ask(question, agent="steady-bot", field=FIELD)
    console().print(plain(f"? {question}\n", "magenta"), described(answer), "", sep="")
    return answer


def _score(client: Client) -> None:
    _heading("4. Graders score two agents. One starts to fail, and its gate closes")
    client.score(_scores("steady-bot", [1] * 11 + [0.8, 1] * 6) + _scores("hasty-bot", [1] * 19), wait=True)
    before = datetime.now(UTC)
    client.score(_scores("hasty-bot", [0.5, 0, 1, 0], first=19), wait=True)
    rows = []
    for agent in ("steady-bot", "hasty-bot"):
        steps = list(client.confidence_history(agent=agent, field=FIELD))
        rows.append(steps[-1] | {"recent": sparkline([step["confidence"] for step in steps[-12:]])})
    console().print(table(rows, "agent confidence recent gate reason"))
    (earlier,) = client.confidence(agent="hasty-bot", field=FIELD, as_of=before)
    console().print(
        "\nAs of {count} scores, hasty-bot's confidence was {confidence:.3f} and its gate {gate}.".format(**earlier)
    )


def _correct(client: Client) -> None:
    _heading("5. A test contradicts what hasty-bot said, and it is corrected")
    said = "The failover timeout is 5 minutes. The pool needs 12 * 8 = 86 connections."
    client.check_answer(said, agent="hasty-bot", field=FIELD, id="demo-answer", wait=True)
    client.report_result("The failover timeout is half a minute.", field=FIELD, id="demo-test", wait=True)
    console().print(table(client.corrections(agent="hasty-bot", field=FIELD), "kind text"))


def _scores(agent: str, pass_rates: list[float], first: int = 0) -> list[Json]:
    return [
        {"id": f"demo-{n}", "agent": agent, "field": FIELD, "pass_rate": rate}
        for n, rate in enumerate(pass_rates, first)
    ]


def _heading(title: str) -> None:
    console().print(plain(f"\n{title}\n", "bold underline"))
