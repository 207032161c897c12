"""Starting and stopping a home's processes. `down` imports this, so heavy imports wait until they are needed."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO, TYPE_CHECKING

from fieldlore_infra.child_logs import log_file, tail
from fieldlore_infra.errors import AlreadyRunning, StackError
from fieldlore_infra.home import SUPERVISOR, Home, Process, Running, try_lock
from fieldlore_infra.ports import LOOPBACK, Ports, answers, choose_ports
from fieldlore_infra.supervisor import GRACE, Child, check_start, is_alive, supervising, wait_until, watch

if TYPE_CHECKING:
    from fieldlore_infra.settings import Settings

__all__ = ["AlreadyRunning", "StackError", "down", "up", "up_detached"]

Progress = Callable[[str], None]

START_SECONDS = 300
STOP_SECONDS = 3 * GRACE
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def up(home: Home, progress: Progress, on_ready: Callable[[Running], None]) -> None:
    """Run the system in the foreground, until SIGINT, SIGTERM or SIGHUP."""
    os.environ.update(NO_TELEMETRY, FIELDLORE_HOME=str(home.path.absolute()))
    settings = _settings(home)
    # Until there are children to stop in order, a signal may simply interrupt a download.
    with (
        suppress(KeyboardInterrupt),
        _on_stop_signals(signal.default_int_handler),
        _claim(home) as lock,
        home.announcing() as announce,
    ):
        ports = choose_ports(home, settings.host, settings.port)
        kafka = settings.kafka or f"{LOOPBACK}:{ports.broker}"
        running = Running(_url(settings.host, ports.api), kafka, (Process(SUPERVISOR, os.getpid()),))
        home.forget_ready(SUPERVISOR)
        announce(running)
        home.token()
        children = [*_broker(home, settings, ports, progress), *_python_children(settings, kafka, ports.api)]
        _fetch_model(progress)
        progress(f"Starting {', '.join(child.name for child in children)}")
        _supervise(home, children, lock, running, announce, progress, on_ready)


def up_detached(home: Home, progress: Progress) -> Running:
    """Start the system in the background, and return once it is healthy."""
    with _home_errors(home):
        log = log_file(home, SUPERVISOR)
    reading, writing = os.pipe()
    with os.fdopen(reading) as news:
        with log.open("ab") as output, os.fdopen(writing, "w"):
            supervisor = subprocess.Popen(
                _python(__name__, str(writing)),
                env=os.environ | {"FIELDLORE_HOME": str(home.path.absolute())},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[writing],
                start_new_session=True,
            )
        try:
            if not (_relay(news, progress) and (running := home.running())):
                raise StackError(f"The start was cut short. Try again; {log} ends with:\n{tail(log)}")
        except BaseException:
            supervisor.terminate()
            supervisor.wait()
            raise
    # A caller that lives on would otherwise be left with a zombie after `down`.
    threading.Thread(target=supervisor.wait, daemon=True).start()
    return running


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


def _supervise(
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
    with _on_stop_signals(lambda number, _: signals.append(number)), supervising(home, children, lock) as family:
        for processes in watch(family, lambda: bool(signals)):
            if processes != before:
                announce(replace(alone, processes=alone.processes + processes))
                for line in _changes(before, processes):
                    progress(line)
                before = processes
            if not started:
                check_start(family, overdue=time.monotonic() > deadline)
                if started := all(process.ready for process in processes):
                    home.mark_ready(SUPERVISOR)
                    on_ready(replace(alone, processes=(Process(SUPERVISOR, os.getpid(), ready=True), *processes)))


def _changes(before: Sequence[Process], after: Sequence[Process]) -> Iterator[str]:
    pids = {process.name: process.pid for process in before}
    for process in after:
        if pids.get(process.name, process.pid) != process.pid:
            yield f"{process.name} stopped and was restarted"
        if process.ready and process not in before:
            yield f"{process.name} is ready"


def _settings(home: Home) -> "Settings":
    from pydantic import ValidationError

    from fieldlore_infra.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise StackError(f"Bad settings ({faults}). Mend {home.settings_file} or the FIELDLORE_* variables.") from None
    except (ValueError, OSError) as error:
        raise StackError(f"Cannot read {home.settings_file} ({error}). Mend or remove it.") from None


def _broker(home: Home, settings: "Settings", ports: Ports, progress: Progress) -> list[Child]:
    from fieldlore_infra.kafka_server import kafka_child

    if not settings.kafka:
        return [kafka_child(home, ports, settings.java, progress)]
    addresses = [address.strip().rpartition(":") for address in settings.kafka.split(",")]
    if not all(host and port.isdecimal() and int(port) < 2**16 for host, _, port in addresses):
        raise StackError(f"Bad settings (kafka: {settings.kafka!r}). Give HOST:PORT, or several with commas between.")
    if not any(answers(host.strip("[]"), int(port), timeout=5) for host, _, port in addresses):
        raise StackError(f"No Kafka answers at {settings.kafka}. Start it, or unset FIELDLORE_KAFKA for a local one.")
    return []


def _python_children(settings: "Settings", kafka: str, port: int) -> Iterator[Child]:
    environment = {"FIELDLORE_KAFKA": kafka, "FIELDLORE_PORT": str(port), "PYTHONUNBUFFERED": "1"}
    if settings.run_faust:
        yield Child("faust", _python("fieldlore_streams.processors"), environment)
    if settings.run_ray:
        # Bulk extraction must not slow down answers.
        yield Child("ray", ["nice", "-n", "10", *_python("fieldlore_workers")], environment)
    yield Child("api", _python("fieldlore.api"), environment)


def _python(module: str, *arguments: str) -> list[str]:
    # -P keeps the working folder, which may hold anyone's files, off the import path.
    return [sys.executable, "-P", "-m", module, *arguments]


def _fetch_model(progress: Progress) -> None:
    from fieldlore_workers.embed import fetch_model

    progress("Checking the embedding model (fetched once)")
    try:
        fetch_model()
    except Exception as error:
        raise StackError(f"Could not fetch the embedding model ({error}). Check the network and try again.") from error


def _url(host: str, port: int) -> str:
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _claim(home: Home) -> Iterator[IO[str]]:
    """Be the home's only supervisor, after waiting for the children of a killed one to go."""
    with _home_errors(home):
        lock = (home.folder("run") / "lock").open("a")
    with lock:
        wait_until(lambda: try_lock(lock) or home.running() is not None, STOP_SECONDS)
        if not try_lock(lock):
            where = f" at {running.url}" if (running := home.running()) else ""
            raise AlreadyRunning(f"fieldlore is already running{where}. `fieldlore down` stops it.")
        yield lock


@contextmanager
def _home_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StackError(
            f"Cannot use {home.path} ({error.strerror}). Set FIELDLORE_HOME to a writable folder."
        ) from None


@contextmanager
def _on_stop_signals(react: Callable[..., object]) -> Iterator[None]:
    # `nohup` asks for SIGHUP to be ignored.
    wanted = [n for n in STOP_SIGNALS if (n, signal.getsignal(n)) != (signal.SIGHUP, signal.SIG_IGN)]
    earlier = {number: signal.signal(number, react) for number in wanted}
    try:
        yield
    finally:
        for number, reaction in earlier.items():
            signal.signal(number, reaction)


def _relay(news: IO[str], progress: Progress) -> bool:
    """Pass on what a detached supervisor says of its start. True once it is ready."""
    for kind, text in map(json.loads, news):
        if kind == "ready":
            return True
        if kind != "progress":
            raise (AlreadyRunning if kind == AlreadyRunning.__name__ else StackError)(text)
        progress(text)
    return False


def _run_detached(pipe: int) -> None:
    def tell(kind: str, text: str) -> None:
        print(time.strftime("%F %T"), text, flush=True)
        # The command that started this process leaves once it is ready.
        with suppress(BrokenPipeError):
            os.write(pipe, f"{json.dumps([kind, text])}\n".encode())

    try:
        up(Home.locate(), lambda line: tell("progress", line), lambda running: tell("ready", f"Up at {running.url}"))
    except StackError as error:
        tell(type(error).__name__, str(error))


if __name__ == "__main__":
    _run_detached(int(sys.argv[1]))
