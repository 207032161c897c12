"""Turns a file into passages. A new format is one reader, and one line in `formats`."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path, PurePath

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.formats import READER_OF, SLOW
from fieldlore_workers.read.limits import check_archive
from fieldlore_workers.read.unreadable import Unreadable

__all__ = ["Unreadable", "is_slow", "read", "rendering_of"]

Reader = Callable[[Path, str, Reading], Iterator[Passage]]


def read(path: Path, name: str, reading: Reading | None = None) -> Iterator[Passage]:
    """Reads the file at `path` in the format that its original `name` says. Iterating may raise Unreadable."""
    reader, ending, has_text = _reader(name), _ending(name), False
    if not path.stat().st_size:
        raise Unreadable(f"{name} is empty. Publish it again once it holds text.")
    try:
        check_archive(path, name)
        for passage in reader(path, name, reading or Reading()):
            has_text = has_text or bool(passage.text.strip())
            yield passage
    except Unreadable:
        raise
    except Exception as error:  # each library has its own ways to fail on a damaged file
        cause = f"{type(error).__name__}: {error}".replace(str(path), name)[:300]
        raise Unreadable(f"{name} cannot be read as {ending or 'text'} ({cause}). Is it damaged?") from error
    if not has_text:
        raise Unreadable(f"{name} holds no text. Publish it again once it does.")


def is_slow(name: str) -> bool:
    return READER_OF.get(_ending(name)) in SLOW


def rendering_of(name: str) -> str:
    """The same bytes give the same text under any two names for which this is equal."""
    reader = READER_OF.get(_ending(name), "")
    return "text" if reader.startswith("text.") else reader


def _ending(name: str) -> str:
    return PurePath(name).suffix.lower()


def _reader(name: str) -> Reader:
    if _ending(name) not in READER_OF:
        known = ", ".join(filter(None, READER_OF))
        raise Unreadable(f"{name}: {_ending(name)} files are not supported. Convert it to one of: {known}.")
    module, _, function = READER_OF[_ending(name)].rpartition(".")
    reader: Reader = getattr(import_module(f"{__name__}.{module}"), function)
    return reader
