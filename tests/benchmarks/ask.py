"""`ask` over HTTP, and the consolidation of one new candidate, as a library grows."""

import random
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.figure import Figure, progress, seconds_of
from tests.benchmarks.large_library import FIELD, LargeLibrary, teachers_questions
from tests.conftest import SHARED
from tests.system.running import Running

SIZES = {1_300: None, 13_000: 100, 130_000: 200}  # with the most milliseconds that `ask` may take at p95
ASKED, PUBLISHED = 200, 15


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    with tempfile.TemporaryDirectory() as folder, Running(Path(folder)) as system:
        library, costs = LargeLibrary(system), {}
        for size, most in SIZES.items():
            library.grow_to(size)
            p95 = _asking(system.client, random.Random(size).sample(teachers_questions(), ASKED))
            yield Figure(f"ask: ms at p95, with {size:,} assets", p95, None, most, most and p95 < most)
            costs[size] = _consolidating(system.client, library)
            yield Figure(f"ask: ms from publishing one candidate until it is consolidated, with {size:,}", costs[size])
    ratio = round(costs[130_000] / costs[1_300], 2)
    yield Figure("ask: that cost with 130,000 assets, over that with 1,300", ratio, None, "<= 2", ratio <= 2)


def _asking(client, questions):
    times = [1000 * seconds_of(client.ask, question) for question in questions]
    return round(float(np.percentile(times[10:], 95)))


def _consolidating(client, library):
    """The median. Those that give no candidate would cost less, so the advice is plain."""
    said = (
        each.words
        for each in library.dice.sample(library.said, 1000)
        if each.words.startswith(("Use ", "Do not ", "Make sure", "Ensure", "Give ", "Always ", "Avoid "))
    )
    times = [
        1000 * seconds_of(client.publish_content, words, field=FIELD, wait=True) for words in list(said)[:PUBLISHED]
    ]
    return round(float(np.median(times)))
