"""What a run comes to."""

from dataclasses import dataclass

from fieldlore_schemas.events.calibrations import Figure, TaskResult


@dataclass(frozen=True)
class Report:
    fault: str | None
    figures: list[Figure]
    results: list[TaskResult]
    adapter: bytes | None
    revision: str
