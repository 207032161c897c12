"""Notices fieldlore's own words in a record. Counted as support, they would let an asset vouch for itself."""

import re
from functools import lru_cache

from fieldlore_schemas.passages import Passage, Quotation

_ASSET = r"a-[0-9a-f]{20}\b"
_CITED = re.compile(rf"fieldlore[\s>]+{_ASSET}")  # as every answer and export cites an asset
_LISTED = re.compile(rf"asset[_ ]id\W{{1,8}}{_ASSET}", re.IGNORECASE)  # as a row of `--json` or CSV has it
_PARAGRAPH = re.compile(r"(?:[^\n]*[^\s>][^\n]*(?:\n|$))+")


def is_echo(quotation: Quotation, passage: Passage) -> bool:
    return any(start < quotation.end and quotation.start < end for start, end in _echoes(passage))


@lru_cache(maxsize=1)
def _echoes(passage: Passage) -> list[tuple[int, int]]:
    """The paragraphs that cite an asset, and the rows that are one."""
    if not re.search(_ASSET, passage.text):
        return []
    cited = [each.span() for each in _PARAGRAPH.finditer(passage.text) if _CITED.search(each[0])]
    rows = {
        block.case
        for block in passage.blocks
        if _LISTED.search(passage.slice(max(passage.start, block.start - 20), block.end))
    }
    listed = [(block.start, block.end) for block in passage.blocks if block.case in rows]
    return [*((passage.start + start, passage.start + end) for start, end in cited), *listed]
