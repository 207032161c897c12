"""Events about the log itself."""

from typing import Annotated, Any

from fieldlore_schemas.envelope import Derived, Event, Sealable, Sealed, Text, derive_id, originating


class Refused(Derived):
    """A fold declined the fact that caused this."""

    reason: str


class Folded(Derived):
    """Every fact up to and including `source_offset` is applied or skipped, and its outputs precede this."""


class RefoldRequested(Event):
    """The partition's processor is to discard its state and fold the log again."""


class DeadLetter(Sealable):
    """A message that could not be used, with its bytes."""

    topic: str
    partition: int
    offset: int
    reason: Text
    message: Annotated[bytes, Sealed]

    @property
    def owner(self) -> str:
        """A refused record is listed, and can be withdrawn, under the id that its publication would have had."""
        return intake_id(self.partition, self.offset) if self.topic == "record-intake" else self.id


def intake_id(partition: int, offset: int) -> str:
    return f"intake-{partition}-{offset}"


LETTER_BYTES = 8 << 20  # an intake topic takes no more, and any other keeps the whole message itself


def dead_letter(topic: str, partition: int, offset: int, message: bytes, reason: str) -> DeadLetter:
    envelope = originating("fieldlore", id=derive_id("l", topic, partition, offset))
    place: dict[str, Any] = {"topic": topic, "partition": partition, "offset": offset}
    return DeadLetter(**envelope, **place, reason=reason, message=message[:LETTER_BYTES])
