"""Two homes, each with an API and a Faust worker, on a cluster of three brokers."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event
from types import SimpleNamespace

import pytest
from confluent_kafka.admin import AdminClient

from fieldlore import Client, FieldloreError
from tests.chaos.history import History
from tests.chaos.judge import violations
from tests.chaos.load import FIELD, Load, observe
from tests.system.cluster import three_brokers
from tests.system.running import Running, eventually


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale-out")
    with three_brokers(folder) as cluster:
        shared = {
            "FIELDLORE_KAFKA": cluster.address,
            "FIELDLORE_REPLICATION": "3",
            "FIELDLORE_BLOBS_URL": f"{folder}/b",
        }
        with (
            Running(folder / "one", shared) as one,
            Running(folder / "two", shared | {"FIELDLORE_RUN_RAY": "false"}) as two,
        ):
            yield SimpleNamespace(cluster=cluster, homes=(one, two), clients=(one.client, two.client))


def settled(clients):
    """Twice round, since what one does on catching up is news to the other."""
    return all(each.status()["lag"] == 0 for each in clients * 2)


def test_each_worker_holds_partitions(both):
    admin = AdminClient({"bootstrap.servers": both.cluster.address, "enable.metrics.push": False})

    def shares():
        (group,) = admin.describe_consumer_groups(["fieldlore-processors"]).values()
        held = (member.assignment.topic_partitions for member in group.result().members)
        return sorted([each.partition for each in own if each.topic == "fieldlore.scores"] for own in held)

    eventually(lambda: shares() == [[0], [1]], pause=0.5)


def test_a_leader_is_lost_under_load_and_no_event_is_and_either_api_says_the_same(both):
    history, stopping, turns = History(), Event(), count()

    class InTurn:
        def __getattr__(self, name):
            return getattr(both.clients[next(turns) % 2], name)

    def acknowledged(since):
        return {each.kind for each in list(history.sendings) if each.acknowledged and each.began > since}

    load = Load(InTurn(), history, 1, stopping)
    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(each) for each in (load.scores, load.records, load.questions, load.reviews)]
        try:
            eventually(lambda: len(acknowledged(0)) == len(senders))
            leader, in_step = both.cluster.leader_of("fieldlore.scores")
            assert in_step
            leader.kill()  # and it stays dead
            killed = time.monotonic()
            eventually(lambda: len(acknowledged(killed)) == len(senders), 180)
        finally:
            stopping.set()
    assert [each.result() for each in senders] == [None] * 4
    assert both.cluster.leader_of("fieldlore.scores")[0] not in (leader, None)
    eventually(lambda: settled(both.clients), 180, pause=0.5)
    for client in both.clients:
        observe(client, history)
        assert not list(violations(history))
    for look in (Client.confidence, Client.assets, Client.records):
        assert look(both.clients[0]) == look(both.clients[1])
    one, two = (each.ask("Can I bypass the interlock on press 0?", field=FIELD) for each in both.clients)
    assert one["assets"] and one["text"] == two["text"]


def test_a_token_from_one_api_works_on_the_other_at_once_and_ends_on_both(both):
    issued = both.clients[0].issue_token("ada", "agent")
    elsewhere = Client(both.homes[1].url, issued["token"])
    assert elsewhere.caller()["name"] == "ada"
    both.clients[0].revoke_token(issued["token_id"])
    eventually(lambda: settled(both.clients))
    with pytest.raises(FieldloreError, match="valid token"):
        elsewhere.caller()
