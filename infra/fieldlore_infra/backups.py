"""A home as one tar file: the log, the blobs, the token, the settings and the checkpoints. The rest is remade."""

import os
import resource
import signal
import tarfile
import tempfile
from collections.abc import Iterator
from compression import zstd
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from fieldlore_infra.errors import StackError
from fieldlore_infra.home import Home
from fieldlore_infra.lifetime import claim, home_errors
from fieldlore_infra.supervisor import wait_until

LOG = "kafka/data"
# Without these, Kafka starts as after a crash: it checks every segment, and makes its indexes again.
REMADE = (".index", ".timeindex", ".deleted", "cleanshutdown", "recovery-point-offset-checkpoint", ".lock")
FORMAT = {"fieldlore.backup": "1"}


def back_up(home: Home, target: IO[bytes]) -> None:
    """Of a running home too. A blob is stored before the event that names it, so blobs are copied after the log."""
    if not (home.path / LOG).is_dir():
        raise StackError(f"{home.path} holds no Kafka log. An outside Kafka is backed up with its own tools.")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with (
        zstd.open(target, "wb", options={zstd.CompressionParameter.checksum_flag: 1}) as stream,
        tarfile.open(fileobj=stream, mode="w|", pax_headers=FORMAT) as archive,
        ExitStack() as held,
    ):
        with _paused(home):
            files = [(path, held.enter_context(path.open("rb"))) for path in _log_files(home)]
            members = [
                (archive.gettarinfo(arcname=str(path.relative_to(home.path)), fileobj=file), file)
                for path, file in files
            ]
        for member, file in members:  # Kafka only appends, so each file's first bytes stay as they were
            archive.addfile(member, file)
        for pattern in ("token", "fieldlore.toml", "checkpoints/*.json", "blobs/[0-9a-f]*"):
            for path in home.path.glob(pattern):
                with suppress(FileNotFoundError):  # withdrawn meanwhile
                    archive.add(path, str(path.relative_to(home.path)))


def _log_files(home: Home) -> list[Path]:
    return [path for path in sorted((home.path / LOG).rglob("*")) if path.is_file() and not path.name.endswith(REMADE)]


@contextmanager
def _paused(home: Home) -> Iterator[None]:
    """For the moment that it takes to open its files. A home that is down is kept from starting."""
    if not (running := home.running()):
        with claim(home):
            yield
        return
    if "kafka" not in (process.name for process in running.processes):
        raise StackError("This home is starting, or runs on an outside Kafka, which is backed up with its own tools.")
    broker = psutil.Process(running.process("kafka").pid)
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        broker.suspend()
        wait_until(lambda: broker.status() == psutil.STATUS_STOPPED, 5)
        yield
    finally:
        broker.resume()
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def restore(home: Home, source: Path) -> None:
    """The home appears whole or not at all."""
    if home.path.exists() and any(home.path.iterdir()):
        raise StackError(f"{home.path} is not empty. Set FIELDLORE_HOME to a new folder, and restore into that.")
    with home_errors(home):
        home.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".restoring-", dir=home.path.parent) as draft:
            _unpack(source, Path(draft))
            os.sync()
            Path(draft).replace(home.path)


def _unpack(source: Path, folder: Path) -> None:
    try:
        with zstd.open(source) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            if not FORMAT.items() <= archive.pax_headers.items():
                raise tarfile.ReadError("it is some other archive")
            archive.extractall(folder, filter="data")
            stream.read()  # the checksum is at the very end
    except (tarfile.TarError, zstd.ZstdError, EOFError) as error:
        raise StackError(f"{source} is damaged, or is no fieldlore backup ({error}). Nothing was restored.") from None
