"""Finding a Java that can run Kafka."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from fieldlore_infra.errors import StackError

OLDEST = 25


def find_java(named: Path | None, progress: Callable[[str], None]) -> Path:
    """The Java that the setting names, else that of JAVA_HOME or PATH, else a fetched one."""
    if named:
        return _named(named.expanduser().absolute())
    return next((java for java in _installed() if _version(java) >= OLDEST), None) or _fetched(progress)


def _named(path: Path) -> Path:
    java = path / "bin" / "java" if path.is_dir() else path
    if _version(java) < OLDEST:
        raise StackError(f"{path} is not Java {OLDEST} or later. Point FIELDLORE_JAVA at one, or unset it.")
    return java


def _installed() -> list[Path]:
    java_home = os.environ.get("JAVA_HOME")
    places = [java_home and f"{java_home}/bin/java", shutil.which("java")]
    return [Path(place).absolute() for place in places if place]


def _version(java: Path) -> int:
    """The major version, or 0 for what is not Java."""
    try:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True, timeout=60).stderr
    except OSError, subprocess.TimeoutExpired:
        return 0
    found = re.search(r'version "(\d+)', banner)
    return int(found[1]) if found else 0


def _fetched(progress: Callable[[str], None]) -> Path:
    import cjdk

    progress("Fetching Java (once)")
    try:
        return cjdk.java_home(vendor="temurin-jre", version="25", progress=False) / "bin" / "java"
    except (cjdk.CjdkError, OSError) as error:
        raise StackError(
            f"Kafka needs Java {OLDEST} or later, and none was found or could be fetched. "
            "Install one (such as Temurin 25, or brew install openjdk) or set FIELDLORE_JAVA."
        ) from error
