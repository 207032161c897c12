"""What a processor's logic looks like. The live path and a rebuild run the same folds."""

from collections.abc import Mapping
from typing import Protocol

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.pipeline import Folded

Output = Event | Columns


class Fold(Protocol):
    """The state of one partition. It sees no clock, no model and no sealed field."""

    def __init__(self, entries: Mapping[str, bytes]) -> None:
        """Resume from saved entries, or start from none."""

    def apply(self, fact: One | Run) -> list[Output]: ...

    def take_changes(self) -> dict[str, bytes]:
        """The entries that changed since the last call."""


def position_after(output: Output) -> int:
    """The source position that is wholly applied once this output is delivered, or 0 if it does not tell."""
    if isinstance(output, Folded):
        return output.source_offset + 1
    if isinstance(output, Columns) and not output.rows["continued"][-1].as_py():
        return int(output.rows["source_offset"][-1].as_py()) + 1
    return 0
