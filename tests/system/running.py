"""A whole fieldlore, driven as a user drives it."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import httpx
from confluent_kafka import Producer

from fieldlore import Client
from fieldlore_infra.home import Home

PROGRAM = str(Path(sys.executable).with_name("fieldlore"))


@dataclass
class Running:
    home: Path
    settings: dict = field(default_factory=dict)

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("FIELDLORE_")}
        return inherited | {"FIELDLORE_HOME": str(self.home)} | self.settings

    def __enter__(self):
        self.run("up", "--detach")
        self.url, self.token = Home(self.home).running().url, Home(self.home).token()
        self.client = Client(self.url, self.token)
        headers = {"Authorization": f"Bearer {self.token}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self

    def __exit__(self, *_):
        self.run("down")

    def run(self, *words, check=True, stdin=None):
        done = subprocess.run(
            [PROGRAM, *map(str, words)], env=self.environment, capture_output=True, input=stdin, timeout=900
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *words, **options):
        return [json.loads(line) for line in self.run(*words, "--json", **options).stdout.splitlines()]

    def start(self, *words):
        return subprocess.Popen([PROGRAM, *map(str, words)], env=self.environment, stdout=subprocess.PIPE)

    def pid(self, name):
        return Home(self.home).running().process(name).pid

    @property
    def kafka(self):
        return Home(self.home).running().kafka

    def produce(self, topic, messages, partition=0, key=None):
        producer = Producer({"bootstrap.servers": self.kafka, "enable.idempotence": True, "enable.metrics.push": False})
        for message in messages:
            producer.produce(f"fieldlore.{topic}", message, key, partition=partition)
        assert producer.flush(30) == 0

    def healthy(self):
        return self.json("status", check=False)[0]["healthy"]


def eventually(look, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def plain_fold(scores):
    """The confidence and count of each agent in software engineering, as the formula gives them."""
    state = {}
    for score in {(score["agent"], score["id"]): score for score in scores}.values():
        confidence, count = state.get(score["agent"], (0.5, 0))
        penalty = min(1, 2 * score.get("contradiction_penalty", 0))
        state[score["agent"]] = (1 - 0.2) * confidence + 0.2 * score["pass_rate"] * (1 - penalty), count + 1
    return state
