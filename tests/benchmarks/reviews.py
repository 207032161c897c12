"""The extractor's precision on unseen answers, before and after it learns from 200 review decisions.

The decisions are model-labelled, on candidates from Mathematics Educators Stack Exchange (CC BY-SA 3.0) whose sentences
the extractor was not trained on.
"""

import random
import zlib
from pathlib import Path
from statistics import fmean

import numpy as np

from fieldlore_streams.learning.lessons import from_reviews
from fieldlore_workers.calibration.sieve import Sieve, features_of, learn
from fieldlore_workers.embed import Embedder
from fieldlore_workers.read import read
from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from tests.extracting import extract, labeller
from workers.recipes.extractor import rows

DECISIONS, SPLITS = 200, 10


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    decided, embedder = list(_decided()), Embedder()
    runs = [_run(embedder, decided, seed) for seed in range(SPLITS)]
    before, after, recall, deployed = (round(fmean(each), 3) for each in zip(*runs, strict=True))
    unseen = len(decided) - DECISIONS
    yield Figure(
        f"reviews: precision on {unseen} unseen candidates, mean of {SPLITS} splits",
        after,
        before,
        "> peer",
        after > before,
    )
    yield Figure("reviews: share of the good ones that is still proposed", recall)
    yield Figure("reviews: share of splits in which the check let it be deployed", deployed)


def _decided():
    labels, file = (
        rows(Path(__file__).with_name("review_decisions.jsonl")),
        SHARED / "data/records/teaching-stackexchange/answers.jsonl",
    )
    verdicts, starts = {each["crc"]: each["approved"] for each in labels}, {each["passage"] for each in labels}
    for passage in (each for each in read(file, file.name) if each.start in starts):
        for found in extract(passage):
            if (crc := zlib.crc32(found.statement.encode())) in verdicts:
                said = {"statement": found.statement, "topic": found.topic, "approved": verdicts[crc]}
                yield said | {"id": str(crc), "field": "education", "case_id": f"{found.topic} {found.practitioner}"}


def _run(embedder, decided, seed):
    """Whole questions go to one side. A sieve that the check rejects changes nothing."""
    ordered = sorted(decided, key=lambda each: random.Random(f"{seed} {each['topic']}").random())
    report = learn(embedder, labeller(), from_reviews(ordered[:DECISIONS], ()), seed)
    unseen = [each for each in ordered[DECISIONS:] if each["topic"] != ordered[DECISIONS - 1]["topic"]]
    good, kept = np.array([each["approved"] for each in unseen]), np.ones(len(unseen), bool)
    if not report.fault:
        features = features_of(embedder, labeller(), [(each["statement"], each["topic"]) for each in unseen])
        kept = Sieve.read(report.adapter).keeps(features, [each["statement"] for each in unseen])
    return good.mean(), good[kept].mean(), kept[good].mean(), not report.fault
