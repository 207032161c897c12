"""Records of people talking. The readers are loaded on use, since other readers need only `speakers`."""

from collections.abc import Iterator
from pathlib import Path

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.unreadable import Unreadable


def read_subtitles(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    from fieldlore_workers.read.voices.subtitles import subtitles

    return subtitles(path, name, reading)


def read_recording(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    try:
        from fieldlore_workers.read.voices.recording import recording
    except ModuleNotFoundError as error:
        remedy = 'Run `pip install ".[speech]"`, then retry it.'
        raise Unreadable(f"{name} is a recording, and speech recognition is not installed. {remedy}") from error
    return recording(path, name)
