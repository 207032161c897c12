"""An agent's standing as people see it."""

from fieldlore_streams.confidence.gate import gate_of, reason_for
from fieldlore_streams.views.history import Row

SHOWN = ("agent", "field", "count", "confidence", "efficacy", "curiosity", "utility", "forecast", "confidence_floor")
LAST_STEP = ("kind", "id", "pass_rate", "drift", "offset", "happened_at", "recorded_at")


def standing(step: Row) -> Row:
    gate = {"gate": gate_of(step), "reason": reason_for(step)}
    return {name: step[name] for name in SHOWN} | gate | {name: step[name] for name in LAST_STEP}
