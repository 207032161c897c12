"""The judge on pairs that it was not trained on."""

import random
from collections import Counter

from fieldlore.publishing import files_in
from fieldlore_workers.extract.page import page_of
from fieldlore_workers.extract.vetting import proposals_on
from fieldlore_workers.preview import Preview
from fieldlore_workers.read import read
from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from workers.recipes.comparer import norm_conflicts, real_pairs, written_pairs

DATA = SHARED / "data"
FLAGS = ("conflict", "unresolved")
DRAWN = 1000


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    preview = Preview()

    def shares(pairs):
        found = Counter(preview.compare(*pair)["relation"] for pair in pairs)
        return Counter({relation: count / len(pairs) for relation, count in found.items()})

    written, real = list(written_pairs(held_out=True)), list(real_pairs(DATA, held_out=True))
    for name, labelled in (("norm conflicts", norm_conflicts(DATA, held_out=True)), ("written conflicts", written)):
        pairs = [(one, other) for one, other, relation in labelled if relation == "conflict"]
        found, name = shares(pairs), f"compare: {len(pairs)} {name}"
        flagged, conflict, merged = (round(sum(found[r] for r in own), 3) for own in (FLAGS, FLAGS[:1], ["agreement"]))
        yield Figure(f"{name}, flagged", flagged, None, "0.85", flagged >= 0.85)
        yield Figure(f"{name}, called conflict", conflict, None, "0.7", conflict >= 0.7)
        yield Figure(f"{name}, called agreement", merged, None, "<= 0.02", merged <= 0.02)
    for relation in ("agreement", "different_conditions", "unrelated"):
        pairs = [(one, other) for one, other, truth in written if truth == relation]
        yield Figure(f"compare: {len(pairs)} written pairs of {relation}, called so", round(shares(pairs)[relation], 3))
    found = shares(near := [(one, other) for one, other, relation in real if relation == "unrelated"])
    yield Figure(
        f"compare: {len(near)} real neighbours that are compatible, flagged", round(sum(found[r] for r in FLAGS), 3)
    )
    yield Figure("compare: the same, called agreement", round(found["agreement"], 3))
    for corpus in ("ops-pagerduty", "finance-gsa-smartpay"):
        said, dice = _statements(preview.labeller, corpus), random.Random(7)
        found = shares([dice.sample(said, 2) for _ in range(DRAWN)])
        flagged = round(sum(found[each] for each in FLAGS), 3)
        yield Figure(
            f"compare: {DRAWN:,} random pairs from {corpus}, flagged", flagged, None, "<= 0.02", flagged <= 0.02
        )


def _statements(labeller, corpus):
    passages = (passage for file in files_in([DATA / "records" / corpus]) for passage in read(file, file.name))
    return sorted(
        {each.statement for passage in passages for each in proposals_on(page_of(passage, labeller), labeller)}
    )
