import os

import pytest

from fieldlore_infra.home import Home


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("FIELDLORE_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FIELDLORE_HOME", str(tmp_path / "a home, é"))
    return Home.locate()
