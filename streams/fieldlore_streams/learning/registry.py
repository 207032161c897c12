"""Every run, and the one that each target uses."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from fieldlore_schemas.events.calibrations import (
    ANSWERS,
    AdapterDeployed,
    CalibrationEnded,
    CalibrationRequested,
    Weights,
)

RegistryEvent = CalibrationRequested | CalibrationEnded | AdapterDeployed


@dataclass
class Registry:
    runs: dict[str, CalibrationRequested] = field(default_factory=dict)
    ends: dict[str, CalibrationEnded] = field(default_factory=dict)
    deployed: dict[str, str | None] = field(default_factory=dict)
    deployments: list[AdapterDeployed] = field(default_factory=list)

    def apply(self, event: RegistryEvent) -> None:
        match event:
            case CalibrationRequested():
                self.runs.setdefault(event.id, event)
            case CalibrationEnded() if event.run_id in self.runs and event.run_id not in self.ends:
                self.ends[event.run_id], run = event, self.runs[event.run_id]
                if event.outcome == "passed" and self.deployed.get(run.target) == run.replaces:
                    self.apply(AdapterDeployed(**event.model_dump(include=_ENVELOPE), target=run.target, run_id=run.id))
            case AdapterDeployed():
                self.deployed[event.target] = event.run_id
                self.deployments.append(event)

    def status(self, run_id: str) -> str:
        if run_id not in self.ends:
            return "running"
        return "deployed" if self.deployed.get(self.runs[run_id].target) == run_id else self.ends[run_id].outcome

    def in_use(self, target: str, base: str) -> str | None:
        """An adapter is of no use on another base model."""
        run_id = self.deployed.get(target)
        return run_id if run_id and (target != ANSWERS or self.runs[run_id].start.base == base) else None

    def weights(self, run_id: str | None, base: str) -> Weights:
        if not run_id:
            return Weights(base=base, merged=[], adapter=None)
        run = self.runs[run_id]
        if run.release:
            return Weights(base=run.start.base, merged=[*run.start.merged, run.start.adapter or ""], adapter=None)
        return run.start.model_copy(update={"adapter": self.ends[run_id].blob})

    def lineage(self, run_id: str | None) -> Iterator[CalibrationRequested]:
        while run_id:
            yield (run := self.runs[run_id])
            run_id = run.parent

    def model_name(self, run_id: str | None, base: str) -> str:
        """Each release is a new model, which is what sets an agent's personality back to neutral."""
        return next((f"{base}+{run.id}" for run in self.lineage(run_id) if run.release), base)

    def learnt(self, run_id: str | None) -> set[str]:
        trained = (run for run in self.lineage(run_id) if not run.release)
        return {each.id for run in trained for each in run.lessons if each.part != "held_out"}

    def tasks(self, held_out: bool) -> set[str]:
        """Those that any run has held out, or trained on. A task stays on its side for good."""
        lessons = (each for run in self.runs.values() if run.target == ANSWERS for each in run.lessons)
        return {each.task for each in lessons if (each.part == "held_out") == held_out}

    def is_flagged(self, run_id: str | None, withdrawn: Collection[str]) -> bool:
        """Whether it, or what it started from, had something that has been withdrawn."""
        return any(owner in withdrawn for run in self.lineage(run_id) for owner in run.rests_on)

    def before(self, target: str) -> str | None:
        """What the deployed run replaced."""
        return self.runs[run_id].replaces if (run_id := self.deployed.get(target)) else None


_ENVELOPE = {"id", "actor", "happened_at", "recorded_at"}
