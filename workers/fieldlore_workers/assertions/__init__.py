"""Reduces an answer to assertions: split it into clauses, find what each states, then normalise the parts."""

from fieldlore_workers.assertions.parser import Parser
from fieldlore_workers.assertions.subjects import Subjects

__all__ = ["PARSER", "Parser", "Subjects"]

PARSER = "clause-patterns/1"
