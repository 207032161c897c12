"""A supervisor's life: claiming a home, saying what runs there, and being stopped."""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

from fieldlore_infra.errors import AlreadyRunning, StackError
from fieldlore_infra.home import SUPERVISOR, Home, Process, Running, try_lock
from fieldlore_infra.supervisor import GRACE, Child, check_start, is_alive, supervising, wait_until, watch

Progress = Callable[[str], None]

START_SECONDS = 300
STOP_SECONDS = 3 * GRACE
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def claim(home: Home) -> Iterator[IO[str]]:
    """Be the home's only supervisor, after waiting for the children of a killed one to go."""
    with home_errors(home):
        lock = (home.folder("run") / "lock").open("a")
    with lock:
        wait_until(lambda: try_lock(lock) or home.running() is not None, STOP_SECONDS)
        if not try_lock(lock):
            where = f" at {running.url}" if (running := home.running()) else ""
            raise AlreadyRunning(f"fieldlore is already running{where}. `fieldlore down` stops it.")
        yield lock


def supervise(
    home: Home,
    children: Sequence[Child],
    lock: IO[str],
    alone: Running,
    announce: Callable[[Running], None],
    progress: Progress,
    on_ready: Callable[[Running], None],
) -> None:
    signals: list[int] = []
    deadline, started = time.monotonic() + START_SECONDS, False
    before: tuple[Process, ...] = ()
    with on_stop_signals(lambda number, _: signals.append(number)), supervising(home, children, lock) as family:
        for processes in watch(family, lambda: bool(signals)):
            if processes != before:
                with suppress(
                    *([OSError] if started else [])
                ):  # a full disk must not end the one that restarts the rest
                    announce(replace(alone, processes=alone.processes + processes))
                    for line in _changes(before, processes):
                        progress(line)
                    before = processes
            if not started:
                check_start(family, overdue=time.monotonic() > deadline)
                if started := all(process.ready for process in processes):
                    home.mark_ready(SUPERVISOR)
                    on_ready(replace(alone, processes=(Process(SUPERVISOR, os.getpid(), ready=True), *processes)))


def down(home: Home) -> bool:
    """Stop the system, and return once every process is gone. False if nothing ran."""
    if running := home.running():
        pid = running.process(SUPERVISOR).pid
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.kill(pid, number)
            if wait_until(lambda: not is_alive(pid), STOP_SECONDS):
                break
    # After a killed supervisor, its reaper holds the lock until the children are gone.
    with suppress(FileNotFoundError), (home.path / "run" / "lock").open() as lock:
        wait_until(lambda: try_lock(lock), STOP_SECONDS)
    return running is not None


def _changes(before: Sequence[Process], after: Sequence[Process]) -> Iterator[str]:
    pids = {process.name: process.pid for process in before}
    for process in after:
        if pids.get(process.name, process.pid) != process.pid:
            yield f"{process.name} stopped and was restarted"
        if process.ready and process not in before:
            yield f"{process.name} is ready"


@contextmanager
def home_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StackError(
            f"Cannot use {home.path} ({error.strerror}). Set FIELDLORE_HOME to a writable folder."
        ) from None


@contextmanager
def on_stop_signals(react: Callable[..., object]) -> Iterator[None]:
    # `nohup` asks for SIGHUP to be ignored.
    wanted = [n for n in STOP_SIGNALS if (n, signal.getsignal(n)) != (signal.SIGHUP, signal.SIG_IGN)]
    earlier = {number: signal.signal(number, react) for number in wanted}
    try:
        yield
    finally:
        for number, reaction in earlier.items():
            signal.signal(number, reaction)
