"""Plain text and Markdown. The record's text is the decoded file, so a quotation can be found in the file."""

from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.cut import into_passages
from fieldlore_workers.read.outline import outline
from fieldlore_workers.read.unreadable import Unreadable


def read_markdown(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    text = decoded(path, name)
    return into_passages(text, outline(text, name, markdown=True), markdown=True)


def read_plain(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    text = decoded(path, name)
    return into_passages(text, outline(text, name, markdown=False), markdown=False)


def decoded(path: Path, name: str) -> str:
    reading = from_bytes(path.read_bytes()).best()
    if reading is None or "\0" in (text := str(reading)):
        raise Unreadable(f"{name} is binary, not text. Save it as UTF-8 text, or give it the suffix of its format.")
    if not text.strip():
        raise Unreadable(f"{name} is empty. Publish it again once it holds text.")
    return text
