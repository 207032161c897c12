import os
import signal
import socket

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from fieldlore_infra import kafka_server
from fieldlore_infra.errors import StackError
from fieldlore_infra.java import find_java
from fieldlore_infra.kafka_server import fetch_jars, kafka_child
from fieldlore_infra.ports import LOOPBACK, choose_ports
from fieldlore_infra.supervisor import supervising
from tests.infra.processes import listening_hosts, ready

LARGE = b"x" * 10 * 2**20


async def test_an_acknowledged_message_survives_a_sigkill_and_a_move_to_other_ports(home):
    first = choose_ports(home)
    with supervising(home, [kafka_child(home, first, None, print)]) as family:
        broker = ready(family)
        assert listening_hosts([broker.pid]) == {LOOPBACK}
        await write(f"{LOOPBACK}:{first.broker}", LARGE)
        os.kill(broker.pid, signal.SIGKILL)

    with socket.create_server((LOOPBACK, first.broker)), socket.create_server((LOOPBACK, first.controller)):
        second = choose_ports(home)
    with supervising(home, [kafka_child(home, second, None, print)]) as family:
        ready(family)
        assert await read(f"{LOOPBACK}:{second.broker}") == [LARGE]


async def write(address, value):
    admin = AIOKafkaAdminClient(bootstrap_servers=address)
    await admin.start()
    await admin.create_topics([NewTopic("notes", 1, 1)])
    await admin.close()
    async with AIOKafkaProducer(bootstrap_servers=address, acks="all", max_request_size=2**24) as producer:
        await producer.send_and_wait("notes", value)


async def read(address):
    async with AIOKafkaConsumer("notes", bootstrap_servers=address, auto_offset_reset="earliest") as consumer:
        batches = await consumer.getmany(timeout_ms=60_000)
    return [message.value for batch in batches.values() for message in batch]


def test_cached_jars_need_no_download(monkeypatch):
    jars = fetch_jars(print)
    monkeypatch.delattr(kafka_server, "_download")
    assert fetch_jars(pytest.fail) == jars


@pytest.fixture
def java_8(tmp_path):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_392\"' >&2\n")
    java.chmod(0o755)
    return java


def test_an_old_java_named_in_the_settings_is_refused(java_8):
    with pytest.raises(StackError, match="not Java 25 or later"):
        find_java(java_8, print)


def test_an_old_java_home_is_passed_over(java_8, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(java_8.parents[1]))
    assert find_java(None, print) != java_8
