"""One contract for every vector store, then what only the embedded engine has to prove."""

import os
import signal
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from qdrant_client import QdrantClient

from fieldlore_infra.settings import Settings
from fieldlore_infra.supervisor import wait_until
from fieldlore_infra.vectors import Point, open_vectors
from fieldlore_infra.vectors.edge import EdgeVectors
from fieldlore_infra.vectors.server import ServerVectors
from fieldlore_infra.vectors.words import words_sought

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")

EAST = Point("east", [2, 0, 0], {"status": "active", "field": "ops", "kind": "rule"})
NORTH_EAST = Point("north/east é", [1, 1, 0], {"status": "disputed", "field": "ops", "kind": "case", "n": [1, 2]})
NORTH = Point("", np.array([0.0, 1, 0]), {"status": "active", "field": "law", "kind": "rule"})


@pytest.fixture(params=["edge", "client-local", "server"])
def open_store(request, home, tmp_path):
    if request.param == "client-local":
        return lambda: ServerVectors(QdrantClient(path=str(tmp_path / "local")), "assets", 3)
    url = os.environ.get("FIELDLORE_TEST_QDRANT_URL") if request.param == "server" else None
    if request.param == "server" and not url:
        pytest.skip("FIELDLORE_TEST_QDRANT_URL names no server")
    name = f"test-{uuid.uuid4().hex}"
    return lambda: open_vectors(home, Settings(qdrant_url=url), name, 3)


@pytest.fixture
def store(open_store):
    store = open_store()
    store.upsert([NORTH, EAST, NORTH_EAST])
    yield store
    store.drop()


def found(store, limit=10, **where):
    return [hit.id for hit in store.search([1, 0, 0], where=where, limit=limit)]


def test_hits_come_best_first_with_their_ids_cosines_and_payloads(store):
    hits = store.search([3, 0, 0], where={}, limit=10)
    assert [(hit.id, hit.payload) for hit in hits] == [(p.id, p.payload) for p in (EAST, NORTH_EAST, NORTH)]
    assert [hit.score for hit in hits] == pytest.approx([1, 0.5**0.5, 0], abs=1e-6)
    assert found(store, limit=1) == [EAST.id]
    assert found(store, limit=0) == []


def test_every_key_must_match_one_of_its_values(store):
    assert found(store, status=["active"]) == [EAST.id, NORTH.id]
    assert found(store, status=["active", "disputed"], field=["ops"]) == [EAST.id, NORTH_EAST.id]
    assert found(store, kind=["case"], field=["law"]) == []
    assert found(store, status=[]) == []


def test_the_last_upsert_of_an_id_replaces_the_others(store):
    store.upsert([EAST, Point(EAST.id, [-1, 0, 0], {"status": "retired"})])
    assert store.count() == 3
    assert found(store)[-1] == EAST.id
    assert found(store, status=["active"]) == [NORTH.id]


def test_deleting_ignores_unknown_ids_and_empty_batches_change_nothing(store):
    store.delete([EAST.id, "never stored"])
    store.delete([])
    store.upsert([])
    assert (store.count(), found(store)) == (2, [NORTH_EAST.id, NORTH.id])


@pytest.mark.parametrize("vector", [[1, 0], [1, 0, float("nan")]])
def test_a_bad_vector_refuses_its_whole_batch(store, vector):
    with pytest.raises(ValueError, match="3 finite numbers"):
        store.upsert([Point("good", [0, 0, 1], {}), Point("bad", vector, {})])
    assert store.count() == 3


def shelve(store, **texts):
    store.upsert([Point(name, [-1, 0, 0], {"status": "draft"}, text) for name, text in texts.items()])


def worded(store, text, limit=1, **where):
    """The shortlist, less the points that are there for being near."""
    listed = store.shortlist([1, 0, 0], words_sought({text: 1}), where=where, limit=limit)
    return sorted({each.id for each in listed} - set(found(store, limit, **where)))


def test_a_shortlist_joins_the_nearest_to_the_best_worded_each_once(store):
    shelve(store, pump="Drain the pump", boiler="Vent the boiler")
    listed = store.shortlist([1, 0, 0], words_sought({"draining pumps": 1}), where={}, limit=1)
    assert sorted((each.id, each.vector.tolist(), each.payload) for each in listed) == [
        (EAST.id, [1, 0, 0], EAST.payload),
        ("pump", [-1, 0, 0], {"status": "draft"}),
    ]
    assert len(store.shortlist([1, 0, 0], words_sought({"pump": 1}), where={}, limit=10)) == 5


def test_a_rare_word_counts_for_more_and_a_stop_word_for_nothing(store):
    shelve(store, a="Drain the pump", b="Grease the pump", c="Prime the pump", rare="Vent the boiler")
    assert worded(store, "pump or boiler") == ["rare"]
    assert worded(store, "the") == worded(store, "") == []


def test_chinese_is_found_by_its_pairs_of_characters(store):
    shelve(store, injury="职工发生工伤，应当及时报告HR。", wages="工资应当按月支付。")
    assert worded(store, "工伤怎么办？") == worded(store, "hr") == ["injury"]


def test_words_follow_filters_replacements_and_deletions(store):
    shelve(store, a="Drain the pump", b="Grease the pump", c="Prime the pump")
    assert worded(store, "pump", status=["active"]) == worded(store, "pump", status=[]) == []
    assert store.shortlist([1, 0, 0], words_sought({"pump": 1}), where={}, limit=0) == []
    shelve(store, a="")
    store.delete(["b"])
    assert worded(store, "pump", limit=3, status=["draft", "active", "disputed"]) == ["c"]


def test_points_outlive_closing_but_not_dropping(open_store):
    store = open_store()
    store.upsert([EAST])
    store.close()
    store = open_store()
    assert found(store, field=["ops"]) == [EAST.id]
    store.drop()
    store = open_store()
    assert store.count() == 0
    store.drop()


KILLED_WRITER = """
import os, sys, pathlib
from fieldlore_infra.vectors import Point
from fieldlore_infra.vectors.edge import EdgeVectors
store = EdgeVectors(pathlib.Path(sys.argv[1]), 3)
store.upsert([Point(str(n), [1, n, 0], {"status": "active"}) for n in range(500)])
store.flush()
store.upsert([Point("unflushed", [0, 0, 1], {"status": "candidate"})])
os.kill(os.getpid(), 9)
"""


def test_edge_keeps_what_was_flushed_before_a_sigkill(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path]).returncode == -signal.SIGKILL
    store = EdgeVectors(tmp_path, 3)
    assert len(found(store, limit=1000, status=["active"])) == 500
    store.upsert([Point("unflushed", [0, 0, 1], {"status": "candidate"})])
    assert (store.count(), found(store, status=["candidate"])) == (501, ["unflushed"])
    store.close()


def test_edge_answers_and_loses_no_write_while_it_builds_its_index(tmp_path):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(3002, 8)) @ random.normal(size=(8, 1024))
    store = EdgeVectors(tmp_path, 1024, index_after=3000)
    store.upsert([Point(str(n), vectors[n], {"status": "active"}, f"pump {n}") for n in range(3000)])
    assert store.indexed() == 0

    def nearest(n):
        return store.search(vectors[n], where={"status": ["active"]}, limit=1)[0].id

    def search_until_indexed():
        answers = set()
        assert wait_until(lambda: answers.add(nearest(7)) or store.indexed() > 0, 120)
        return answers

    with ThreadPoolExecutor() as pool:
        searching = pool.submit(search_until_indexed)
        store.flush()
        store.upsert([Point("late", vectors[3001], {"status": "active"})])
        store.delete(["5"])
        assert searching.result() == {"7"}
    store.close()

    store = EdgeVectors(tmp_path, 1024)
    assert store.indexed() > 0
    assert (store.count(), nearest(3001)) == (3000, "late")
    assert nearest(5) != "5"
    assert "9" in [each.id for each in store.shortlist(vectors[7], words_sought({"9": 1}), where={}, limit=1)]
    assert len(list(tmp_path.glob("shard-*"))) == 1
    store.close()
