"""The README's commands and the guides' examples, run as they are written, one after another."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import ROOT, examples_in
from tests.system.running import Running

SHELLS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "app/fieldlore/examples/records", folder / "runbooks")
    own = Running(folder / "home")
    environment = own.environment | {"PATH": f"{Path(sys.executable).parent}:{own.environment['PATH']}", "DISPLAY": ""}

    def run(language, code):
        done = subprocess.run([*SHELLS[language], code], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    yield run
    own.run("down", check=False)


def own_records():
    """The README's commands, up to the last, and the last."""
    return next(code for _, code in examples_in(ROOT / "README.md") if "publish" in code).strip().rpartition("\n")[::2]


def test_the_readme_goes_from_records_to_an_answer(run):
    assert "Never fail over" in run("sh", own_records()[0])


@pytest.mark.parametrize("user", ["producer", "reviewer", "agent", "operator", "auditor"])
def test_the_guide_for_each_user(run, user):
    assert "".join([run(*example) for example in examples_in(ROOT / f"docs/guides/{user}.md")])


def test_the_readme_ends_with_nothing_running(run):
    assert "not running" in run("sh", f"{own_records()[1]}; fieldlore records 2>&1 || true")
