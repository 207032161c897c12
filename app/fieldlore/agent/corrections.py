"""Which corrections go into a prompt."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

MOST, WEIGHED, NEAR = 8, 500, 0.35
NEWEST, NEW_FOR = 3, timedelta(hours=1)


def bearing_on[Row: Mapping[str, Any]](
    turns: Sequence[str], known: list[Row], vectors_of: Callable[..., Any]
) -> list[Row]:
    """The newest whatever they are about, and those near the conversation in meaning. The nearest comes last."""
    asked, known = vectors_of(*turns), known[:WEIGHED]
    nearness = [float((vectors_of(each["subject"], each["against"]) @ asked.T).max(initial=0)) for each in known]
    new = [at for at, each in enumerate(known[:NEWEST]) if each["recorded_at"] > datetime.now(UTC) - NEW_FOR]
    near = sorted((at for at in range(len(new), len(known)) if nearness[at] >= NEAR), key=lambda at: -nearness[at])
    return [known[at] for at in sorted([*new, *near][:MOST], key=lambda at: (nearness[at], -at))]
