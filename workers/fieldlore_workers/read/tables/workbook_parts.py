"""What the workbook library does not tell: how far a sheet's cells reach, and the comments on them."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from fieldlore_workers.read.unreadable import Unreadable

CELLS = 50_000_000  # in the rectangle from A1 to a sheet's last value
_VALUED = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>(?!</)""")
Comments = dict[str, list[tuple[str, str, str]]]  # by sheet: the cell, words and author of each


def check_extent(path: Path, name: str) -> None:
    """The library lays a sheet out in full, so one stray value in a far corner would take all memory."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for sheet, part in _sheet_parts(archive):
            rows, columns = _extent(archive, part)
            if rows * columns > CELLS:
                raise Unreadable(
                    f"{name}: sheet {sheet} reaches to row {rows:,} and column {get_column_letter(columns)}, "
                    f"which is more than {CELLS:,} cells. Clear any stray cells, or save it as CSV."
                )


def comments_of(path: Path) -> Comments:
    if not is_zipfile(path):
        return {}
    with ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _annotations(archive)
        return {sheet: list(_comments(archive, sheet, part)) for sheet, part in _sheet_parts(archive)}


def _extent(archive: ZipFile, part: str) -> tuple[int, int]:
    rows, columns, tail = 0, 0, b""
    with archive.open(part) as file:
        while stretch := file.read(1 << 20):
            if cells := _VALUED.findall(tail + stretch):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *(column_index_from_string(letter.decode()) for letter in letters))
            tail = stretch[-500:]
    return rows, columns


def _sheet_parts(archive: ZipFile) -> Iterator[tuple[str, str]]:
    for _, book in _related(archive, "", "officeDocument"):
        parts = dict(_related(archive, book, "worksheet"))
        for sheet in _root(archive, book).iter("{*}sheet"):
            link = next((value for attribute, value in sheet.items() if attribute.endswith("}id")), "")
            if link in parts:
                yield sheet.get("name", ""), parts[link]


def _comments(archive: ZipFile, sheet: str, part: str) -> Iterator[tuple[str, str, str]]:
    for _, comments in _related(archive, part, "comments"):
        root = _root(archive, comments)
        authors = {str(n): author.text or "" for n, author in enumerate(root.iter("{*}author"))}
        for comment in root.iter("{*}comment"):
            if words := "".join(run.text or "" for run in comment.iter("{*}t")).strip():
                author = authors.get(comment.get("authorId", ""), "")
                # A threaded comment has its thread's id here, and an anonymised one has "Author".
                is_named = author != "Author" and not author.startswith("tc=")
                yield f"{sheet}!{comment.get('ref')}", words, author if is_named else ""


def _annotations(archive: ZipFile) -> Comments:
    found: Comments = {}
    with archive.open("content.xml") as file:
        for _, table in etree.iterparse(file, tag="{*}table", resolve_entities=False):
            sheet = next((value for attribute, value in table.items() if attribute.endswith("}name")), "")
            found[sheet] = [
                (sheet, "\n".join("".join(p.itertext()) for p in note.iter("{*}p")), note.findtext("{*}creator", ""))
                for note in table.iter("{*}annotation")
            ]
            table.clear()
    return found


def _related(archive: ZipFile, part: str, kind: str) -> Iterator[tuple[str, str]]:
    folder, file = posixpath.split(part)
    if (links := posixpath.join(folder, "_rels", f"{file}.rels")) in archive.NameToInfo:
        for link in _root(archive, links).iter("{*}Relationship"):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            if link.get("Type", "").endswith(f"/{kind}") and target in archive.NameToInfo:
                yield link.get("Id", ""), target


def _root(archive: ZipFile, part: str) -> etree._Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
