"""The data folder. Client commands import this, so it stays light."""

import fcntl
import json
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Any

import platformdirs

SUPERVISOR = "supervisor"


@dataclass(frozen=True)
class Process:
    name: str
    pid: int
    restarts: int = 0
    ready: bool = False


@dataclass(frozen=True)
class Running:
    url: str
    kafka: str
    processes: tuple[Process, ...]

    @property
    def ready(self) -> bool:
        return all(process.ready for process in self.processes)

    def process(self, name: str) -> Process:
        return {process.name: process for process in self.processes}[name]


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> Home:
        named = os.environ.get("FIELDLORE_HOME")
        return cls(Path(named).expanduser().resolve() if named else platformdirs.user_data_path("fieldlore"))

    @property
    def settings_file(self) -> Path:
        return self.path / "fieldlore.toml"

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def folder(self, name: str) -> Path:
        self.create()
        folder = self.path / name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    def token(self) -> str:
        """The API's token, made on first use. Of several processes that race to make it, one wins."""
        file = self.path / "token"
        if not file.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(32))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, file)
        return file.read_text().strip()

    def mark_ready(self, name: str, pid: int | None = None) -> None:
        """Record that this process, or `pid`, now does the job called `name`."""
        (self.folder("run") / f"{name}.ready").write_text(str(pid or os.getpid()))

    def forget_ready(self, name: str) -> None:
        (self.path / "run" / f"{name}.ready").unlink(missing_ok=True)

    def is_ready(self, name: str, pid: int) -> bool:
        try:
            return (self.path / "run" / f"{name}.ready").read_text() == str(pid)
        except FileNotFoundError:
            return False

    def running(self) -> Running | None:
        """What runs in this home, or None when no supervisor is alive."""
        if (run := _read_while_held(self._run_file)) is None:
            return None
        listed = [Process(**entry) for entry in run["processes"]]
        return Running(run["url"], run["kafka"], tuple(replace(p, ready=self.is_ready(p.name, p.pid)) for p in listed))

    @contextmanager
    def announcing(self) -> Iterator[Callable[[Running], None]]:
        """Yield a function that rewrites the run file.

        The writer keeps a lock on the file, which the kernel drops when it dies. Unlike a pid, which may be
        given to another process, that cannot make a dead supervisor look alive.
        """
        held = ExitStack()

        def announce(running: Running) -> None:
            nonlocal held
            with ExitStack() as holding:
                draft = self.folder("run") / "run.draft"
                file = holding.enter_context(draft.open("w"))
                fcntl.flock(file, fcntl.LOCK_EX)
                file.write(json.dumps(asdict(running)))
                file.flush()
                draft.replace(self._run_file)
                previous, held = held, holding.pop_all()
            previous.close()

        try:
            yield announce
        finally:
            self._run_file.unlink(missing_ok=True)
            held.close()

    @property
    def _run_file(self) -> Path:
        return self.path / "run" / "run.json"


def try_lock(file: IO[Any], mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read_while_held(path: Path) -> Any:
    with suppress(FileNotFoundError):
        while True:
            with path.open() as file:
                if not try_lock(file, fcntl.LOCK_SH):
                    return json.load(file)
                # An unlocked file that was replaced meanwhile says nothing about its writer: read the new one.
                if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                    break
    return None
