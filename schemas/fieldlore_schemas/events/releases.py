"""Named states of the libraries, and the agents that keep to one."""

from fieldlore_schemas.envelope import Event, Name, Record


class FieldPosition(Record):
    field: str
    position: int  # the release holds what the library's facts before this offset made


class ReleaseFact(Event):
    @property
    def key(self) -> str:
        return "releases"


class ReleaseTagged(ReleaseFact):
    """The first with a name holds."""

    name: Name
    positions: list[FieldPosition]


class ReleasePinned(ReleaseFact):
    """An agent is kept to a release or, with none, follows the live libraries again."""

    agent: Name
    release: str | None
