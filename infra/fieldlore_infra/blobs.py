"""Published files, stored by the SHA-256 of their bytes on any file system that fsspec knows."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from fieldlore_infra.disk import sync
from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings

CHUNK = 2**20


@dataclass(frozen=True)
class Blobs:
    url: str

    @classmethod
    def of(cls, home: Home, settings: Settings) -> Blobs:
        return cls(settings.blobs_url or str(home.folder("blobs")))

    def put(self, path: Path) -> str:
        """Store a file and return its digest. A private copy is hashed, so the file may change meanwhile."""
        system, root = self._open()
        if isinstance(system, LocalFileSystem):
            return _put_on_disk(path, Path(root))
        with tempfile.NamedTemporaryFile() as copy:
            digest = _copy(path, copy)
            # An object store shows an object only once it is whole.
            system.put_file(copy.name, f"{root}/{digest}")
        return digest

    def put_bytes(self, content: bytes) -> str:
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(content)
            return self.put(Path(file.name))

    def read(self, digest: str) -> bytes:
        with self.local(digest) as path:
            return path.read_bytes()

    @contextmanager
    def local(self, digest: str) -> Iterator[Path]:
        """A file with the blob's bytes, to read within the block. Raises FileNotFoundError if there is none."""
        system, stored = self._find(digest)
        if not system.exists(stored):
            raise FileNotFoundError(f"No stored file has the digest {digest}. Publish the record again.")
        if isinstance(system, LocalFileSystem):
            yield Path(stored)
            return
        with tempfile.TemporaryDirectory() as folder:
            system.get_file(stored, f"{folder}/{digest}")
            yield Path(folder, digest)

    def delete(self, digest: str) -> None:
        system, stored = self._find(digest)
        with suppress(FileNotFoundError):
            system.rm_file(stored)

    def _open(self) -> tuple[Any, str]:
        system, root = fsspec.url_to_fs(self.url)
        return system, root

    def _find(self, digest: str) -> tuple[Any, str]:
        # Digests arrive in events, and must not be able to name another path.
        if not re.fullmatch("[0-9a-f]{64}", digest):
            raise ValueError(f"{digest[:80]!r} is not a SHA-256 digest: give 64 lower-case hexadecimal digits.")
        system, root = self._open()
        return system, f"{root}/{digest}"


def _put_on_disk(path: Path, root: Path) -> str:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=root) as drafts, Path(drafts, "blob").open("wb") as draft:
        digest = _copy(path, draft)
        os.fsync(draft.fileno())
        Path(draft.name).replace(root / digest)
    sync(root)
    return digest


def _copy(path: Path, target: IO[bytes]) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as source:
        while chunk := source.read(CHUNK):
            digest.update(chunk)
            target.write(chunk)
    target.flush()
    return digest.hexdigest()
