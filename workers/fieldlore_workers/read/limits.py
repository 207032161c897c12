"""Bounds on what a file may unfold into. They lie above real use, and a file past one is refused at once."""

import zipfile
from pathlib import Path

from fieldlore_workers.read.unreadable import Unreadable

UNPACKED_BYTES = 2_000_000_000
MEMBERS = 50_000  # of an Office file, which is a zip archive
ATTACHMENT_DEPTH = 5
NESTING = 200  # of JSON, XML and HTML
PIXELS = 150_000_000
PAGES = 10_000
RECORDING_HOURS = 8


def check_archive(path: Path, name: str) -> None:
    """Readers stop at the sizes that an archive declares, so those are what is bounded."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if len(members) > MEMBERS or sum(member.file_size for member in members) > UNPACKED_BYTES:
        most = f"{UNPACKED_BYTES // 10**9} GB or {MEMBERS:,} parts"
        raise Unreadable(f"{name} unpacks to more than {most}. Split it, and publish the parts.")
