"""Records of people talking. The readers are loaded on use, since other readers need only `speakers`."""

from collections.abc import Iterator
from pathlib import Path

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading


def read_subtitles(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    from fieldlore_workers.read.voices.subtitles import subtitles

    return subtitles(path, name, reading)


def read_recording(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    from fieldlore_workers.read.voices.recording import recording

    return recording(path, name)
