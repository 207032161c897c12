import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from fieldlore_infra.errors import StackError
from fieldlore_infra.home import Process, Running
from fieldlore_infra.ports import LOOPBACK, choose_ports


def test_the_token_is_made_once_and_only_its_owner_can_read_it(home):
    with ThreadPoolExecutor(8) as pool:
        (token,) = set(pool.map(lambda _: home.token(), range(8)))
    assert len(token) >= 32
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home.path, *home.path.iterdir())] == [0o700, 0o600]


def test_readiness_belongs_to_one_pid(home):
    with home.announcing() as announce:
        announce(Running("url", "kafka", (Process("api", os.getpid()),)))
        assert not home.running().ready
        home.mark_ready("api")
        assert home.running().ready
        announce(Running("url", "kafka", (Process("api", os.getpid() + 1, restarts=1),)))
        assert home.running().processes == (Process("api", os.getpid() + 1, restarts=1, ready=False),)
    assert home.running() is None


def test_a_run_file_left_behind_means_nothing_even_if_its_pid_is_in_use(home):
    run_file = home.folder("run") / "run.json"
    with home.announcing() as announce:
        announce(Running("url", "kafka", (Process("supervisor", os.getpid()),)))
        left_behind = run_file.read_text()
    run_file.write_text(left_behind)
    assert home.running() is None


def test_a_home_keeps_its_ports_unless_one_is_taken(home):
    first = choose_ports(home)
    assert choose_ports(home) == first
    with socket.create_server((LOOPBACK, first.broker)):
        moved = choose_ports(home)
        with pytest.raises(StackError, match=f"Port {first.broker} .* is taken"):
            choose_ports(home, api=first.broker)
    assert moved.broker != first.broker
    assert moved.api == first.api
