import pytest

from fieldlore_workers.language_model import Endpoint, ModelExtractor
from fieldlore_workers.read import read
from tests.language_model.scripted import Scripted


@pytest.fixture
def server():
    with Scripted() as scripted:
        yield scripted


@pytest.fixture
def waits():
    return []


@pytest.fixture
def extractor(server, waits):
    return lambda **settings: ModelExtractor(Endpoint(server.url, "scripted", **settings), sleep=waits.append)


@pytest.fixture
def passage_of(tmp_path):
    def passage_of(text):
        (tmp_path / "notes.md").write_bytes(text.encode())
        [passage] = read(tmp_path / "notes.md", "notes.md")
        return passage

    return passage_of
