"""Finds what bears on a question, by meaning and by words together."""

from fieldlore_workers.search.searcher import Match, Searcher, text_of
from fieldlore_workers.search.shelf import Shelf

__all__ = ["Match", "Searcher", "Shelf", "text_of"]
