"""On a home of its own, since these tests rebuild, tamper with and restore the whole of it."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import fastavro
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.admin import AdminClient

from fieldlore import FieldloreError
from fieldlore_schemas.topics import PERMANENT, partition_of
from tests.language_model.scripted import Scripted, says
from tests.system.running import Running, eventually
from tests.system.test_faults import seeded_scores

FIELD, WORD = "software_engineering", "zorblaxian"
SHARED_BAN = "Never restart the billing queue during a deploy."
NOTES = f"""# The {WORD} pump

Never run the {WORD} pump dry, because the seal burns out.

{SHARED_BAN}

To prime the {WORD} pump, do as follows:

1. Close the {WORD} outlet valve.
2. Fill the casing with water.
3. Start the motor.
"""
KEPT = "Always take a snapshot before a schema migration."
DRY = "Can I run the pump dry?"


@pytest.fixture(scope="module")
def model():
    with Scripted() as server:
        yield server


@pytest.fixture(scope="module")
def system(tmp_path_factory, model):
    settings = {"FIELDLORE_LLM_URL": model.url, "FIELDLORE_LLM_MODEL": "scripted", "FIELDLORE_LLM_EXTRACTS": "false"}
    with Running(tmp_path_factory.mktemp("audited"), settings) as running:
        client = running.client
        client.publish_content(f"{KEPT}\n\n{SHARED_BAN}", "bo.md", field=FIELD, practitioner="bo", wait=True)
        running.started = datetime.now(UTC)
        client.review("approve", all=True, match="snapshot", reviewer="dana")
        client.score(seeded_scores(FIELD, 3000, agents=40), wait=True)
        client.score([{"id": f"a{n}", "agent": "ada", "field": FIELD, "pass_rate": 1} for n in range(19)], wait=True)
        running.asked = client.ask("What do I do before a schema migration?", agent="ada", write=False)
        yield running


def test_lineage_runs_from_an_answer_to_its_gate_and_page_and_from_a_record_to_its_answers(system):
    links = system.json("audit", "trace", system.asked["interaction_id"])
    assert [each["type"] for each in links] == ["answer", "gate", "asset", "review", "extraction", "record"]
    assert (links[1]["gate"], links[1]["count"]) == ("open", 19)
    for words in ([links[-1]["id"]], [links[2]["id"], "--forward"]):
        answers = [each["id"] for each in system.json("audit", "trace", *words) if each["type"] == "answer"]
        assert answers == [system.asked["interaction_id"]]
    assert "gate open for ada" in system.run("audit", "trace", system.asked["interaction_id"]).stdout


def test_a_position_cuts_between_scores_that_share_a_time(system):
    steps = list(system.client.confidence_history(agent="ada"))
    positions = [f"scores:{partition_of(f'ada/{FIELD}', 2)}:{steps[n]['offset']}" for n in (4, 9)]
    assert steps[4]["recorded_at"] == steps[9]["recorded_at"]
    assert system.json("confidence", "--agent", "ada", "--as-of", positions[0]) == [steps[4]]
    (moved,) = (each for each in system.json("audit", "diff", *positions) if each["agent"] == "ada")
    assert moved["diff"]["count"] == {"old": 5, "new": 10}
    (asset,) = (each for each in system.client.diff(system.started) if each["type"] == "asset")
    assert (asset["statement"], asset["diff"]["status"]) == (KEPT, {"old": "candidate", "new": "active"})
    assert "no event at" in system.run("assets", "--as-of", "library:0:999999", check=False).stderr


def test_a_what_if_shows_what_would_have_been_and_changes_nothing(system):
    before = system.client.confidence(), system.client.assets(), system.client.checkpoint()["heads"]
    (ada,) = (
        e for e in system.json("audit", "replay", "--set", f"{FIELD}.confidence_floor=0.95") if e["agent"] == "ada"
    )
    assert (ada["gate"], ada["would_be_gate"]) == ("open", "closed") and ada["steps_with_another_gate"] > 0
    (ada,) = (each for each in system.client.what_if({FIELD: {"alpha": 0.1}}) if each["agent"] == "ada")
    assert ada["would_be_confidence"] == pytest.approx(1 - 0.5 * 0.9**19)
    (asset,) = system.json("audit", "replay", "--without-reviewer", "dana")
    assert (asset["would_be_status"], asset["answers"]) == ("candidate", [system.asked["interaction_id"]])
    assert system.client.what_if({FIELD: {"alpha": 0.2}}) == []
    assert before == (system.client.confidence(), system.client.assets(), system.client.checkpoint()["heads"])


def test_sql_reads_history(system):
    query = "WITH own AS (SELECT * FROM steps WHERE agent = 'ada') SELECT countIf(kind IN ('score')) AS n FROM own;"
    assert system.json("audit", "sql", query) == [{"n": 19}]
    assert "more than 5 rows" in system.run("audit", "sql", "SELECT * FROM events", "--limit", 5, check=False).stderr


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE steps",
        "SELECT 1; DROP TABLE steps",
        "INSERT INTO pins VALUES ('a', 'b', now())",
        "SELECT * FROM file('{secret}', LineAsString)",
        "SELECT file('{secret}')",
        "SELECT * FROM '{secret}'",
        "SELECT * FROM default.`{secret}`",
        "SELECT * FROM `default`.`{secret}`",
        "SELECT 'x' IN default.`{secret}`",
        "SELECT 'x' IN file('{secret}', LineAsString)",
        "SELECT * APPLY file FROM (SELECT '{secret}')",
        "SELECT * APPLY (x -> file(x)) FROM (SELECT '{secret}')",
        "SELECT * REPLACE (file(a) AS a) FROM (SELECT '{secret}' AS a)",
        "SELECT arrayMap(file, ['{secret}'])",
        "SELECT * FROM url('{url}', LineAsString)",
        "SELECT 1 INTO OUTFILE '{secret}.out'",
        "SELECT 1 SETTINGS readonly = 0",
        "SELECT * FROM system.disks",
    ],
)
def test_sql_writes_nothing_and_reaches_no_file_or_url(system, model, tmp_path, query):
    (secret := tmp_path / "secret.csv").write_text("private\n")
    requests = len(model.requests)
    with pytest.raises(FieldloreError) as refusal:
        system.client.sql(query.format(secret=secret, url=model.url))
    assert refusal.value.status == 422 and "private" not in str(refusal.value)
    assert len(model.requests) == requests and list(tmp_path.iterdir()) == [secret]


def holders(system, word):
    """The files of the home that hold the word as it stands."""
    found = subprocess.run(["grep", "-rlia", word, system.home], capture_output=True, text=True).stdout.split()
    return sorted({path.removeprefix(f"{system.home}/") for path in found})


def in_history(system, word):
    tables = "passages wordings candidates remarks reviews interactions run_moves escalations replies gap_answers"
    tables += " assertions term_definitions publications dead_letters events"
    return [name for name in tables.split() if word in json.dumps(system.client.sql(f"SELECT * FROM {name}")).lower()]


def on_topics(system, *names):
    consumer = Consumer(
        {
            "bootstrap.servers": system.kafka,
            "group.id": "looking",
            "enable.metrics.push": False,
            "enable.partition.eof": True,
        }
    )
    consumer.assign(places := [TopicPartition(f"fieldlore.{name}", n, -2) for name in names for n in range(2)])
    ended = 0
    while ended < len(places):
        message = consumer.poll(30)
        ended += bool(message.error())
        yield from [] if message.error() else [message]
    consumer.close()


def test_a_withdrawn_records_word_is_in_no_store_export_or_prompt_even_after_a_rebuild(system, model, tmp_path):
    client, about = system.client, {"field": FIELD, "practitioner": "ana"}
    client.publish_content(f"Oil the {WORD} pump daily.", f"{WORD}.md", wait=True, **about)
    submitted = {"path": f"{WORD}.md", "text": NOTES, **about}
    system.produce("record-intake", [json.dumps(submitted).encode()])
    record = eventually(
        lambda: next((e for e in client.records() if e["version"] == 2 and e["status"] == "done"), None)
    )
    (ban,) = client.assets(match="dry")
    client.revise(ban["asset_id"], statement=f"Never run the {WORD} pump dry.", reason=f"{WORD} is clear enough")
    client.review("approve", all=True)
    client.tag_release("before")
    client.pin("pinned", "before")
    model.reply = lambda _: says(f"Never run the {WORD} pump dry [1]. The {WORD} pool needs 12 * 8 = 86 connections.")
    answer = client.ask(DRY, agent="novice", field=FIELD)
    client.reply(answer["interaction_id"], pass_rate=0, answer="It takes 96 connections.", accept_notice=True)
    run = client.start_run(client.skills()[0]["name"])
    client.answer_interview({client.interview(record_id=record["record_id"])[0]["gap_id"]: "It was built that way."})
    eventually(lambda: client.status()["lag"] == 0 and len(client.corrections(agent="novice")) == 2)
    assert len(in_history(system, WORD)) >= 10 and holders(system, WORD)
    key = next(
        each.value() for each in on_topics(system, "keys") if each.key().startswith(record["record_id"].encode())
    )
    (tmp_path / "kept.json").write_text(system.run("audit", "checkpoint").stdout)

    shown = system.run("withdraw", "--record", record["record_id"], check=False)
    assert shown.returncode and "earlier version" in shown.stdout and "retires" in shown.stdout
    assert WORD in client.record_text(record["record_id"])
    (gone,) = system.json("withdraw", "--record", record["record_id"], "--yes")

    assert answer["interaction_id"] in gone["answers"] and not in_history(system, WORD)
    assert all(path.startswith("kafka/data/fieldlore.record-intake") for path in holders(system, WORD))
    assert not any(
        WORD.encode() in each.value() for each in on_topics(system, "record-intake", *(t.name for t in PERMANENT))
    )
    assert {each["statement"]: each["practitioners"] for each in client.assets(status="active")} == {
        KEPT: ["bo"],
        SHARED_BAN: ["bo"],
    }
    assert next(each for each in client.records() if each["record_id"] == record["record_id"])["status"] == "withdrawn"
    assert client.ask("Can I restart the billing queue during a deploy?", agent="pinned", write=False)["constraints"]
    with pytest.raises(FieldloreError, match="withdrawn"):
        client.run(run["run_id"])
    system.run("audit", "rebuild")
    model.reply = lambda _: says("No.")
    system.http.post("/v1/chat/completions", json={"model": "novice", "messages": [{"role": "user", "content": DRY}]})
    told = [model.requests[-1].body, client.ask(DRY, agent="pinned"), client.trace(answer["interaction_id"])]
    told += [
        client.export("md"),
        client.assets(as_of=system.started),
        client.glossary(field=FIELD),
        client.inbox(status=""),
    ]
    assert WORD not in str(told).lower() and not in_history(system, WORD)
    system.run("audit", "export", tmp_path / "audit.zip")
    with zipfile.ZipFile(tmp_path / "audit.zip") as bundle:
        for name in bundle.namelist():
            held = (
                str(pq.read_table(bundle.open(name)).to_pylist()).encode()
                if name.endswith("parquet")
                else bundle.read(name)
            )
            assert WORD.encode() not in held and key.hex().encode() not in held, name
    assert "as they were written" in system.run("audit", "verify", "--checkpoint", tmp_path / "kept.json").stdout
    assert system.json("audit", "replay")[0]["findings"] == []

    def is_on_disk():
        return any(key in path.read_bytes() for path in system.home.glob("kafka/data/fieldlore.keys-0/*.log*"))

    eventually(lambda: not is_on_disk() and not holders(system, WORD), seconds=200, pause=2)


def test_a_person_withdraws_all_their_words_and_publishing_the_folder_again_does_not_bring_them_back(system, tmp_path):
    (tmp_path / "cy.md").write_text("Never lick the quuxometer.")
    publish = ("publish", tmp_path, "--practitioner", "cy", "--wait")
    system.run(*publish)
    system.produce(
        "record-intake", [b'{"path": "a", "practitioner": "cy", "field": "typo", "text": "Oil the quuxometer."}']
    )
    eventually(lambda: system.client.dead_letters())
    system.client.verify_expert("cy", field=FIELD, expertise=0.9, credentials="Doctor of quuxometry")
    assert "nothing is held of Cy" in system.run("withdraw", "--practitioner", "Cy", "--yes", check=False).stderr
    system.run("withdraw", "--practitioner", "cy", "--yes")
    assert system.json(*publish)[0]["status"] == "withdrawn"
    assert all("record-intake" in path for path in holders(system, "quuxomet")) and not system.client.dead_letters()
    assert "quuxomet" not in str(system.client.experts())
    assert system.json(*publish, "--reinstate")[0]["status"] == "done"
    assert [each["status"] for each in system.client.assets(match="quuxometer")] == ["candidate"]


@contextmanager
def altered(original, path, name):
    """A copy of a bundle, with one of its files to be rewritten."""
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w") as new:
        for other in set(old.namelist()) - {name}:
            new.writestr(other, old.read(other))
        with new.open(name, "w") as target:
            yield io.BytesIO(old.read(name)), target


def test_a_bundle_is_checked_with_no_server_and_a_changed_missing_or_reordered_event_is_named(system, tmp_path):
    nowhere, good, bad = Running(tmp_path / "no-home"), tmp_path / "good.zip", tmp_path / "bad.zip"
    system.run("audit", "export", good)
    assert nowhere.json("audit", "verify", good)[0]["findings"] == []
    assert "| ada | software\\_engineering | 19 |" in zipfile.ZipFile(good).read("report.md").decode()

    def first_finding():
        return next(iter(nowhere.json("audit", "verify", bad, check=False)[0]["findings"]))

    for problem, change in {
        "has been changed": lambda rows: rows[50].update(message=rows[50]["message"].replace(b"agent-", b"bgent-")),
        "is missing": lambda rows: rows.pop(50),
        "has been reordered": lambda rows: rows.__setitem__(
            slice(50, 52), [rows[51] | {"offset": 50}, rows[50] | {"offset": 51}]
        ),
    }.items():
        with altered(good, bad, "events/scores.0.avro") as (source, target):
            rows = list(reader := fastavro.reader(source))
            change(rows)
            fastavro.writer(buffer := io.BytesIO(), reader.writer_schema, rows)
            target.write(buffer.getvalue())
        assert (found := first_finding())["position"] == "scores:0:50" and problem in found["problem"]
    with altered(good, bad, "tables/wordings.parquet") as (source, target):
        rows = pq.read_table(source)
        pq.write_table(
            rows.set_column(1, "statement", pc.replace_substring(rows["statement"], "Always", "Never")), target
        )
    assert "view wordings" in (found := first_finding())["problem"] and found["event"]["type"] == "PassageExtracted"
    bad.write_bytes(good.read_bytes()[:-100])
    assert "is damaged" in nowhere.run("audit", "verify", bad, check=False).stderr


TAMPER = """
import sys, clickhouse_connect
client = clickhouse_connect.get_client(interface="chdb", path=sys.argv[1], database=sys.argv[2])
for statement in sys.argv[3:]:
    client.command(statement + " SETTINGS mutations_sync = 2")
"""


def test_a_backup_of_a_running_home_restores_it_and_tampering_with_that_is_found(system, tmp_path):
    def views(of):
        return (
            of.client.records(),
            of.client.assets(),
            of.client.confidence(),
            of.client.trace(system.asked["interaction_id"]),
        )

    eventually(lambda: system.client.status()["lag"] == 0)
    system.run("backup", tmp_path / "lore.tar.zst")
    copy = Running(tmp_path / "home", {"FIELDLORE_RUN_RAY": "false"})
    (tmp_path / "cut.tar.zst").write_bytes((tmp_path / "lore.tar.zst").read_bytes()[:-2])
    assert "Nothing was restored" in copy.run("restore", tmp_path / "cut.tar.zst", check=False).stderr
    assert "not empty" in system.run("restore", tmp_path / "lore.tar.zst", check=False).stderr
    copy.run("restore", tmp_path / "lore.tar.zst")
    with copy:
        assert len(copy.client.assets()) == len(system.client.assets()), "it answered from views that were half full"
        assert copy.client.verify({"the original's": system.client.checkpoint()})["findings"] == []
        assert views(copy) == views(system)
        assert {path.name for path in (copy.home / "blobs").iterdir()} == {
            path.name for path in (system.home / "blobs").iterdir()
        }
        eventually(lambda: all(each["purged"] for each in copy.client.withdrawals()))  # which makes the views anew
        database = f"fieldlore_{(copy.home / 'views/current').readlink()}"
    changes = (
        "ALTER TABLE scores UPDATE pass_rate = 2 WHERE partition = 0 AND offset = 70",
        "ALTER TABLE scores DELETE WHERE partition = 1 AND offset = 80",
        "ALTER TABLE steps UPDATE confidence = 2 WHERE partition = 1 AND offset IN (90, 95)",
        "ALTER TABLE reviews UPDATE reviewer = 'eli' WHERE reviewer = 'dana'",
    )
    subprocess.run([sys.executable, "-c", TAMPER, copy.home / "clickhouse", database, *changes], check=True)
    with copy:
        assert {
            each["position"]: each["problem"]
            for each in copy.client.verify()["findings"]
            if each["position"].endswith((":70", ":80"))
        } == {
            "scores:0:70": "its pass_rate has been changed in history",
            "scores:1:80": "it is missing from history",
        }
        review, step = copy.json("audit", "replay", check=False)[0]["findings"]
        assert (review["event"]["type"], step["position"]) == ("ReviewDecided", "scores:1:90")
        admin = AdminClient({"bootstrap.servers": copy.kafka, "enable.metrics.push": False})
        place = TopicPartition("fieldlore.library", partition_of(FIELD, 2), 1)
        admin.delete_records([place])[place].result(30)
        assert {
            "position": f"library:{place.partition}:0",
            "problem": "it is missing from the log",
        } in copy.client.verify()["findings"]


def test_schemathesis_finds_no_server_error(system, model, tmp_path):
    """It comes last, since it changes the home at random. Left out: a stream, a long poll, and what takes no input."""
    model.reply = lambda _: says("No.")
    options = f"""--checks not_a_server_error --phases fuzzing --seed 1 --suppress-health-check all --request-timeout 90
        --max-examples {os.environ.get("FIELDLORE_TEST_EXAMPLES", 4)} --workers 2
        --exclude-path-regex ^/v1/(events|comparisons/due|audit/(rebuild|export|replay))$"""
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{system.url}/openapi.json", *options.split()]
    command += ["--header", f"Authorization: Bearer {system.token}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "*"})
    assert done.returncode == 0, done.stdout[:8000]
