"""Photographs, screenshots and scans."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

from fieldlore_schemas.passages import Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.documents.ocr import scanned
from fieldlore_workers.read.documents.pages import Page, paged
from fieldlore_workers.read.documents.parts import title_from
from fieldlore_workers.read.limits import PAGES, PIXELS
from fieldlore_workers.read.unreadable import Unreadable

# Pillow goes by content, and hands some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")


def read_image(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield from paged(_pages(image, name), title_from(name))
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error


def _pages(image: Image.Image, name: str) -> Iterator[Page]:
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # other formats' frames are animation
    if count > PAGES:
        raise Unreadable(f"{name} has more than {PAGES:,} pages. Split it, and publish the parts.")
    for number in range(count):
        image.seek(number)
        if image.width * image.height > PIXELS:
            raise _too_large(name)
        yield scanned(ImageOps.exif_transpose(image), f"page {number + 1}", name)


def _too_large(name: str) -> Unreadable:
    return Unreadable(f"{name} has more than {PIXELS:,} pixels. Scale it down, and publish it again.")
