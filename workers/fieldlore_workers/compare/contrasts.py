"""How two statements' words differ, as numbers for the model, which by itself overlooks one changed number or "may"."""

import re

import numpy as np
from numpy.typing import NDArray

from fieldlore_workers.operators.marks import Gist, gist
from fieldlore_workers.operators.swaps import are_opposites

COUNT = 36
_WILL = re.compile(r"\bwill\b", re.IGNORECASE)


def said(statement: str) -> Gist:
    """In a contract or a requirement, "will" binds as "shall" does."""
    return gist(_WILL.sub("shall", statement))


def contrasts(one: Gist, other: Gist, cosine: float) -> NDArray[np.float32]:
    """The same for either order. Each difference is also weighed by how alike the rest is."""
    ours, theirs = set(one.words), set(other.words)
    shared = len(ours & theirs)
    least, most = (shared / max(1, size) for size in (max(len(ours), len(theirs)), min(len(ours), len(theirs))))
    amounts = [{mark.value for mark in each.of("amount")} for each in (one, other)]
    differences = [
        *(len(one.of(sort)) != len(other.of(sort)) for sort in ("negation", "may", "only", "exception", "trigger")),
        bool(one.of("negation")) != bool(other.of("negation")),
        force_differs(one, other),
        bool(amounts[0] - amounts[1] and amounts[1] - amounts[0]),
        sorted(mark.value for mark in one.of("comparison")) != sorted(mark.value for mark in other.of("comparison")),
        are_opposites(ours - theirs, theirs - ours),
        True,
    ]
    weighed = np.outer([most**2, least**2, max(0, cosine) ** 3], differences)
    return np.array([*weighed.flat, cosine - 0.6, least - 0.3, most - 0.4], np.float32)


def force_differs(one: Gist, other: Gist) -> bool:
    """Whether one has a "may" where the other has a "must"."""
    return (len(one.of("may")) - len(other.of("may"))) * (len(one.of("must")) - len(other.of("must"))) < 0
