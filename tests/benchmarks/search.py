"""Finding the right rule, abstaining where there is none, and the time that a search takes."""

import json
import random
import tempfile
import time
import zlib
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from fieldlore.publishing import files_in
from fieldlore_infra.vectors import Point
from fieldlore_infra.vectors.edge import EdgeVectors
from fieldlore_workers.embed import DIMENSIONS, Embedder
from fieldlore_workers.read import read
from fieldlore_workers.search import Searcher, Shelf, text_of
from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from tests.extracting import extract

DATA = SHARED / "data"
QUESTIONS = Path(__file__).with_name("search_questions.json")  # model-written and model-labelled
MOST_ASSETS = 700
NEAR_TEACHING = ("education", "science", "software", "engineering")
IN_USE = {"use": ["in_use"], "audience": ["*"]}


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    embedder = Embedder()
    documents, asked = _rows("rule-applicability/documents.jsonl"), _rows("rule-applicability/dev.jsonl")
    yield from _recall(documents, asked)
    yield from _abstention(embedder)
    yield from _times(embedder, documents, asked)


def _recall(documents, asked):
    with Shelf(documents) as shelf:
        found = {text: shelf.ids(text) for text in set(map(_query, asked))}
    for part, target in (("tuned on", None), ("held out", 0.85)):
        rows = [row for row in asked if _part_of(row) == part]
        first, five = (_share(row["gold_document_id"] in found[_query(row)][:top] for row in rows) for top in (1, 5))
        yield Figure(f"search: recall@1, {len(rows)} questions {part}", first, None, target, target and first >= target)
        yield Figure(f"search: recall@5, {len(rows)} questions {part}", five)


def _abstention(embedder):
    written = json.loads(QUESTIONS.read_text(encoding="utf-8"))["held out"]
    titles = random.Random(1).sample(_rows("question-fields/dev.jsonl"), 500)
    far = [row["question"] for row in titles if row["field"] not in NEAR_TEACHING]
    teaching = _assets([DATA / "records/teaching-stackexchange"])
    # Their topics hold the very titles that are asked, so only the statements are searched.
    answers = [asset | {"topic": ""} for asset in teaching]
    answered = sorted({asset["topic"].split(" > ")[1] for asset in teaching if " > " in asset["topic"]})
    laws = [law for name in ("劳动合同法", "生产安全") for law in (DATA / "records/zh-labour-law").glob(f"*/{name}*")]
    for name, assets, covered, unrelated in (
        (
            "incidents",
            _assets([DATA / "records/ops-pagerduty"]),
            written["ops-pagerduty"],
            [t["question"] for t in titles],
        ),
        ("teaching", answers, answered, far),
        ("Chinese law", _assets(laws), written["zh-labour-law"], written["unrelated-chinese"]),
    ):
        with _library(embedder, assets) as bearing:
            best = [bearing(question)[:1] for question in covered]
            yield _met(f"{name}, {len(assets)} assets: covered questions answered", list(map(bool, best)), 0.9)
            yield _met(f"{name}: unrelated questions refused", [not bearing(question) for question in unrelated], 0.95)
        with _library(embedder, [each[0].payload for each in best if each][:3]) as bearing:
            yield _met(f"{name}, 3 assets: unrelated questions refused", [not bearing(q) for q in unrelated], 0.95)


def _times(embedder, documents, asked):
    """With no dense index, which is the slowest case. A point is a real text with its vector shaken."""
    dice, searcher = np.random.default_rng(0), Searcher(embedder)
    vectors = embedder.embed([each["text"] for each in documents])
    marks = {"use": "in_use", "audience": "*", "evidence": [{"quote": "x" * 150, "start": 0, "end": 150}] * 9}
    with _store() as store:
        for size, target in ((13_000, 35), (130_000, 80)):
            for start in range(store.count(), size, 1000):
                drawn = [(documents[at]["text"], vectors[at]) for at in dice.integers(len(documents), size=1000)]
                store.upsert(
                    [
                        Point(str(at), vector + dice.normal(0, 0.04, DIMENSIONS), marks | {"statement": text}, text)
                        for at, (text, vector) in enumerate(drawn, start)
                    ]
                )
            taken = [_milliseconds(searcher, store, _query(row)) for row in asked[:150]]
            median, slow = (round(float(each), 1) for each in np.percentile(taken, [50, 95]))
            yield Figure(
                f"search: median CPU ms at {size:,} points (p95 {slow})", median, None, target, median < target
            )


def _milliseconds(searcher, store, text):
    began = time.process_time()
    searcher.search(store, text, [], IN_USE, 8)
    return 1000 * (time.process_time() - began)


@contextmanager
def _library(embedder, assets):
    texts, searcher = list(map(text_of, assets)), Searcher(embedder)
    with _store() as store:
        store.upsert([Point(str(at), vector, assets[at], texts[at]) for at, vector in enumerate(embedder.embed(texts))])
        yield lambda question: [match for match in searcher.search(store, question, [], {}, 8) if match.relevant]


@contextmanager
def _store():
    with tempfile.TemporaryDirectory() as folder, closing(EdgeVectors(Path(folder), DIMENSIONS)) as store:
        yield store


def _assets(paths):
    found = (each for file in files_in(paths) for passage in read(file, file.name) for each in extract(passage))
    return [
        {"kind": each.kind, "topic": each.topic, "statement": each.statement} for each in islice(found, MOST_ASSETS)
    ]


def _part_of(row):
    return "tuned on" if zlib.crc32(row["gold_document_id"].encode()) % 3 else "held out"


def _query(row):
    return f"{row['question']} {row['scenario']}"


def _rows(name):
    return [json.loads(line) for line in (DATA / "labelled" / name).read_bytes().splitlines()]


def _share(flags):
    return round(float(np.mean(list(flags))), 3)


def _met(name, flags, target):
    return Figure(f"search: {name}, of {len(flags)}", _share(flags), None, target, _share(flags) >= target)
