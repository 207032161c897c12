"""The life of a whole stack. Its Python children are small stand-ins here; the end-to-end tests run the real ones."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from fieldlore.stack import AlreadyRunning, StackError, down, up_detached
from fieldlore_infra.home import Home
from fieldlore_infra.ports import LOOPBACK
from fieldlore_infra.supervisor import wait_until
from tests.infra.processes import all_end, survivors, tree

STAND_IN = """
import subprocess, time
from fieldlore_infra.home import Home
subprocess.Popen(["sleep", "600"])
Home.locate().mark_ready("{name}")
time.sleep(600)
"""
FOREGROUND = """
from fieldlore.stack import up
from fieldlore_infra.home import Home
up(Home.locate(), lambda line: None, lambda running: print("ready", flush=True))
"""


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Shadows the children's modules through PYTHONPATH, and keeps the real `fieldlore.stack`."""
    modules = {
        "fieldlore/__init__.py": "import pkgutil; __path__ = pkgutil.extend_path(__path__, __name__)",
        "fieldlore/api.py": STAND_IN.format(name="api"),
        "fieldlore_streams/__init__.py": "",
        "fieldlore_streams/processors.py": STAND_IN.format(name="faust"),
        "fieldlore_workers/__init__.py": "",
        "fieldlore_workers/__main__.py": STAND_IN.format(name="ray"),
        "fieldlore_workers/fetch.py": "",
    }
    for name, source in modules.items():
        path = tmp_path / "modules" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "modules"))
    return tmp_path / "modules"


@pytest.fixture
def home(home, stand_ins):
    home.create()
    yield home
    down(home)


@pytest.fixture
def outside_kafka(home, monkeypatch):
    with socket.create_server((LOOPBACK, 0)) as server:
        monkeypatch.setenv("FIELDLORE_KAFKA", f"{LOOPBACK}:{server.getsockname()[1]}")
        yield server


def test_two_homes_run_side_by_side_and_down_leaves_nothing(home, tmp_path):
    lines, other = [], Home(tmp_path / "other")
    running = up_detached(home, lines.append)
    assert [(p.name, p.ready) for p in running.processes] == [
        (name, True) for name in ("supervisor", "kafka", "faust", "ray", "api")
    ]
    assert "kafka is ready" in lines
    assert os.getpriority(os.PRIO_PROCESS, running.process("ray").pid) >= 10
    try:
        beside = up_detached(other, print)
        assert beside.url != running.url and beside.kafka != running.kafka
    finally:
        down(other)
    pids = tree(running.process("supervisor").pid)
    assert down(home)
    assert (survivors(pids), home.running(), down(home)) == ([], None, False)


def test_a_second_up_is_refused_and_a_dead_child_is_replaced(home, outside_kafka):
    running = up_detached(home, print)
    with pytest.raises(AlreadyRunning, match=running.url):
        up_detached(home, print)
    os.kill(running.process("faust").pid, signal.SIGKILL)
    assert wait_until(lambda: home.running().process("faust").restarts == 1 and home.running().ready, 60)
    assert home.running().process("api") == running.process("api")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name)
def test_however_the_supervisor_ends_nothing_is_left_and_the_url_stays(home, outside_kafka, number):
    script = f"import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n{FOREGROUND}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as foreground:
        assert foreground.stdout.readline() == "ready\n"
        url, pids = home.running().url, tree(foreground.pid)
        foreground.send_signal(number)
    assert foreground.returncode == (-number if number == signal.SIGKILL else 0)
    assert all_end(pids)
    assert home.running() is None
    assert up_detached(home, print).url == url


def test_a_child_that_cannot_start_is_named_and_takes_the_others_with_it(home, outside_kafka, stand_ins):
    (stand_ins / "fieldlore" / "api.py").write_text("raise SystemExit('the disk is full')")
    pids = set()
    with pytest.raises(StackError, match=r"(?s)api process keeps stopping.*the disk is full"):
        up_detached(home, lambda line: pids.update(p.pid for p in getattr(home.running(), "processes", ())))
    assert len(pids) > 3
    assert (survivors(pids), home.running()) == ([], None)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("port = 'eighty'", "Bad settings .port"),
        ("prot = 80", "Bad settings .prot"),
        ("port =", "Cannot read .*fieldlore.toml"),
        ("kafka = 'no-port'", "Give HOST:PORT"),
    ],
)
def test_bad_settings_are_named(home, toml, message):
    home.settings_file.write_text(toml)
    with pytest.raises(StackError, match=message):
        up_detached(home, print)


def test_an_outside_kafka_that_does_not_answer_is_named(home, outside_kafka):
    outside_kafka.close()
    with pytest.raises(StackError, match="No Kafka answers at 127"):
        up_detached(home, print)
