"""Each process's output, in `logs/NAME.log` under the home."""

import os
import shutil
from pathlib import Path

from fieldlore_infra.home import Home

LIMIT = 5 * 2**20


def log_file(home: Home, name: str) -> Path:
    return home.folder("logs") / f"{name}.log"


def rotate(log: Path) -> None:
    """Keep one older file. Its writer holds the log open for appending, so it is emptied and not renamed."""
    if log.exists() and log.stat().st_size > LIMIT:
        shutil.copyfile(log, f"{log}.1")
        os.truncate(log, 0)


def tail(log: Path, lines: int = 15) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-lines:])
