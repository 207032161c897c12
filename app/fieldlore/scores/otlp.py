"""Scores in OpenTelemetry's `gen_ai.evaluation.result` events, as log records or span events."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from fieldlore_schemas.envelope import derive_id

EVENT = "gen_ai.evaluation.result"
AGENT_KEYS = ("fieldlore.agent", "gen_ai.agent.name", "gen_ai.agent.id", "service.name")
OPTIONAL = ("contradiction_penalty", "baseline_ratio", "novel")
LABELS = {"pass": 1, "passed": 1, "correct": 1, "fail": 0, "failed": 0, "incorrect": 0}


def scores_in_logs(request: Any) -> Iterator[object]:
    for resource in request.resource_logs:
        shared = _plain(resource.resource.attributes)
        for record in (record for scope in resource.scope_logs for record in scope.log_records):
            given = shared | _plain(record.attributes)
            if EVENT in (record.event_name, given.get("event.name")):
                yield _score(given, record.time_unix_nano or record.observed_time_unix_nano, record.span_id)


def scores_in_traces(request: Any) -> Iterator[object]:
    for resource in request.resource_spans:
        for span in (span for scope in resource.scope_spans for span in scope.spans):
            for event in (event for event in span.events if event.name == EVENT):
                given = _plain([*resource.resource.attributes, *span.attributes, *event.attributes])
                yield _score(given, event.time_unix_nano, span.span_id)


def _score(given: dict[str, Any], nanoseconds: int, span_id: bytes) -> object:
    """An exporter resends after a fault, so the id follows from the event: one evaluation of one response."""
    value = given.get(
        "gen_ai.evaluation.score.value", LABELS.get(str(given.get("gen_ai.evaluation.score.label")).lower())
    )
    if value is None:
        return ValueError("the event has no gen_ai.evaluation.score.value, and no label that says pass or fail")
    response = given.get("gen_ai.response.id")
    judged = response or ((span_id, nanoseconds, sorted(given.items())) if nanoseconds or span_id else None)
    return {name: given.get(f"fieldlore.{name}") for name in OPTIONAL} | {
        "id": judged and derive_id("o", given.get("gen_ai.evaluation.name"), judged),
        "agent": next((given[key] for key in AGENT_KEYS if key in given), None),
        "field": given.get("fieldlore.field", "general"),
        "pass_rate": value,
        "interaction_id": response,
        "at": datetime.fromtimestamp(nanoseconds / 1e9, UTC) if nanoseconds else None,
    }


def _plain(attributes: Iterable[Any]) -> dict[str, Any]:
    kinds = ((each, each.value.WhichOneof("value")) for each in attributes)
    scalar = ("string_value", "bool_value", "int_value", "double_value")
    return {each.key: getattr(each.value, kind) for each, kind in kinds if kind in scalar}
