"""Running our worker, or a peer, over a filled topic until it has drained it."""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jgo

from fieldlore_infra.java import find_java
from fieldlore_infra.kafka_client import topic_name
from fieldlore_infra.kafka_server import VERSION
from fieldlore_schemas.events.confidence import ScoreGiven
from fieldlore_schemas.schema import generate
from fieldlore_schemas.topics import SCORES
from tests.benchmarks.environments import python_with
from tests.benchmarks.figure import progress

ROOT = Path(__file__).parents[2]
PEERS = Path(__file__).parent / "peers"
BYTEWAX_PYTHON = "3.12"  # the newest that it is built for
PATIENCE = 600  # seconds for one run


def install_peers():
    """Each peer's command. What they need is fetched once. Kafka Streams' is compiled as it starts, by a JDK."""
    jars = jgo.build(f"org.apache.kafka:kafka-streams:{VERSION}+org.apache.avro:avro:1.12.0").all_jars
    java = [find_java(None, progress), "-Djava.io.tmpdir=.", "-cp", os.pathsep.join(map(str, jars))]
    return {
        "Quix Streams": [python_with("quix", "quixstreams==3.28.1", "fastavro"), PEERS / "on_quix.py"],
        "Bytewax": [
            python_with("bytewax", "bytewax[kafka]==0.21.1", "fastavro", python=BYTEWAX_PYTHON),
            PEERS / "on_bytewax.py",
        ],
        "Kafka Streams": [*java, PEERS / "OnKafkaStreams.java"],
    }


def run_peer(command, settings, backlog):
    """Returns its seconds, once the confidence that it ended on is seen to be right."""
    arguments = [settings.kafka, topic_name(settings, SCORES), str(len(backlog)), json.dumps(_plain_schema())]
    with tempfile.TemporaryDirectory() as folder:
        report = _report([*command, *arguments], folder, os.environ)
    assert math.isclose(report["confidence"], backlog.confidences[report["key"]]), f"{command[-1]} gave {report}"
    return report["seconds"]


def _plain_schema():
    """With times as plain numbers, so that the peers are spared making objects of them."""
    schema = generate(ScoreGiven)
    times = {"happened_at", "recorded_at"}
    return schema | {
        "fields": [each | {"type": "long"} if each["name"] in times else each for each in schema["fields"]]
    }


def run_worker(settings, ends):
    """Returns its `seconds` to the last output, its `seconds_to_checkpoint` and its peak `megabytes`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FIELDLORE_")}
    with tempfile.TemporaryDirectory() as home:
        own = {
            "FIELDLORE_HOME": home,
            "FIELDLORE_KAFKA": settings.kafka,
            "FIELDLORE_TOPIC_PREFIX": settings.topic_prefix,
        }
        return _report([sys.executable, "-m", "tests.benchmarks.timed_worker", *map(str, ends)], ROOT, inherited | own)


def _report(command, folder, environment):
    ran = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    reports = re.findall(r'{"seconds".*', ran.stdout)  # Faust writes terminal codes there too
    if not reports:
        raise RuntimeError(f"{command[0]} stopped before its last score:\n{ran.stdout}{ran.stderr}")
    return json.loads(reports[0])
