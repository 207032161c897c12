import base64
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
from confluent_kafka import Consumer, KafkaException, TopicPartition

from fieldlore_schemas.codec import Codec
from fieldlore_schemas.topics import PERMANENT, partition_of
from tests.folds.story import score
from tests.infra.processes import all_end, listening_hosts, tree
from tests.system.running import Running, eventually, plain_fold


def seeded_scores(field, count, agents=200):
    dice = random.Random(field)
    return [
        {"id": f"s{n}", "agent": f"agent-{dice.randrange(agents)}", "field": field, "pass_rate": dice.random()}
        for n in range(count)
    ]


def standings(system, field):
    return {each["agent"]: (each["confidence"], each["count"]) for each in system.client.confidence(field=field)}


def applied(system, field):
    return sum(count for _, count in standings(system, field).values())


def test_killing_the_worker_amid_50000_scores_changes_nothing(system, field):
    scores = seeded_scores(field, 50_000)
    with ThreadPoolExecutor(1) as sender:
        for start in range(0, 40_000, 500):
            sender.submit(system.client.score, scores[start : start + 500])
        eventually(lambda: applied(system, field) > 5000)
        os.kill(system.pid("faust"), signal.SIGKILL)
    assert applied(system, field) < 50_000
    system.client.score(scores[30_000:], wait=True)  # the sender is unsure, and sends some again
    assert standings(system, field) == plain_fold(scores)
    assert sum(1 for _ in system.client.confidence_history(field=field)) == 50_000


def test_a_batch_that_faust_never_hands_over_is_folded_although_nothing_follows_it(system, field):
    scores, worker = seeded_scores(field, 200), system.pid("faust")
    group = Consumer(
        {"bootstrap.servers": system.kafka, "group.id": "fieldlore-processors", "enable.metrics.push": False}
    )
    os.kill(worker, signal.SIGSTOP)
    try:
        system.client.score(scores)
        places = [TopicPartition("fieldlore.scores", n) for n in range(4)]
        ends = [TopicPartition(at.topic, at.partition, group.get_watermark_offsets(at, 30)[1]) for at in places]

        def skipped():
            with suppress(KafkaException):  # refused until the stopped worker has left the group
                return group.commit(offsets=ends, asynchronous=False)

        eventually(skipped)
    finally:
        os.kill(worker, signal.SIGKILL)
    eventually(lambda: standings(system, field) == plain_fold(scores))


def test_a_damaged_checkpoint_is_remade_from_the_log(system, field):
    scores = seeded_scores(field, 2000)
    system.client.score(scores[:1000], wait=True)
    worker = system.pid("faust")
    os.kill(worker, signal.SIGSTOP)
    for partition in range(4):
        system.produce("confidence-state", [b"not a standing"], partition, key=b"%d/standings/0" % partition)
    os.kill(worker, signal.SIGKILL)
    system.client.score(scores[1000:], wait=True)
    assert standings(system, field) == plain_fold(scores)
    assert "is torn" in (system.home / "logs/faust.log").read_text()


def test_killing_the_api_and_the_broker_loses_no_acknowledged_score(system, field):
    scores = seeded_scores(field, 3000)
    for name, start in (("api", 0), ("kafka", 1000)):
        system.client.score(scores[start : start + 1000])
        os.kill(pid := system.pid(name), signal.SIGKILL)
        eventually(lambda: system.pid(name) != pid and system.healthy())  # noqa: B023
    system.client.score(scores[2000:], wait=True)
    assert standings(system, field) == plain_fold(scores)


def test_a_record_published_while_ray_dies_is_done_once(system, field, tmp_path):
    (tmp_path / "notes.md").write_text("Never bypass the interlock on the press.")
    old = tree(system.pid("ray"))
    os.kill(next(pid for pid in old if psutil.Process(pid).name() == "raylet"), signal.SIGKILL)
    (record,) = system.client.publish(tmp_path, field=field, wait=True)
    assert record["status"] == "done" and len(system.client.assets(field=field)) == 1
    assert all_end(old)


def test_undecodable_bytes_on_any_topic_become_dead_letters_and_hold_nothing_up(system, field, tmp_path):
    cut_short = Codec().encode(score(1))[0][:20]
    junk = [b"\xffnot avro", cut_short, b""]
    for topic in PERMANENT:
        for partition in range(4):
            system.produce(topic.name, junk, partition)
    (tmp_path / "notes.md").write_text("Never bypass the interlock on the press.")
    assert system.client.publish(tmp_path, field=field, wait=True)[0]["status"] == "done"
    system.client.score({"agent": "ada", "field": field, "pass_rate": 1}, wait=True)
    assert standings(system, field) == {"ada": (0.6000000000000001, 1)}

    def letters():
        return [each for each in system.client.dead_letters() if base64.b64decode(each["message_base64"]) in junk]

    eventually(lambda: len(letters()) == len(PERMANENT) * 4 * len(junk))
    assert all(letter["reason"] for letter in letters())


def test_a_score_in_an_unknown_field_that_bypasses_the_api_is_refused_by_the_fold(system, field):
    partition = partition_of(f"ada/{field}", 4)
    system.produce(
        "scores", [*Codec().encode(score(1, field="sugery")), *Codec().encode(score(1, field=field))], partition
    )
    eventually(lambda: standings(system, field))
    assert "sugery" not in {each["field"] for each in system.client.confidence()}


def derived_events(system):
    consumer = Consumer({"bootstrap.servers": system.kafka, "group.id": "counting", "enable.metrics.push": False})
    places = [TopicPartition(f"fieldlore.{topic}", n) for topic in ("assets", "confidence") for n in range(4)]
    return sum(consumer.get_watermark_offsets(place, 30)[1] for place in places)


def test_after_a_rebuild_every_view_is_as_it_was(system, field, tmp_path):
    (tmp_path / "notes.md").write_text("Never bypass the interlock on the press.\n\nAlways lock out the press first.")
    (tmp_path / "empty.md").touch()
    client, scores = system.client, seeded_scores(field, 3000)
    client.publish(tmp_path, field=field, wait=True)
    client.review("approve", all=True, field=field)
    client.score(scores[:2000], wait=True)
    asked = client.ask("Can I bypass the interlock on the press?", field=field)

    def views():
        answer = client.ask("Can I bypass the interlock on the press?", field=field)["assets"]
        history, trace = list(client.confidence_history(field=field)), client.trace(asked["interaction_id"])
        listed = client.assets(), client.records(), client.confidence(), client.fields(), client.dead_letters()
        return answer, history, trace, *listed

    eventually(lambda: client.status()["lag"] == 0)
    before, generation, sent = views(), (system.home / "views/current").readlink(), derived_events(system)
    system.run("audit", "rebuild")
    assert (system.home / "views/current").readlink() != generation
    assert asked["assets"] and views() == before
    assert derived_events(system) - sent == 8  # each partition says only that it has passed the request
    client.score(scores[1000:], wait=True)
    assert standings(system, field) == plain_fold(scores)


def test_a_second_home_can_use_an_outside_kafka_and_keeps_its_data_when_its_parent_is_killed(system, tmp_path):
    outside = {"FIELDLORE_KAFKA": system.kafka, "FIELDLORE_TOPIC_PREFIX": "second", "FIELDLORE_RUN_RAY": "false"}
    with Running(tmp_path / "home", outside) as second:
        second.client.score({"agent": "only-here", "field": "law", "pass_rate": 1}, wait=True)
        everything = tree(second.pid("supervisor"))
        assert listening_hosts(everything + tree(system.pid("supervisor"))) == {"127.0.0.1"}
        os.kill(everything[0], signal.SIGKILL)
        assert all_end(everything)
    with Running(tmp_path / "home", outside) as second:
        second.client.score({"agent": "only-here", "field": "law", "pass_rate": 1}, wait=True)
        assert [each["count"] for each in second.client.confidence()] == [2]
        everything = tree(second.pid("supervisor"))
    assert all_end(everything)
    assert system.client.confidence(agent="only-here") == []
