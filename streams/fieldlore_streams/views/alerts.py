"""The events that an operator is told of, in one shape."""

from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.confidence import Drifted, FellSilent, GateChanged
from fieldlore_streams.views.history import Row


def alert_of(event: Event) -> Row | None:
    match event:
        case GateChanged():
            kind = "gate_opened" if event.gate == "open" else "gate_closed"
        case Drifted():
            kind = f"drifted_{event.direction}"
        case FellSilent():
            kind = "silent"
        case _:
            return None
    return {"type": kind} | event.model_dump(
        include={"id", "agent", "field", "count", "confidence", "reason", "recorded_at"}
    )
