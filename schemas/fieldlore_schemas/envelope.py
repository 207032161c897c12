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
        return {
            name: _unsealed(value) for name, value in self if Sealed not in fields[name].metadata and name != "seal"
        }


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


class Seal(Record):
    """An event's free text and vectors, encrypted under all of these keys together."""

    keys: list[str]
    box: bytes


class Sealable(Event):
    """An event with words. They can be read only while none of its `owners` has been withdrawn."""

    rests_on: list[str] = Field(default_factory=list)  # the records and interactions that its words come from
    seal: Seal | None = None  # the codec's to set. It stays on an event that could not be opened

    @property
    def owner(self) -> str | None:
        """What its words belong to, besides what they rest on."""
        return self.id

    @property
    def owners(self) -> list[str]:
        return sorted({*self.rests_on, *filter(None, [self.owner])}) or [self.id]

    @property
    def is_erased(self) -> bool:
        return self.seal is not None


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


def is_record(owner: str) -> bool:
    return owner.startswith("r-")
