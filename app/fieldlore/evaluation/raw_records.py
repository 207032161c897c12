"""Arm B's retrieval: pieces of the records themselves, with the libraries' embedder, search and budget."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from fieldlore.agent.consulting import MOST, tokens_in
from fieldlore_streams.views.history import Row
from fieldlore_workers.search.shelf import Shelf

PIECE = 800  # characters, which the embedder reads whole


def pieces_of(passages: Iterable[Row]) -> Iterator[Row]:
    """Paragraphs are joined while they fit, so that a rule stays with its list."""
    for passage in passages:
        pieces = [""]
        for paragraph in re.split(r"\n\s*\n", passage["text"]):
            for part in textwrap.wrap(paragraph, PIECE, replace_whitespace=False):
                pieces += [""] if len(pieces[-1]) + len(part) > PIECE else []
                pieces[-1] += f"{part}\n\n"
        yield from ({"record_id": passage["record_id"], "statement": each.strip()} for each in pieces if each.strip())


def shelf_of(passages: Iterable[Row]) -> Shelf:
    return Shelf([{"id": piece, "text": piece["statement"]} for piece in pieces_of(passages)])


def retrieved(shelf: Shelf, question: str, facts: Sequence[str], tokens: int) -> list[Row]:
    found: list[Row] = []
    for piece in shelf.ids(question, MOST, facts):
        if (tokens := tokens - tokens_in(piece)) < 0 and found:
            break
        found.append(piece | {"kind": "excerpt", "topic": "", "holds": None})
    return found
