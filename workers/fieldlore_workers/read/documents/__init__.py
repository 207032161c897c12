"""Documents laid out for people. Each reader's libraries are loaded only when that reader is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fieldlore_workers.read.documents.html import read_html
    from fieldlore_workers.read.documents.image import read_image
    from fieldlore_workers.read.documents.mail import read_mail
    from fieldlore_workers.read.documents.pdf import read_pdf
    from fieldlore_workers.read.documents.slides import read_slides
    from fieldlore_workers.read.documents.word import read_word

__all__ = ["read_html", "read_image", "read_mail", "read_pdf", "read_slides", "read_word"]


def __getattr__(reader: str) -> object:
    if reader not in __all__:
        raise AttributeError(reader)
    return getattr(import_module(f"{__name__}.{reader.removeprefix('read_')}"), reader)
