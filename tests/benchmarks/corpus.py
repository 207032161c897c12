"""From `publish` to a consolidated library, for 1,576 files, while an agent asks and an operator looks.

BENCH_EVERY=N takes every Nth file, for a trial.
"""

import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tests.benchmarks.corpus_files import write_corpus
from tests.benchmarks.costs import megabytes_stored, seconds_busy
from tests.benchmarks.figure import Figure, progress, seconds_of
from tests.benchmarks.large_library import teachers_questions
from tests.conftest import SHARED
from tests.system.running import Running

EXAMPLES = Path(__file__).parents[2] / "app/fieldlore/examples/records"
PAUSE, IDLE_LOOKS = 1, 40


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    with tempfile.TemporaryDirectory() as folder, Running(Path(folder, "home")) as system, ThreadPoolExecutor() as pool:
        client, every = system.client, int(os.environ.get("BENCH_EVERY", 1))
        files = {
            field.name: sorted(filter(Path.is_file, field.rglob("*")))[::every]
            for field in write_corpus(Path(folder, "corpus"))
        }
        look = _looking(client)
        before, began, during = [look() for _ in range(IDLE_LOOKS)], time.perf_counter(), []
        publishing = pool.submit(_publish, client, files)
        while not publishing.done():
            during.append(look())
            if not len(during) % 100:
                progress(f"{time.perf_counter() - began:.0f} s: {client.status()['lags']}, {seconds_busy(system)}")
        minutes, records = round((time.perf_counter() - began) / 60, 1), publishing.result()
        progress(f"{Counter(each['status'] for each in records)}; seconds of CPU: {seconds_busy(system)}")
        after = [look() for _ in range(IDLE_LOOKS)]
        candidates = client.sql("SELECT count(DISTINCT candidate_id) AS count FROM candidates")[0]["count"]
        assets = sum(each["assets"] for each in client.libraries() if each["status"] != "retired")
        sizes = megabytes_stored(system)
        yield Figure(f"corpus: MB on disk, {sizes}", sum(sizes.values()))
    yield Figure("corpus: candidates", candidates, None, ">= 23,000", candidates >= 23_000)
    yield Figure(
        f"corpus: minutes for {len(records):,} files, to {assets:,} assets", minutes, None, "<= 30", minutes <= 30
    )
    for share in (50, 95):
        empty, busy, full = (np.percentile(each, share, axis=0).round(1).tolist() for each in (before, during, after))
        for at, name in enumerate(("ask", "confidence")):
            idle = round((empty[at] + full[at]) / 2, 1)
            label = f"corpus: ms for {name} at p{share}, against idle ({empty[at]} before, {full[at]} after)"
            yield Figure(label, busy[at], idle, "<= 2 x peer", busy[at] <= 2 * idle)


def _publish(client, files):
    sent = [each for field, own in files.items() for each in client.publish(own, field=field)]
    return list(client.settled(sent))


def _looking(client):
    client.publish(EXAMPLES, field="software_engineering", wait=True)
    client.review("approve", all=True)
    client.score([{"agent": f"agent-{n % 50}", "field": "general", "pass_rate": 1} for n in range(1000)], wait=True)
    dice, questions = random.Random(5), teachers_questions()
    covered = ["Can I fail over while the replica is lagging?", "What should I do when the disk is full?"]

    def look():
        time.sleep(PAUSE)
        question = dice.choice(dice.choice([questions, covered]))
        return 1000 * seconds_of(client.ask, question), 1000 * seconds_of(client.confidence)

    return look
