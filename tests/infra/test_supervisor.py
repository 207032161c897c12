import os
import signal
import sys

import pytest

from fieldlore_infra import child_logs, supervisor
from fieldlore_infra.errors import StackError
from fieldlore_infra.supervisor import Child, backoff, check_start, supervising, watch
from tests.infra.processes import ready, survivors, tree

WITH_A_CHILD_OF_ITS_OWN = """
import signal, subprocess, sys, time
from fieldlore_infra.home import Home
def leave(*_):
    with (Home.locate().path / "stopped").open("a") as file:
        print(sys.argv[1], file=file)
    sys.exit()
signal.signal(signal.SIGTERM, signal.SIG_IGN if sys.argv[1] == "stubborn" else leave)
subprocess.Popen(["sleep", "600"])
Home.locate().mark_ready(sys.argv[1])
time.sleep(600)
"""


def child(name, script=WITH_A_CHILD_OF_ITS_OWN, **options):
    return Child(name, [sys.executable, "-c", script, name], **options)


def test_a_killed_child_is_restarted_once_its_own_children_are_gone(home):
    with supervising(home, [child("api")]) as family:
        first = tree(ready(family).pid)
        os.kill(first[0], signal.SIGKILL)
        second = tree(ready(family, restarts=1).pid)
        assert (len(first), survivors(first)) == (2, [])
        assert os.getsid(second[0]) == os.getsid(0)
    assert survivors(second) == []


def test_the_broker_stops_last_and_a_child_that_ignores_sigterm_is_killed(home, monkeypatch):
    monkeypatch.setattr(supervisor, "GRACE", 1.5)
    with supervising(home, [child("kafka", stops_last=True), child("stubborn"), child("api")]) as family:
        pids = [pid for member in family for pid in tree(ready([member]).pid)]
    assert (home.path / "stopped").read_text().split() == ["api", "kafka"]
    assert survivors(pids) == []


def test_a_child_that_keeps_dying_fails_the_start_with_the_end_of_its_log(home):
    with (
        pytest.raises(StackError, match=r"(?s)api process keeps stopping.*api\.log.*no such table"),
        supervising(home, [child("api", "raise SystemExit('no such table')")]) as family,
    ):
        for _ in watch(family, lambda: family[0].restarts > 5):
            check_start(family, overdue=False)


def test_a_child_that_is_never_ready_fails_the_start_when_time_runs_out(home):
    with supervising(home, [Child("api", ["sleep", "600"])]) as family:
        check_start(family, overdue=False)
        with pytest.raises(StackError, match="did not become ready"):
            check_start(family, overdue=True)


def test_the_wait_before_a_restart_grows_to_a_bound():
    assert backoff(1) < backoff(2) < backoff(100) == backoff(10**6) == 10


def test_a_full_log_is_set_aside_while_its_writer_carries_on(home):
    log = child_logs.log_file(home, "api")
    with log.open("ab", buffering=0) as writer:
        writer.write(b"x" * (child_logs.LIMIT + 1))
        child_logs.rotate(log)
        writer.write(b"later")
    assert log.read_text() == "later"
    assert log.with_name("api.log.1").stat().st_size == child_logs.LIMIT + 1
