"""The pairs are model-labelled. Thresholds were chosen on the tuning half of the subjects, and on no answers."""

import csv
from itertools import combinations, product
from pathlib import Path

import pytest

from fieldlore_streams.confidence.contradiction import severity
from fieldlore_workers.assertions import Parser, Subjects
from fieldlore_workers.embed import Embedder

parse, accept = Parser().parse, Parser().accept


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


def rows(name):
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def matched(embedder, first, second):
    subjects = Subjects(embedder)
    known, _ = subjects.align(accept(first, "1"))
    aligned, new = subjects.align(accept(second, "1"))
    assert new == (aligned.claim.subject_id != known.claim.subject_id)
    return not new


def claims(embedder, *answers):
    subjects = Subjects(embedder)
    return [[subjects.align(each)[0].claim for each in parse(answer)] for answer in answers]


def test_synonyms_meet_and_look_alikes_stay_apart(embedder):
    assert matched(embedder, "connection timeout", "connect timeout")
    assert matched(embedder, "max dose", "maximum dosage")
    assert matched(embedder, "car speed limit", "vehicle speed limit")
    for pair in ("read timeout/write timeout", "minimum dose/maximum dose", "merge sort/quick sort"):
        assert not matched(embedder, *pair.split("/"))
    assert not matched(embedder, "Python 2", "Python 3")
    assert not matched(embedder, "ibuprofen dose", "aspirin dose")


def test_a_synonym_is_found_among_many_subjects_without_embedding_them(embedder, monkeypatch):
    embedded, embed = [], embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    subjects = Subjects(embedder)
    for number in range(50_000):
        subjects.learn(f"lane-{number}", f"lane {number} car speed limit")
    aligned, new = subjects.align(accept("lane 31415 vehicle speed limit", "50 km/h"))
    assert (aligned.claim.subject_id, new) == ("lane-31415", False)
    assert len(embedded) < 10


def test_held_out_synonyms_match_and_no_look_alike_does(embedder):
    held_out = [row for row in rows("subject_pairs.tsv") if row["half"] == "held-out"]
    found = [row for row in held_out if matched(embedder, row["first"], row["second"])]
    same = [row["same"] for row in found]
    assert same.count("yes") >= 13
    assert same.count("no") == 0


def test_most_contradictions_in_held_out_answers_are_found_and_few_invented(embedder):
    found = [
        row
        for row in rows("answer_pairs.tsv")
        if any(severity(a, b) for a, b in product(*claims(embedder, row["first"], row["second"])))
    ]
    labels = [row["contradict"] for row in found]
    assert labels.count("yes") >= 23
    assert labels.count("no") <= 1  # Mumbai and Bombay


def test_an_edited_handbook_does_not_contradict_itself(embedder, shared):
    pages = [page.read_text("utf-8") for page in (shared / "data/records/ops-pagerduty").rglob("*.md")]
    said = [claims(embedder, page)[0] for page in pages]
    assert sum(map(len, said)) > 100
    assert not any(severity(a, b) for page in said for a, b in combinations(page, 2))
    assert not any(each.disproved for page in pages for each in parse(page))
