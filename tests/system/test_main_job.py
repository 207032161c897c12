import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime

import httpx
import pytest

from fieldlore import AsyncClient, Client

NOTES = "# Pumps\r\n\r\nNever start the pump while the suction valve is closed 🚫.\r\n\r\nAlways bleed it first.\r\n"
QUESTION = "May I start the pump with the suction valve closed?"


@pytest.fixture
def notes(system, field, tmp_path):
    (tmp_path / "pumps.md").write_bytes(NOTES.encode())
    (record,) = system.json("publish", tmp_path, "--practitioner", "ana", "--field", field, "--wait")
    assert record["status"] == "done"
    return record


def assert_exact(client, assets):
    texts = {each: client.record_text(each) for each in {span["record_id"] for a in assets for span in a["evidence"]}}
    for span in (span for asset in assets for span in asset["evidence"]):
        assert texts[span["record_id"]][span["start"] : span["end"]] == span["quote"]


def test_real_records_become_an_answer_with_exact_quotations(system, field, shared):
    files = sorted((shared / "data/records/ops-pagerduty").rglob("*incident_commander.md"))
    published = system.json("publish", *files, "--field", field, "--wait")
    assert files and [record["status"] for record in published] == ["done"] * len(files)
    system.run("review", "approve", "--all", "--field", field)
    (answer,) = system.json("ask", "What should the incident commander avoid doing during a call?", "--field", field)
    assert answer["decision"] == "answer" and answer["constraints"]
    assert sum("commander" in (asset["topic"] + asset["statement"]).lower() for asset in answer["assets"]) >= 5
    assert_exact(system.client, system.client.assets(field=field))
    assert system.client.ask("How do I prune an apple tree?", field=field)["decision"] == "abstain"
    few, every = ([gap["usefulness"] for gap in system.client.interview(field=field, limit=n)] for n in (2, 10_000))
    assert few == every[:2] and len(system.client.assets(field=field)) > 20


def test_nothing_answers_until_a_person_approves_it(system, field, notes):
    waiting = system.client.ask(QUESTION, field=field)
    assert (waiting["decision"], waiting["assets"]) == ("abstain", [])
    assert "awaiting review" in waiting["reason"]
    system.run("review", "approve", "--all", "--field", field)
    ban = system.client.ask(QUESTION, field=field)["constraints"][0]
    assert ban["statement"].startswith("Never start the pump") and ban["practitioners"] == ["ana"]
    assert system.run("records", "text", notes["record_id"]).stdout == NOTES
    system.run("review", "retire", ban["asset_id"])
    assert ban["asset_id"] not in json.dumps(system.client.ask(QUESTION, field=field))


def test_a_trace_shows_the_asset_as_the_answer_saw_it(system, field, notes):
    system.run("review", "approve", "--all", "--field", field, "--reviewer", "dana")
    answer = system.client.ask(QUESTION, field=field)
    ban = answer["assets"][0]
    system.run("review", "revise", ban["asset_id"], "--statement", "Open the suction valve before you start the pump.")
    links = system.json("audit", "trace", answer["interaction_id"])
    assert [link["type"] for link in links[:5]] == ["answer", "asset", "review", "extraction", "record"]
    assert (links[1]["statement"], links[2]["reviewer"]) == (ban["statement"], "dana")
    assert links[4]["path"].endswith("pumps.md")
    assert system.json("audit", "trace", ban["asset_id"])[0]["statement"].startswith("Open the suction valve")
    assert "approve by dana" in system.run("audit", "trace", answer["interaction_id"]).stdout


def test_as_of_shows_what_was_known_then(system, field, notes):
    system.run("score", "--agent", "ada", "--field", field, "--pass-rate", 1, "--wait")
    then = datetime.now(UTC).isoformat()
    system.run("review", "approve", "--all", "--field", field)
    system.run("score", "--agent", "ada", "--field", field, "--pass-rate", 1, "--wait")
    assert {asset["status"] for asset in system.json("assets", "--field", field, "--as-of", then)} == {"candidate"}
    assert {asset["status"] for asset in system.json("assets", "--field", field)} == {"active"}
    assert system.json("assets", "--field", field, "--as-of", "2001-01-01") == []
    assert system.json("confidence", "--field", field, "--as-of", then)[0]["confidence"] == pytest.approx(0.6)
    history = system.json("confidence", "--field", field, "--history")
    assert [step["confidence"] for step in history] == pytest.approx([0.6, 0.68])


def test_a_review_of_a_version_that_has_changed_is_refused(system, field, notes):
    asset_id = system.json("review", "list", "--field", field)[0]["asset_id"]
    system.run("review", "approve", f"{asset_id}@1")
    late = system.run("review", "reject", f"{asset_id}@1", check=False)
    assert late.returncode == 1 and "look again" in late.stderr


def test_watching_shows_the_present_and_then_each_score(system, field):
    system.client.score({"agent": "ada", "field": field, "pass_rate": 1}, wait=True)
    with system.start("confidence", "--watch", "--field", field, "--json") as watching:
        first = json.loads(watching.stdout.readline())
        system.client.score({"agent": "ada", "field": field, "pass_rate": 0})
        second = json.loads(watching.stdout.readline())
        watching.terminate()
    assert [first["confidence"], second["confidence"]] == pytest.approx([0.6, 0.48])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["publish", "no-such-file.md"], "no file or folder"),
        (["publish", "README.md", "--field", "sugery"], "surgery"),
        (["score", "--agent", "a", "--field", "sugery", "--pass-rate", "1"], "unknown field 'sugery'"),
        (["score", "--agent", "a", "--field", "law", "--pass-rate", "nan"], "pass_rate"),
        (["assets", "--kind", "wisdom"], "best_practice"),
        (["assets", "--as-of", "soon"], "give a time"),
        (["review", "approve"], "name some assets"),
        (["review", "approve", "a-0"], "no asset has the id a-0"),
        (["records", "text", "r-0"], "no record has the id"),
        (["audit", "trace", "nothing"], "no answer, asset or record"),
        (["ask", " "], "question"),
        (["fields", "set", "surgery", "confidence_floor=0.99"], "no agent can show more than 0.985"),
        (["frobnicate"], "No such command"),
    ],
)
def test_a_bad_command_names_its_cause(system, words, cause):
    done = system.run(*words, check=False)
    assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr


def test_every_route_needs_the_token(system):
    paths = system.http.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path, methods in paths.items() if path.startswith("/v1") for method in methods]
    assert len(routes) > 15
    with httpx.Client(base_url=system.url, trust_env=False) as stranger:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert {stranger.request(*route, headers=headers).status_code for route in routes} == {401}


async def test_the_async_client_offers_what_the_client_does(system, field):
    assert {name for name in dir(Client) if name[0] != "_"} <= set(vars(AsyncClient))
    async with AsyncClient(system.url, system.token) as client:
        await asyncio.gather(*(client.score({"agent": a, "field": field, "pass_rate": 1}, wait=True) for a in "xyz"))
        assert sorted([step["agent"] async for step in client.confidence_history(field=field)]) == ["x", "y", "z"]


def test_client_commands_import_nothing_heavy():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import fieldlore.cli, sys; print(*sys.modules)"], text=True
    )
    assert not {"torch", "ray", "faust", "numpy", "pydantic"} & set(loaded.split())
