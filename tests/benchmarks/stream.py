"""Draining a backlog of scores: our worker at its whole job, against peers that keep only the moving average.

BENCH_SCORES and BENCH_REPEATS shrink it for a trial. Each figure's name says how many scores it came from.
"""

import asyncio
import os
import tempfile
import uuid
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from fieldlore_infra.home import Home
from fieldlore_infra.kafka_server import kafka_child
from fieldlore_infra.ports import LOOPBACK, choose_ports
from fieldlore_infra.settings import Settings
from fieldlore_infra.supervisor import supervising
from tests.benchmarks.backlog import fill, seeded, verify
from tests.benchmarks.contestants import install_peers, run_peer, run_worker
from tests.benchmarks.figure import Figure, progress
from tests.infra.processes import ready

AGENTS = 1000
MANY_AGENTS = 100_000
FLAT = 1.25  # the most that memory may grow while the scores grow tenfold
# The peers stop at their last score. Our last checkpoint comes on a timer, some time after our last output.
FINISHES = {"seconds": "last output", "seconds_to_checkpoint": "last checkpoint"}


def figures():
    count, repeats = int(os.environ.get("BENCH_SCORES", 1_000_000)), int(os.environ.get("BENCH_REPEATS", 3))
    peers, pairs = install_peers(), min(count, MANY_AGENTS)
    with broker() as kafka:
        _drain(kafka, seeded(AGENTS, AGENTS))  # fills numba's cache, so that no measured run compiles
        runs, seconds = _race(kafka, seeded(count, AGENTS), peers, repeats)
        yield from _against_peers(count, runs, {name: count / median(each) for name, each in seconds.items()})
        yield from _memory(count, runs, _drain(kafka, seeded(count // 10, AGENTS))[1])
        yield from _alone(kafka, seeded(count, pairs), f"over {pairs:,} agent-and-field pairs")
        yield from _alone(kafka, seeded(count, AGENTS, pass_or_fail=True), "that are 0 or 1, so gates often change")


@contextmanager
def broker():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        ports = choose_ports(home)
        with supervising(home, [kafka_child(home, ports, None, progress)]) as family:
            ready(family)
            yield f"{LOOPBACK}:{ports.broker}"


def _drain(kafka, backlog):
    """Our worker, from no state, on new topics. The settings are the defaults, whatever the user's own say."""
    settings = Settings.model_construct(kafka=kafka, topic_prefix=f"bench-{uuid.uuid4().hex[:8]}")
    run = run_worker(settings, asyncio.run(fill(settings, backlog)))
    tally = asyncio.run(verify(settings, backlog))
    measured = ", ".join(f"{name} {value:.2f}" for name, value in run.items())
    progress(f"fieldlore: {measured}; out came {dict(tally)}")
    return settings, run | {"gate_changes": tally["GateChanged"]}


def _race(kafka, backlog, peers, repeats):
    """They take turns, so that a busy spell on the machine does not fall on one of them alone."""
    runs, seconds = [], defaultdict(list)
    for _ in range(repeats):
        settings, run = _drain(kafka, backlog)
        runs.append(run)
        for name, command in peers.items():
            seconds[name].append(run_peer(command, settings, backlog))
            progress(f"{name}: {seconds[name][-1]:.2f} seconds")
    return runs, seconds


def _against_peers(count, runs, rates):
    best_in_python = max("Quix Streams", "Bytewax", key=rates.get)
    ours, saved = (count / median(run[finish] for run in runs) for finish in FINISHES)
    for peer, times in ((best_in_python, 2), ("Kafka Streams", 1)):
        name = f"scores a second, {count:,} to the last output, against {peer}"
        yield Figure(name, round(ours), round(rates[peer]), f">= {times} x peer", ours >= times * rates[peer])
    yield Figure(f"scores a second, {count:,} to the last checkpoint, for which no peer waits", round(saved))
    for peer, rate in rates.items():
        yield Figure(f"scores a second, {count:,} under {peer}", round(rate))
    yield Figure(f"gate changes in {count:,} scores", runs[0]["gate_changes"])


def _memory(count, runs, tenth):
    small, large = round(tenth["megabytes"]), round(median(run["megabytes"] for run in runs))
    yield Figure(f"worker's peak MB, {count // 10:,} scores", small)
    yield Figure(f"worker's peak MB, {count:,} scores", large, None, f"<= {FLAT} x {small}", large <= FLAT * small)


def _alone(kafka, backlog, which):
    """One run."""
    run, scores = _drain(kafka, backlog)[1], f"{len(backlog):,} scores {which}"
    for finish, until in FINISHES.items():
        yield Figure(f"scores a second to the {until}, {scores}", round(len(backlog) / run[finish]))
    yield Figure(f"worker's peak MB, {scores}", round(run["megabytes"]))
    yield Figure(f"gate changes in {scores}", run["gate_changes"])
