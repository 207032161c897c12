import csv
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from fieldlore_schemas.topics import PERMANENT
from tests.system.running import Running, eventually
from tests.system.test_main_job import assert_exact

INTERLOCK, LOCK_OUT = "Never bypass the interlock on the press.", "Always lock out the press before you clear a jam."


def statuses(records):
    return [record["status"] for record in records]


def test_publishing_the_same_content_again_changes_nothing(system, field, tmp_path):
    for name in ("a.md", "copy.md"):
        (tmp_path / name).write_text(INTERLOCK)
    assert sorted(statuses(system.client.publish(tmp_path, field=field, wait=True))) == ["done", "duplicate"]
    before = system.client.assets(field=field)
    assert statuses(system.json("publish", tmp_path, "--field", field)) == ["duplicate"] * 2
    assert system.client.assets(field=field) == before and len(before) == 1
    assert [each["status"] for each in system.client.records() if each["field"] == field] == ["done"]


def test_a_changed_file_is_a_new_version_and_only_what_it_dropped_goes_back_to_review(system, field, tmp_path):
    (file := tmp_path / "press.md").write_text(f"{INTERLOCK}\n\n{LOCK_OUT}")
    (first,) = system.client.publish(file, field=field, wait=True)
    system.client.review("approve", all=True, field=field)
    file.write_text(f"Revised in spring.\n\n{LOCK_OUT}")
    (second,) = system.client.publish(file, field=field, wait=True)
    assets = system.client.assets(field=field)
    assert {each["statement"]: each["status"] for each in assets} == {INTERLOCK: "candidate", LOCK_OUT: "active"}
    assert (second["version"], second["replaces"]) == (2, first["record_id"])
    assert_exact(system.client, assets)
    file.write_text(f"{INTERLOCK}\n\n{LOCK_OUT}")
    assert [(each["status"], each["version"]) for each in system.client.publish(file, field=field, wait=True)] == [
        ("done", 3)
    ]


def test_chinese_emoji_decomposed_accents_and_crlf_keep_exact_spans(system, field, tmp_path):
    lines = [
        "# 安全 🚧",
        "Cafe\u0301 notes 👩‍🔧.",
        "严禁在设备运行时打开防护罩。",
        "Never pre\u0301heat the 🔥 oven empty.",
    ]
    text = "\r\n\r\n".join(lines)
    (tmp_path / "安全须知.md").write_bytes(text.encode())
    (record,) = system.json("publish", tmp_path, "--field", field, "--wait")
    assets = system.client.assets(field=field)
    assert system.client.record_text(record["record_id"]) == text and record["path"].endswith("安全须知.md")
    assert "严禁在设备运行时打开防护罩。" in [each["statement"] for each in assets] and len(assets) == 2
    assert_exact(system.client, assets)


def test_an_interview_credits_the_speaker_through_a_turn_longer_than_a_passage(system, field):
    filler = "We had a quiet week on the night shift. " * 1500
    turns = [
        "Interviewer: What do you tell new staff? Never skip the handover, I suppose?",
        f"Mira Okafor: {INTERLOCK} {filler}{LOCK_OUT}",
    ]
    turns += ["Interviewer: Anything else?", "Mira Okafor: That is all."]
    system.client.publish_content("\n\n".join(turns), "talk.txt", field=field, wait=True)
    credited = {each["evidence"][0]["quote"]: each["practitioners"] for each in system.client.assets(field=field)}
    assert credited == {INTERLOCK: ["Mira Okafor"], LOCK_OUT: ["Mira Okafor"]}


def test_each_row_has_its_own_practitioner_and_date_and_options_name_the_columns(system, field, tmp_path):
    rows = [
        ["who", "day", "remark", "other"],
        ["ana", "03/04/2019", INTERLOCK, "Never read this."],
        ["bo", "05/06/2024", LOCK_OUT, ""],
    ]
    with (tmp_path / "log.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    words = [
        "publish",
        tmp_path,
        "--field",
        field,
        "--wait",
        "--text-column",
        "remark",
        "--practitioner-column",
        "WHO",
        "--date-column",
        "day",
    ]
    assert "--date-order" in system.run(*words, check=False).stderr
    system.run(*words, "--date-order", "day-first")
    spans = [each["evidence"][-1] for each in system.client.assets(field=field)]
    assert sorted((span["practitioner"], span["happened_at"][:10]) for span in spans) == [
        ("ana", "2019-04-03"),
        ("bo", "2024-06-05"),
    ]


def test_when_it_happened_and_when_we_learned_it_stay_apart(system, field):
    system.client.publish_content(INTERLOCK, field=field, happened_at="2024-05-01", wait=True)
    between = datetime.now(UTC)
    late = system.client.publish_content(LOCK_OUT, field=field, happened_at="2019-02-01", wait=True)
    assert late["happened_at"].startswith("2019") and datetime.fromisoformat(late["recorded_at"]) > between
    assert [each["statement"] for each in system.client.assets(field=field, as_of=between)] == [INTERLOCK]
    assert sorted(each["evidence"][0]["happened_at"][:4] for each in system.client.assets(field=field)) == [
        "2019",
        "2024",
    ]


def test_a_record_is_told_only_to_the_agents_that_may_see_it(system, field):
    secret = {"practitioner": "bo", "visible_to": ["insider"], "consent": "advice"}
    record = system.client.publish_content(
        f"# Project Heron\n\n{INTERLOCK}\n\n{LOCK_OUT}", field=field, wait=True, **secret
    )
    system.client.publish_content(INTERLOCK, field=field, practitioner="ana", wait=True)
    system.client.review("approve", all=True, field=field)
    question = "How do I clear a jam on the press, and may I bypass its interlock?"
    inside, *outside = (system.client.ask(question, agent=agent, field=field) for agent in ("insider", "other", None))
    assert len(inside["assets"]) == 2 and (record["consent"], record["visible_to"]) == ("advice", ["insider"])
    for answer in outside:
        assert [(each["statement"], each["practitioners"]) for each in answer["assets"]] == [(INTERLOCK, ["ana"])]
        assert "Heron" not in json.dumps(answer) and record["record_id"] not in json.dumps(answer)


def test_standard_input_and_a_form_upload(system, field):
    (piped,) = system.json("publish", "-", "--field", field, "--wait", stdin=INTERLOCK.encode())
    page = {"file": ("press.html", f"<p>{LOCK_OUT}</p>")}
    uploaded = system.http.post("/v1/records", params={"field": field, "wait": True}, files=page).json()
    assert statuses([piped, uploaded]) == ["done", "done"] and uploaded["path"] == "press.html"
    assert {each["statement"] for each in system.client.assets(field=field)} == {INTERLOCK, LOCK_OUT}


def test_a_watched_folder_publishes_what_is_there_added_and_changed(system, field, tmp_path):
    (tmp_path / "a.md").write_text(INTERLOCK)
    with system.start("publish", tmp_path, "--watch", "--field", field, "--json") as watching:
        heard = [json.loads(watching.stdout.readline())]
        for name, text in (("b.md", LOCK_OUT), ("a.md", "Never wear gloves at the lathe.")):
            (tmp_path / name).write_text(text)
            heard.append(json.loads(watching.stdout.readline()))
        watching.terminate()
    assert [(each["path"][-4:], each["version"]) for each in heard] == [("a.md", 1), ("b.md", 1), ("a.md", 2)]


def serialized(system, *records):
    registry, topic = SchemaRegistryClient({"url": system.url}), "fieldlore.record-intake"
    serializer = AvroSerializer(registry, registry.get_latest_version(f"{topic}-value").schema.schema_str)
    return [serializer(record, SerializationContext(topic, MessageField.VALUE)) for record in records]


def test_an_empty_file_a_corrupt_pdf_and_undecodable_avro_do_not_hold_up_good_records(system, field):
    contents = {"empty.md": b"", "broken.pdf": b"%PDF-1.7\n\xff\x00 not really", "good.md": INTERLOCK.encode()}
    avro = serialized(
        system,
        *(
            {"path": path, "practitioner": "ana", "field": field, "content": content}
            for path, content in contents.items()
        ),
    )
    plain = json.dumps({"path": "INC-12.4", "practitioner": "bo", "field": field, "text": LOCK_OUT}).encode()
    system.produce("record-intake", [avro[0][:9], *avro, plain])

    def fates():
        return {
            each["path"]: each
            for each in system.client.records()
            if each["field"] == field and each["status"] != "queued"
        }

    eventually(lambda: len(fates()) == 4)
    assert {path: each["status"] for path, each in fates().items()} == {
        "empty.md": "failed",
        "broken.pdf": "failed",
        "good.md": "done",
        "INC-12.4.txt": "done",
    }
    assert "is empty" in fates()["empty.md"]["reason"]
    assert any("not a valid Avro" in each["reason"] for each in system.client.records())


def test_retry_replays_a_dead_letter_once_its_cause_is_mended(system):
    system.produce(
        "record-intake",
        serialized(system, {"path": "a.md", "practitioner": "ana", "field": "pressing", "text": INTERLOCK}),
    )
    (letter,) = eventually(lambda: [each for each in system.client.records() if "'pressing'" in each["reason"]])
    assert system.run("records", "retry", letter["record_id"], check=False).returncode == 1
    system.run("fields", "set", "pressing", "--like", "general")
    assert statuses(system.json("records", "retry", letter["record_id"], "--wait")) == ["done"]
    assert letter["record_id"] not in [each["record_id"] for each in system.client.records()]


def test_confluents_deserializer_reads_our_topics(system, field):
    system.client.publish_content(INTERLOCK, field=field, wait=True)
    system.client.score({"agent": "ada", "field": field, "pass_rate": 1}, wait=True)
    consumer = Consumer({"bootstrap.servers": system.kafka, "group.id": "reading", "enable.metrics.push": False})
    places = [TopicPartition(f"fieldlore.{topic.name}", n) for topic in PERMANENT for n in range(4)]
    ends = {place: end for place in places if (end := consumer.get_watermark_offsets(place, 9)[1])}
    consumer.assign([TopicPartition(place.topic, place.partition, end - 1) for place, end in ends.items()])
    deserialize, topics = AvroDeserializer(SchemaRegistryClient({"url": system.url})), set()
    for message in consumer.consume(len(ends), 30):
        if field.encode() in message.value() or (message.topic() == "fieldlore.assets" and len(message.value()) > 30):
            assert deserialize(message.value(), SerializationContext(message.topic(), MessageField.VALUE))["id"]
            topics.add(message.topic().removeprefix("fieldlore."))
    assert topics >= {"records", "library", "assets", "scores", "confidence"}


def test_files_past_a_limit_are_refused_with_the_limit(system, field, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(500_000_001)
    with zipfile.ZipFile(tmp_path / "many.docx", "w") as archive:
        for n in range(50_001):
            archive.writestr(str(n), "")
    huge, many = system.json("publish", tmp_path, "--field", field, "--wait", check=False)
    assert "500 MB" in huge["reason"] and "50,000 parts" in many["reason"]


@pytest.fixture(scope="module")
def faulty(system, tmp_path_factory):
    settings = {"FIELDLORE_KAFKA": system.kafka, "FIELDLORE_TOPIC_PREFIX": "faulty", "FIELDLORE_RUN_RAY": "false"}
    with (
        Running(tmp_path_factory.mktemp("faulty"), settings) as own,
        subprocess.Popen([sys.executable, "-m", "tests.system.faulty_workers"], env=own.environment) as workers,
    ):
        yield own
        workers.terminate()


def test_when_the_embedder_fails_on_one_text_in_ten_all_ten_are_accounted_for(faulty):
    (faulty.home / "embedder").touch()
    nths = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
    ended = list(faulty.client.settled([faulty.client.publish_content(f"Never open the {nth} valve.") for nth in nths]))
    (failed,) = [each for each in ended if each["status"] != "done"]
    assert "the embedder choked" in failed["reason"] and len(faulty.client.assets()) == 9
    (faulty.home / "embedder").unlink()
    assert statuses(faulty.json("records", "retry", "--wait")) == ["done"] and len(faulty.client.assets()) == 10


def test_files_that_hang_their_readers_do_not_hold_up_the_others(faulty):
    (faulty.home / "reader").touch()
    hanging = [faulty.client.publish_content(f"Never touch wire {n}.", f"hangs-{n}.md", field="law") for n in range(2)]
    assert faulty.client.publish_content(INTERLOCK, field="law", wait=True)["status"] == "done"
    assert statuses(faulty.client.records()).count("queued") == 2
    (faulty.home / "reader").unlink()
    assert statuses(faulty.client.settled(hanging)) == ["done", "done"]


def test_preview_finds_the_expected_phrase_in_tables_and_text(system, shared):
    """The readers' own tests go through the documents and recordings."""
    with (shared / "data/formats/expected.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    for sample in (
        each for each in expected if each["file"].endswith((".xlsx", ".xls", ".csv", ".txt", "json", "jsonl"))
    ):
        text = " ".join(system.run("preview", "read", shared / "data/formats" / sample["file"]).stdout.split())
        assert sample["phrase"] in text, sample["file"]


def test_a_correction_after_a_rename_takes_the_old_advice_out_and_approving_all_does_not_bring_it_back(
    system, field, tmp_path
):
    (file := tmp_path / "a.md").write_text("Always vent the tank first.")
    system.client.publish(tmp_path, field=field, wait=True)
    system.client.review("approve", all=True, field=field)
    file = file.rename(tmp_path / "b.md")
    assert statuses(system.client.publish(tmp_path, field=field, wait=True)) == ["duplicate"]
    file.write_text("Never vent the tank first.")
    system.client.publish(tmp_path, field=field, wait=True)
    system.client.review("approve", all=True, field=field)
    assert [each["statement"] for each in system.client.ask("Do I vent the tank first?", field=field)["assets"]] == [
        "Never vent the tank first."
    ]
    assert "no longer says this" in system.run("review", "list", "--field", field).stdout


def test_a_new_version_keeps_its_readers_until_others_are_named(system, field):
    def readers(text, **about):
        return system.client.publish_content(text, "a.md", field=field, wait=True, **about)["visible_to"]

    assert readers(INTERLOCK, visible_to=["sales"]) == readers(f"{INTERLOCK}\n") == ["sales"]
    assert readers(f"{INTERLOCK}\n", visible_to=["*"]) == []


def test_retry_passes_over_a_failed_version_that_has_been_overtaken(system, field):
    failed, _ = (system.client.publish_content(text, "a.md", field=field, wait=True) for text in (" ", INTERLOCK))
    assert "newer version" in system.run("records", "retry", failed["record_id"], check=False).stderr


def test_markdown_with_large_embedded_pictures_and_western_accents(system, field):
    picture = "[image1]: <data:image/png;base64," + "QUJD" * 4_300_000 + ">"
    text = f"Never heat the crème brûlée après midi, señor Muñoz.\n\n{picture}\n\n{LOCK_OUT}\n"
    record = system.client.publish_content(text.encode("cp1252"), field=field, wait=True)
    assert (record["status"], record["assets"]) == ("done", 2) and system.client.record_text(
        record["record_id"]
    ) == text
