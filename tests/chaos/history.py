"""What a run records."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sending:
    """One request. If it was not acknowledged, it may or may not have been stored."""

    kind: str
    ids: list[str]
    acknowledged: bool
    began: float
    ended: float
    error: str = ""


@dataclass(frozen=True)
class Fault:
    kind: str
    target: str
    began: float
    ended: float


@dataclass
class History:
    sendings: list[Sending] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # What the system showed once it had settled:
    effects: dict[str, list[str]] = field(default_factory=dict)  # by kind, an id for each time that it counted
    steps: dict[str, list[float]] = field(default_factory=dict)  # each agent's pass rates, as they were applied
    standings: dict[str, tuple[float, int]] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)  # of `audit replay` and `audit verify`
    drained_in: float = 0
