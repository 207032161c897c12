"""Keeps child processes running, and leaves none behind."""

import errno
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import psutil

from fieldlore_infra import reaper
from fieldlore_infra.child_logs import log_file, rotate, tail
from fieldlore_infra.errors import StackError
from fieldlore_infra.home import SUPERVISOR, Home, Process

TICK = 0.1
GRACE = 4.0
STEADY_AFTER = 30.0
DEATHS_AT_START = 3


@dataclass(frozen=True)
class Child:
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: Path | None = None
    # A child with no probe calls `Home.mark_ready` itself.
    probe: Callable[[], bool] | None = None
    stops_last: bool = False


def backoff(deaths_in_a_row: int) -> float:
    return min(10.0, 0.1 * 2.0 ** min(deaths_in_a_row, 10))


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


class Supervised:
    """One child through its restarts. Each life has its own process group, which the reaper is told of."""

    def __init__(self, home: Home, child: Child, reaper_pipe: IO[bytes]) -> None:
        self.home, self.child, self._reaper_pipe = home, child, reaper_pipe
        self.log = log_file(home, child.name)
        self.restarts = self.deaths_in_a_row = 0
        self._restart_at: float | None = None
        self._start()

    @property
    def process(self) -> Process:
        name, pid = self.child.name, self._popen.pid
        return Process(name, pid, self.restarts, self.home.is_ready(name, pid))

    def tend(self) -> None:
        rotate(self.log)
        if self._restart_at is not None:
            if time.monotonic() >= self._restart_at:
                self.restarts += 1
                self._start()
        elif self.has_exited():
            self.kill()
        elif self.child.probe and not self.process.ready and self.child.probe():
            self.home.mark_ready(self.child.name, self._popen.pid)

    def has_exited(self) -> bool:
        return self._popen.poll() is not None

    def terminate(self) -> None:
        self._popen.terminate()

    def kill(self) -> None:
        """End what is left of this life's process group, and set the time of the next."""
        if self._restart_at is not None:
            return
        group = self._popen.pid
        self.home.forget_ready(self.child.name)
        reaper.signal_group(group, signal.SIGKILL)
        self._popen.wait()
        wait_until(lambda: not any(_lives_in(group, pid) for pid in psutil.pids()), GRACE)
        self._tell_reaper(-group)
        self.deaths_in_a_row = 1 if time.monotonic() - self._started > STEADY_AFTER else self.deaths_in_a_row + 1
        self._restart_at = time.monotonic() + backoff(self.deaths_in_a_row)

    def _start(self) -> None:
        self.home.forget_ready(self.child.name)
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self.child.command,
                env={**os.environ, **self.child.environment},
                cwd=self.child.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._tell_reaper(self._popen.pid)
        self._started, self._restart_at = time.monotonic(), None

    def _tell_reaper(self, group: int) -> None:
        with suppress(BrokenPipeError):
            self._reaper_pipe.write(b"%+d\n" % group)


@contextmanager
def supervising(home: Home, children: Sequence[Child], lock: IO[str] | None = None) -> Iterator[list[Supervised]]:
    """Start the children, and stop them on the way out. The reaper holds `lock` until they are all gone."""
    command = [sys.executable, "-I", "-S", reaper.__file__]
    inherited = [lock.fileno()] if lock else []
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, process_group=0, pass_fds=inherited) as watcher:
        assert watcher.stdin
        family: list[Supervised] = []
        try:
            family.extend(Supervised(home, child, watcher.stdin) for child in children)
            yield family
        finally:
            _stop([member for member in family if not member.child.stops_last])
            _stop([member for member in family if member.child.stops_last])


def watch(family: Sequence[Supervised], stopping: Callable[[], bool]) -> Iterator[tuple[Process, ...]]:
    """Restart whichever child dies, and yield the children's state at every tick until told to stop."""
    while not stopping():
        for member in family:
            try:
                member.tend()
                rotate(log_file(member.home, SUPERVISOR))
            except OSError as error:
                if error.errno != errno.ENOSPC:  # on a full disk, it is tried again at the next tick
                    raise
        yield tuple(member.process for member in family)
        time.sleep(TICK)


def check_start(family: Sequence[Supervised], overdue: bool) -> None:
    """Give up on a start in which a child keeps dying, or is still not ready when time has run out."""
    for member in family:
        if member.process.ready:
            continue
        if member.restarts >= DEATHS_AT_START - 1 and member.has_exited():
            raise _failure(member, "keeps stopping as it starts")
        if overdue:
            raise _failure(member, "did not become ready in time")


def _failure(member: Supervised, what: str) -> StackError:
    name, log = member.child.name, member.log
    return StackError(f"The {name} process {what}. Mend what the end of {log} shows, then try again:\n{tail(log)}")


def _stop(members: Sequence[Supervised]) -> None:
    for member in members:
        member.terminate()
    wait_until(lambda: all(member.has_exited() for member in members), GRACE)
    for member in members:
        member.kill()


def _lives_in(group: int, pid: int) -> bool:
    with suppress(OSError):
        return os.getpgid(pid) == group and is_alive(pid)
    return False


def is_alive(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return False
