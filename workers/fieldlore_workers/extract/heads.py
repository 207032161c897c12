"""What the encoder is asked about a sentence and about each of its tokens. The order is that of the heads' rows."""

from typing import get_args

from fieldlore_schemas.cases import DISTINCTIONS, Layer

KINDS = ("none", "advice", "constraint", "negative_example", "corner_case")
TRAITS = ("dependent", "adds", "step", "conditional", "keep")
ELEMENTS = tuple(f"{element}/{each}" for element, distinctions in DISTINCTIONS.items() for each in distinctions)
LAYERS: tuple[Layer, ...] = get_args(Layer)
FLAGS = (*TRAITS, *ELEMENTS, *LAYERS)  # each true or false
CLAUSES = ("none", "trigger", "prerequisite", "exception", "stop", "reason", "alternative", "outcome")
TERMS = ("none", "opens", "goes_on")

OF_SENTENCE = {"kind": KINDS, "flags": FLAGS}
OF_TOKEN = {"clause": CLAUSES, "term": TERMS}
