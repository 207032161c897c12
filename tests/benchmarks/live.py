"""Scores through the whole running system: a file to history, and a steady flow to the event stream."""

import json
import multiprocessing
import random
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import psutil

from fieldlore import Client
from tests.benchmarks.figure import Figure, progress
from tests.system.running import Running

FIELD = "software_engineering"
RATE, SECONDS = 5000, 20
GATHER = 0.01  # the sender posts whatever is due, at most this often


def figures():
    with tempfile.TemporaryDirectory() as folder, Running(Path(folder, "home")) as system:
        yield from _latency(system)
        memory = []
        for count, form in ((100_000, "csv"), (1_000_000, "csv"), (1_000_000, "jsonl")):
            yield _file(system, Path(folder, f"scores.{form}"), count, agents=1000)
            memory.append(_resident(system))
        yield Figure("live: memory of the API and the worker after 100,000 scores, then 1.1 million, in MB", memory[:2])
        yield _file(system, Path(folder, "pairs.csv"), 1_000_000, agents=100_000)
        began = time.perf_counter()
        pairs = len(system.json("confidence"))
        yield Figure(
            f"live: seconds for `confidence --json` to list {pairs:,} pairs", round(time.perf_counter() - began, 1)
        )


def _file(system, path, count, agents):
    progress(f"{count:,} scores in {path.name}")
    dice, prefix = random.Random(f"{path.name}{count}"), f"{path.name}-{count}"
    rows = (
        (uuid.UUID(int=dice.getrandbits(128)), dice.randrange(agents), dice.betavariate(9, 1)) for _ in range(count)
    )
    with path.open("w") as file:
        if path.suffix == ".csv":
            file.write("id,agent,field,pass_rate\n")
            file.writelines(f"{i},{prefix}-{agent},{FIELD},{rate:.3f}\n" for i, agent, rate in rows)
        else:
            scores = ({"id": str(i), "agent": f"{prefix}-{a}", "field": FIELD, "pass_rate": r} for i, a, r in rows)
            file.writelines(json.dumps(score) + "\n" for score in scores)
    began = time.perf_counter()
    system.run("score", path, "--wait")
    rate = round(count / (time.perf_counter() - began))
    assert sum(each["count"] for each in system.client.confidence() if each["agent"].startswith(f"{prefix}-")) == count
    name = f"live: scores a second, `score {path.name} --wait`, {count:,} scores over {agents:,} agents"
    return Figure(name, rate, target=50_000, met=rate >= 50_000)


def _resident(system):
    return sum(psutil.Process(system.pid(name)).memory_info().rss for name in ("api", "faust")) >> 20


def _latency(system):
    """A score's id says when it was sent and when it was due, so a sender that falls behind hides no delay."""
    progress(f"{RATE:,} scores a second for {SECONDS} seconds")
    system.client.score({"agent": "first", "field": FIELD, "pass_rate": 1}, wait=True)
    events = system.client.events()
    next(events)
    sender = multiprocessing.get_context("spawn").Process(target=_send, args=(system.url, system.token))
    sender.start()
    delays = []
    for event in events:
        if event["event"] == "step":
            delays.append([time.time() - float(began) for began in event["id"].split("/")[:2]])
            if len(delays) == RATE * SECONDS:
                break
    sender.join()
    for since, measured in zip(("sent", "due"), np.transpose(delays), strict=True):
        median, p99 = (round(1000 * each, 1) for each in np.percentile(measured, [50, 99]).tolist())
        name = f"live: p99 ms from when a score was {since} to the event stream, at {RATE:,} a second (median {median})"
        yield Figure(name, p99, target=50, met=p99 <= 50)


def _send(url, token):
    client, dice, start = Client(url, token), random.Random(1), time.time() + 1
    sent = 0
    while sent < RATE * SECONDS:
        time.sleep(GATHER - time.time() % GATHER)
        now = time.time()
        due = range(sent, min(RATE * SECONDS, int((now - start) * RATE)))
        client.score(
            {
                "id": f"{now}/{start + n / RATE}/{n}",
                "agent": f"live-{dice.randrange(1000)}",
                "field": FIELD,
                "pass_rate": dice.betavariate(9, 1),
            }
            for n in due
        )
        sent += len(due)
