import gzip
import json

import pytest
from confluent_kafka import Consumer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from tests.system.running import eventually


def counts(system, field):
    return {each["agent"]: each["count"] for each in system.client.confidence(field=field)}


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_bad_row_is_refused_with_its_line_and_the_others_go_in(system, field, tmp_path, form):
    rows = [
        ("s1", field, 1),
        ("s2", field, 1.5),
        ("s3", field, "NaN"),
        ("s4", "sugery", 1),
        ("s1", field, 0),
        ("s5", field, 0),
    ]
    if form == "csv":
        lines = ["id,agent,field,pass_rate", *("{},ada,{},{}".format(*row) for row in rows)]
    else:
        lines = ["", *('{{"id": "{}", "agent": "ada", "field": "{}", "pass_rate": {}}}'.format(*row) for row in rows)]
    (file := tmp_path / f"scores.{form}").write_text("\n".join(lines))
    done = system.run("score", file, "--wait", "--json", check=False)
    assert done.returncode == 1 and [each["row"] for each in json.loads(done.stdout)["refusals"]] == [3, 4, 5]
    assert "row 3: pass_rate" in done.stderr and "row 5: unknown field 'sugery'" in done.stderr
    assert [each["confidence"] for each in system.client.confidence_history(field=field)] == pytest.approx([0.6, 0.48])


def test_the_client_refuses_nan_by_its_place_in_the_list(system, field):
    receipt = system.client.score(
        [{"agent": "ada", "field": field, "pass_rate": x} for x in (1, float("nan"), 1)], wait=True
    )
    assert [each["row"] for each in receipt["refusals"]] == [2] and counts(system, field) == {"ada": 2}


def test_any_kafka_producer_can_score_on_any_partition_and_the_intake_is_trimmed(system, field):
    registry, topic = SchemaRegistryClient({"url": system.url}), "fieldlore.score-intake"
    serializer = AvroSerializer(registry, registry.get_latest_version(f"{topic}-value").schema.schema_str)
    context, score = SerializationContext(topic, MessageField.VALUE), {"agent": "ada", "field": field, "pass_rate": 1.0}
    as_typed = {"Agent": "ada", "field": field, "passRate": 1}
    for partition in range(4):
        avro = [serializer(score | more, context) for more in ({"id": "everywhere"}, {}, {"pass_rate": 7.0})]
        system.produce("score-intake", [b"junk", *avro, json.dumps(as_typed).encode("utf-8-sig")], partition)
    consumer = Consumer({"bootstrap.servers": system.kafka, "group.id": "looking", "enable.metrics.push": False})
    eventually(
        lambda: all(len(set(consumer.get_watermark_offsets(TopicPartition(topic, n), 9))) == 1 for n in range(4))
    )
    eventually(lambda: system.client.status()["lag"] == 0)
    assert counts(system, field) == {"ada": 1 + 4 + 4}
    letters = [each["reason"] for each in system.client.dead_letters() if each["topic"] == "score-intake"]
    assert len(letters) == 8 and sum("pass_rate" in reason for reason in letters) == 4


def test_the_opentelemetry_sdk_can_score(system, field):
    provider = LoggerProvider(Resource({"service.name": "helpdesk", "fieldlore.field": field}))
    exporter = OTLPLogExporter(f"{system.url}/v1/logs", headers={"Authorization": f"Bearer {system.token}"})
    provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
    logger = provider.get_logger("grader")
    logger.emit(body="an ordinary log line")
    for response in ("r1", "r1", "r2"):
        graded = {
            "gen_ai.evaluation.name": "correct",
            "gen_ai.evaluation.score.value": 1.0,
            "gen_ai.response.id": response,
        }
        logger.emit(event_name="gen_ai.evaluation.result", attributes=graded)
    provider.shutdown()
    eventually(lambda: system.client.status()["lag"] == 0)
    assert counts(system, field) == {"helpdesk": 2}


def test_otlp_json_span_events_are_taken_and_a_bad_one_is_a_partial_success(system, field):
    def result(value):
        given = {"gen_ai.evaluation.score.value": {"doubleValue": value}, "fieldlore.field": {"stringValue": field}}
        return {"name": "gen_ai.evaluation.result", "attributes": [{"key": k, "value": v} for k, v in given.items()]}

    agent = [{"key": "gen_ai.agent.name", "value": {"stringValue": "ada"}}]
    span = {"spanId": "eee19b7ec3c1b174", "attributes": agent, "events": [result(0.5), result(4)]}
    body = gzip.compress(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode())
    headers = {"content-type": "application/json", "content-encoding": "gzip"}
    partial = system.http.post("/v1/traces", content=body, headers=headers).json()["partialSuccess"]
    assert partial["rejectedSpans"] == "1" and "result 2: pass_rate" in partial["errorMessage"]
    eventually(lambda: counts(system, field) == {"ada": 1})
    assert system.http.post("/v1/logs", content=b"\xff\xff").status_code == 400


def test_engagement_moves_efficacy_in_creative_fields_only(system):
    words = [
        "engagement",
        "views=100",
        "likes=5",
        "--baseline",
        "views=100",
        "--baseline",
        "likes=5",
        "--agent",
        "poet",
    ]
    assert system.json(*words, "--field", "art")[0]["efficacy"] == pytest.approx(0.8 * 0.5 + 0.2 * 0.25)
    assert "not a creative field" in system.run(*words, "--field", "law", check=False).stderr


def test_an_oversized_body_is_refused(system):
    assert system.http.post("/v1/scores", content=b" " * 65_000_000).status_code == 413


def test_contradictions_become_disputes_and_corrections(system, field, tmp_path):
    def check(text, *more):
        (checked,) = system.json("assertions", "check", text, "--agent", "ada", "--field", field, *more)
        return [each["kind"] for each in checked["contradictions"]]

    def corrections():
        return [each["text"] for each in system.json("corrections", "--field", field)]

    assert check("The connection timeout is 30 s.") == check("", "--claim", "connect timeout=half a minute") == []
    assert check("The connect timeout is 2 minutes.") == ["across_conversations"] and corrections() == []
    system.run("assertions", "result", "--claim", "connection timeout=30 seconds", "--field", field)
    (correction,) = corrections()
    assert "2 minutes" in correction and "A test showed: “connection timeout: 30 seconds”" in correction
    system.client.report_result("The connection timeout is 120 s.", field=field, wait=True)
    assert corrections() == []

    (tmp_path / "db.md").write_text("Never enable autocommit.")
    system.client.publish(tmp_path, field=field, wait=True)
    (asset,) = system.client.review("approve", all=True, field=field)
    assert sorted(check("Always enable autocommit. Note that 17 * 23 = 381.")) == ["empirical", "mathematical"]
    assert len(corrections()) == 2
    system.client.review("retire", asset["asset_id"])
    assert ["391" in text for text in corrections()] == [True]
    assert system.client.confidence(field=field)[0]["confidence"] < 0.5


def test_two_agents_texts_with_one_id_are_withdrawn_apart(system, field):
    said = {"text": "The timeout is 5 seconds.", "field": field, "id": "q1"}
    first, again, other = (system.client.check_answer(**said, agent=agent)["id"] for agent in ("ada", "ada", "bob"))
    assert first == again != other
