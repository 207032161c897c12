import socket

import numpy as np
import pytest

from fieldlore_workers.embed import DIMENSIONS, Embedder, fetch_model


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


def test_any_text_gets_a_unit_vector(embedder):
    vectors = embedder.embed(["", "Check the seal.", "必须关闭阀门 🙂", "[SEP] [PAD]", "word " * 5_000])
    assert (vectors.shape, vectors.dtype) == ((5, DIMENSIONS), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert embedder.embed([]).shape == (0, DIMENSIONS)


def test_vectors_come_back_in_order_whatever_the_batching(embedder):
    texts = [f"{topic} " * size for size in (200, 1, 60, 7) for topic in ("pump", "invoice", "violin")]
    alone = np.concatenate([embedder.embed([text]) for text in texts])
    assert ((embedder.embed(texts) * alone).sum(axis=1) > 0.95).all()


def test_a_question_is_nearest_to_its_answer(embedder):
    question, answer, other = embedder.embed(
        ["The database is out of space", "When the disk is full, drop old replication slots.", "Whisk the eggs."]
    )
    assert question @ answer > question @ other + 0.2


def test_a_cached_model_needs_no_network(embedder, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    monkeypatch.setattr("httpx.Client.send", lambda *arguments, **_: attempts.append(arguments))
    fetch_model()
    assert Embedder(threads=2).embed(["Check the seal."]).shape == (1, DIMENSIONS)
    assert attempts == []
