"""Turns a file into passages. A new format is one reader and one line in READERS."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from fieldlore_schemas.passages import Passage
from fieldlore_workers.read.text import read_markdown, read_plain
from fieldlore_workers.read.unreadable import Unreadable

__all__ = ["READERS", "Unreadable", "read"]

READERS: dict[str, Callable[[Path, str], Iterator[Passage]]] = {
    "": read_plain,
    ".txt": read_plain,
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
}


def read(path: Path, name: str) -> Iterator[Passage]:
    """Reads the file at `path` in the format that its original `name` says, or raises Unreadable."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in READERS:
        known = ", ".join(filter(None, READERS))
        raise Unreadable(f"{name}: {suffix} files are not supported. Convert it to one of: {known}.")
    return READERS[suffix](path, name)
