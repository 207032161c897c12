from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data sets are not in ../shared")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """A system test that fails shows the end of each process's log."""
    report = yield
    if report.failed and (system := item.funcargs.get("system")):
        for log in sorted((system.home / "logs").glob("*.log")):
            report.sections.append((log.name, log.read_text(errors="replace")[-1500:]))
    return report


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    from tests.small_model import write_small_model

    return write_small_model(tmp_path_factory.mktemp("model"))


def pytest_collection_modifyitems(items):
    """The long files go first, so that the two processes end together."""
    items.sort(key=lambda item: item.path.parent.name not in ("system", "chaos"))
