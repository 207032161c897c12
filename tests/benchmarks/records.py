"""A 1 MB and a 10 MB table of reports through the whole system, while an agent asks and a grader scores."""

import csv
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.benchmarks.costs import megabytes_resident
from tests.benchmarks.figure import Figure, progress, seconds_of
from tests.system.running import Running

PARTS = ["pump", "valve", "bearing", "filter", "compressor", "boiler", "conveyor", "gearbox", "sensor", "breaker"]
STATES = ["ran hot", "was noisy", "leaked a little", "tripped twice", "vibrated", "read low", "was slow to start"]
DEEDS = ["restart", "bypass", "drain", "open", "reset", "overload", "grease"]


def figures():
    seconds, peaks = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (1, 10):
            progress(f"a table of {megabytes} MB")
            with Running(Path(folder, f"home-{megabytes}")) as system:
                table = _table(Path(folder, "reports.csv"), megabytes)
                record, seconds[megabytes], peaks[megabytes], waits = _publish(system, table)
            yield Figure(
                f"records: seconds for {megabytes} MB, {record['assets']:,} assets", round(seconds[megabytes], 1)
            )
            yield Figure(f"records: peak MB of all processes for {megabytes} MB", peaks[megabytes])
    for name, waited in zip(("ask", "score --wait"), np.percentile(waits, 95, axis=0).tolist(), strict=True):
        yield Figure(f"records: p95 ms for `{name}` during the 10 MB", round(1000 * waited))
    ratio = seconds[10] / seconds[1]
    yield Figure("records: time for 10 MB over time for 1 MB", round(ratio, 1), target=12, met=ratio <= 12)


def _table(path, megabytes):
    """Reports of about 2 kB. One in three ends in advice that no other gives."""
    dice = random.Random(megabytes)
    with path.open("w", newline="") as file:
        rows, number = csv.writer(file), 0
        rows.writerow(["id", "author", "date", "narrative"])
        while file.tell() < megabytes * 10**6:
            number += 1
            told = [
                f"The {dice.choice(PARTS)} in bay {dice.randrange(99)} {dice.choice(STATES)} during the night shift."
                for _ in range(36)
            ]
            told += [f"Never {dice.choice(DEEDS)} {dice.choice(PARTS)} {number} while it is under load."] * (
                number % 3 == 0
            )
            rows.writerow(
                [number, f"fitter-{dice.randrange(200)}", f"2024-03-{dice.randrange(1, 29):02}", " ".join(told)]
            )
    return path


def _publish(system, table):
    system.client.publish_content("Never restart a pump that has run dry.", wait=True)
    system.client.review("approve", all=True)
    peak, waits, began = 0, [], time.perf_counter()
    with system.start("publish", table, "--wait") as publishing:
        while publishing.poll() is None:
            peak = max(peak, megabytes_resident(system))
            scored = {"agent": "ada", "field": "general", "pass_rate": 1}
            waits.append(
                (
                    seconds_of(system.client.ask, "May I restart the pump?"),
                    seconds_of(system.client.score, scored, wait=True),
                )
            )
            time.sleep(0.5)
    assert publishing.returncode == 0
    return system.client.records()[-1], time.perf_counter() - began, peak, waits
