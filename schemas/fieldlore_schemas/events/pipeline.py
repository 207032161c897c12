"""Events about the log itself."""

from typing import Annotated

from fieldlore_schemas.envelope import Derived, Event, Sealed, Text


class Refused(Derived):
    """A fold declined the fact that caused this."""

    reason: str


class Folded(Derived):
    """Every fact up to and including `source_offset` is applied or skipped, and its outputs precede this."""


class RefoldRequested(Event):
    """The partition's processor is to discard its state and fold the log again."""


class DeadLetter(Event):
    """A message that could not be used, with its bytes."""

    topic: str
    partition: int
    offset: int
    reason: Text
    message: Annotated[bytes, Sealed]
