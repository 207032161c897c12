import pytest

from tests.system.running import Running


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    with Running(tmp_path_factory.mktemp("home"), {"FIELDLORE_PARTITIONS": "4"}) as running:
        yield running


@pytest.fixture
def field(system, request):
    """A field that only this test uses, with the terms of software engineering."""
    name = "".join(c if c.isalnum() and c.isascii() else "_" for c in request.node.name.lower())[-60:].lstrip("_")
    return system.client.define_field(f"f_{name}", like="software_engineering")["name"]
