"""Opens a file as text without loading it whole."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from fieldlore_workers.read.unreadable import Unreadable

# What editors and spreadsheets save in. Among all code pages, a few accented letters are too little to choose by.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5"]
_STRETCH = 1 << 16


@contextmanager
def opened(path: Path, name: str) -> Iterator[TextIO]:
    fits = from_bytes(_sample(path), threshold=1, cp_isolation=_ENCODINGS)
    # The library ranks by how much the text looks like prose, and so may put a code page above valid UTF-8.
    guess = min(fits, key=lambda fit: (_is_binary(str(fit)), fit.encoding != "utf_8"), default=None)
    remedy = "Save it as UTF-8 text, or give it the suffix of its format."
    if guess is None or _is_binary(str(guess)):
        raise Unreadable(f"{name} is binary, not text. {remedy}")
    with path.open(encoding="utf_8_sig" if guess.encoding == "utf_8" else guess.encoding, newline="") as file:
        try:
            yield file
        except UnicodeDecodeError as error:
            raise Unreadable(f"{name} is not all in one text encoding. {remedy}") from error


def _is_binary(text: str) -> bool:
    return text.count("\0") > len(text) / 10


def _is_wide(stretch: bytes) -> bool:
    return stretch.count(0) > len(stretch) / 100


def _sample(path: Path) -> bytes:
    """The first lines that say anything of the encoding."""
    with path.open("rb") as file:
        while stretch := file.read(_STRETCH):
            if stretch.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or (0 in stretch and _is_wide(stretch)):
                return stretch
            stretch += file.readline()
            if not stretch.isascii():
                return b"\n".join(line for line in stretch.splitlines() if not line.isascii())
    return b""
