"""What every event carries, and the types that its fields share."""

import hashlib
import uuid
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field


class Sealed:
    """Marks free text and vectors: what must go when a person withdraws. No fold may keep or read it."""


Text = Annotated[str, Sealed]
Texts = Annotated[list[str], Sealed]
Name = Annotated[str, Field(min_length=1, max_length=256)]
Share = Annotated[float, Field(ge=0, le=1)]
# ClickHouse's DateTime64 holds no wider range.
Instant = Annotated[AwareDatetime, Field(ge=datetime(1900, 1, 1, tzinfo=UTC), le=datetime(2262, 1, 1, tzinfo=UTC))]


class Record(BaseModel):
    """An Avro record: the schema is generated from the annotations."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def unsealed(self) -> dict[str, Any]:
        """Everything but the free text and vectors."""
        fields = type(self).model_fields
        return {name: _unsealed(value) for name, value in self if Sealed not in fields[name].metadata}


def _unsealed(value: object) -> object:
    if isinstance(value, list):
        return [_unsealed(item) for item in value]
    return value.unsealed() if isinstance(value, Record) else value


class Event(Record):
    bulk: ClassVar[bool] = False  # whether runs of this event are decoded into columns

    id: Name
    actor: Name
    cause: str | None = None
    happened_at: Instant
    recorded_at: Instant

    @property
    def key(self) -> str:
        """What must stay in order. It decides the partition."""
        return self.id


class Derived(Event):
    """What a fold made of the fact at `source_offset`, in the same partition of the fact's topic."""

    source_offset: int


def derive_id(prefix: str, *parts: object) -> str:
    """An id that the same parts always give again."""
    return f"{prefix}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:20]}"


def originating(actor: str, **overrides: Any) -> dict[str, Any]:
    """The envelope of a new fact."""
    now = datetime.now(UTC)
    return {"id": uuid.uuid4().hex, "actor": actor, "happened_at": now, "recorded_at": now} | overrides


def following(fact: Event, offset: int, *subject: object) -> dict[str, Any]:
    """The envelope of a derived event. It takes its times from the fact, so a replay gives the same bytes."""
    return {
        "id": derive_id("d", fact.id, offset, *subject),
        "actor": fact.actor,
        "cause": fact.id,
        "happened_at": fact.happened_at,
        "recorded_at": fact.recorded_at,
        "source_offset": offset,
    }
