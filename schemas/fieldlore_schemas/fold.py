"""What a processor's logic looks like. The live path and a rebuild run the same folds."""

from collections.abc import Mapping
from typing import Protocol

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.columns import Columns
from fieldlore_schemas.envelope import Event

Output = Event | Columns


class Fold(Protocol):
    """The state of one partition. It sees no clock, no model and no sealed field."""

    def __init__(self, entries: Mapping[str, bytes]) -> None:
        """Resume from saved entries, or start from none."""

    def apply(self, fact: One | Run) -> list[Output]: ...

    def take_changes(self) -> dict[str, bytes]:
        """The entries that changed since the last call."""
