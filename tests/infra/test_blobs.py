import hashlib
import pickle
import uuid

import pytest

from fieldlore_infra.blobs import Blobs
from fieldlore_infra.settings import Settings

CONTENT = bytes(range(256)) * 10_000


@pytest.fixture(params=["disk", "object store"])
def blobs(request, home):
    return Blobs.of(home, Settings(blobs_url=None if request.param == "disk" else f"memory://{uuid.uuid4()}"))


@pytest.fixture
def record(tmp_path):
    (tmp_path / "notes [1].md").write_bytes(CONTENT)
    return tmp_path / "notes [1].md"


def test_a_file_comes_back_by_its_digest_after_the_original_is_gone(blobs, record):
    digest = blobs.put(record)
    assert digest == blobs.put(record) == hashlib.sha256(CONTENT).hexdigest()
    record.unlink()
    with pickle.loads(pickle.dumps(blobs)).local(digest) as path:
        assert path.read_bytes() == CONTENT


def test_a_deleted_blob_is_missing_and_may_be_deleted_again(blobs, record):
    digest = blobs.put(record)
    blobs.delete(digest)
    blobs.delete(digest)
    with pytest.raises(FileNotFoundError, match="Publish the record again"), blobs.local(digest):
        pass


def test_a_digest_cannot_name_another_path(blobs, home):
    token = home.token()
    with pytest.raises(ValueError, match="not a SHA-256 digest"):
        blobs.delete("../token")
    assert home.token() == token


def test_a_failed_put_leaves_nothing(home, tmp_path):
    with pytest.raises(FileNotFoundError):
        Blobs.of(home, Settings()).put(tmp_path / "absent")
    assert list(home.folder("blobs").iterdir()) == []
