"""`audit replay` against the live processor on the same scores, and looking back over ten million.

BENCH_SCORES and BENCH_HISTORY shrink them for a trial.
"""

import asyncio
import os
import random
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from fieldlore_infra.settings import Settings
from tests.benchmarks.backlog import FIELD, fill, seeded
from tests.benchmarks.contestants import run_worker
from tests.benchmarks.figure import Figure, progress
from tests.benchmarks.stream import AGENTS, broker
from tests.system.running import Running, eventually

ROWS_TO_A_FILE = 250_000


def figures():
    count, total = int(os.environ.get("BENCH_SCORES", 1_000_000)), int(os.environ.get("BENCH_HISTORY", 10_000_000))
    with broker() as kafka, tempfile.TemporaryDirectory() as folder:
        backlog, live = seeded(count, AGENTS), []
        for prefix in ("one", "two", "fieldlore"):
            settings = Settings.model_construct(kafka=kafka, topic_prefix=prefix)
            live.append(run_worker(settings, asyncio.run(fill(settings, backlog)))["seconds"])
        with Running(Path(folder, "home"), {"FIELDLORE_KAFKA": kafka, "FIELDLORE_RUN_RAY": "false"}) as system:
            client = system.client
            eventually(lambda: client.status()["lag"] == 0, seconds=600, pause=1)
            ours, peer = (count / median(each) for each in ([_timed(client.replay) for _ in live], live))
            yield Figure(
                f"replay: scores a second, {count:,}", round(ours), round(peer), ">= the live processor", ours >= peer
            )
            yield Figure(f"verify: scores a second, {count:,}", round(count / _timed(client.verify)))
            yield Figure(f"rebuild: scores a second, {count:,}", round(count / _timed(client.rebuild)))
            began = datetime.now(UTC)
            add_scores(system, Path(folder, "scores.csv"), total - count)
            yield from _as_of(client, began, total)


def _timed(operation, **named):
    began = time.perf_counter()
    result = operation(**named)
    assert result and (isinstance(result, list) or result.get("ok", True)), result
    return time.perf_counter() - began


def add_scores(system, file, count):
    dice = random.Random(2)
    rows = (f"agent-{dice.randrange(AGENTS)},{FIELD},{dice.betavariate(16, 4):.3f}\n" for _ in range(ROWS_TO_A_FILE))
    file.write_text("agent,field,pass_rate\n" + "".join(rows))
    for sent in range(0, count, ROWS_TO_A_FILE):
        progress(f"{sent:,} of {count:,} more scores")
        system.client.score_file(file, wait=True)


def _as_of(client, began, total):
    ended, dice = datetime.now(UTC), random.Random(3)
    points = {
        "a time": [began + (ended - began) * dice.random() for _ in range(40)],
        "a position": [f"scores:{dice.randrange(2)}:{dice.randrange(total // 20, total * 2 // 5)}" for _ in range(40)],
    }
    for name, some in points.items():
        for whose, agent in ((f"all {AGENTS:,} agents", None), ("one agent", "agent-7")):
            worst = round(1000 * sorted(_timed(client.confidence, agent=agent, as_of=each) for each in some)[-2])
            yield Figure(f"as of {name}, {whose}, {total:,} scores: ms at p95", worst, None, "<= 200", worst <= 200)
