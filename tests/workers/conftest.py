import pytest

from fieldlore_workers.read import read
from tests.extracting import extract


@pytest.fixture(scope="session")
def passages_of(tmp_path_factory):
    copy = tmp_path_factory.mktemp("blobs") / "3f9a"

    def passages_of(content, name="notes.md"):
        copy.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read(copy, name))

    return passages_of


@pytest.fixture(scope="session")
def advice_in(passages_of):
    return lambda content, name="notes.md": [found for part in passages_of(content, name) for found in extract(part)]
