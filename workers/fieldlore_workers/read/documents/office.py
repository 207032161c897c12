"""What Word and PowerPoint files have in common."""

from pathlib import Path

from fieldlore_workers.read.unreadable import Unreadable

# Office wraps an encrypted file in the same container as its formats from before 2007.
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def check_unlocked(path: Path, name: str) -> None:
    with path.open("rb") as file:
        if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
            raise Unreadable(f"{name} is encrypted, or in an old Office format. Save a new copy without a password.")
