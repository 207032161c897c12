"""Finds advice in a passage: split into sentences, label each, then assemble proposals from the source's words."""

from fieldlore_workers.extract.assemble import extract

__all__ = ["EXTRACTOR", "extract"]

EXTRACTOR = "cue-words/1"
