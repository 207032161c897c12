"""Plain text and Markdown. The record's text is the decoded file, so a quotation can be found in the file."""

from collections.abc import Iterator
from pathlib import Path

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.cut import into_passages
from fieldlore_workers.read.decoding import opened
from fieldlore_workers.read.outline import outline
from fieldlore_workers.read.unreadable import Unreadable
from fieldlore_workers.read.voices.interview import with_turns


def read_markdown(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    return _read(decoded(path, name), name, reading, markdown=True)


def read_plain(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    return _read(decoded(path, name), name, reading, markdown=False)


def _read(text: str, name: str, reading: Reading, *, markdown: bool) -> Iterator[Passage]:
    blocks = with_turns(text, outline(text, name, markdown=markdown, date_order=reading.date_order), reading)
    return into_passages(text, blocks, markdown=markdown)


def decoded(path: Path, name: str) -> str:
    with opened(path, name) as file:
        text = file.read()
    if "\0" in text:
        raise Unreadable(f"{name} is binary, not text. Save it as UTF-8 text, or give it the suffix of its format.")
    if not text.strip():
        raise Unreadable(f"{name} is empty. Publish it again once it holds text.")
    return text
