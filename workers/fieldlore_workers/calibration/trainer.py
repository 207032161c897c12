"""The Ray actor that trains. It imports torch only once it runs."""

import os
import time
from pathlib import Path
from typing import Any

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.events.calibrations import ANSWERS, CalibrationRequested
from fieldlore_workers.calibration.report import Report

CHECKPOINT_SECONDS = 15


class Trainer:
    """It runs at Ray's lowest priority and leaves a core free, so that answers and scores never wait for it."""

    def __init__(self, blobs: Blobs) -> None:
        os.environ["OMP_NUM_THREADS"] = str(max(1, (os.process_cpu_count() or 1) - 1))
        self.blobs = blobs

    def begin(self, run: CalibrationRequested, checkpoint: Path) -> bool:
        """Whether there are steps to take."""
        self.run, self.checkpoint, self.saved_at = run, checkpoint, time.monotonic()
        if run.target != ANSWERS:
            return False
        from fieldlore_workers.calibration.course import Course

        self.course = Course(run.lessons, run.start, run.incumbent, self.blobs.read)
        if not run.release:
            self.training = self.course.begin(run.seed, checkpoint)
            self.losses = self.training.steps()
        return not run.release

    def advance(self, seconds: float) -> dict[str, Any] | None:
        """How far it has come, or None if no step was left."""
        from fieldlore_workers.calibration.course import save

        deadline, losses = time.monotonic() + seconds, []
        for loss in self.losses:
            losses.append(float(loss))
            if time.monotonic() > deadline:
                break
        if time.monotonic() > self.saved_at + CHECKPOINT_SECONDS:
            save(self.training, self.checkpoint)
            self.saved_at = time.monotonic()
        steps = {"step": self.training.step, "steps": len(self.training.batches)}
        return steps | {"loss": sum(losses) / len(losses)} if losses else None

    def conclude(self) -> dict[str, Any]:
        report = self._report()
        return {
            "outcome": "rejected" if report.fault else "passed",
            "reason": report.fault or "nothing fell in the held-out check",
            "blob": self.blobs.put_bytes(report.adapter) if report.adapter and not report.fault else None,
            **{name: getattr(report, name) for name in ("revision", "figures", "results")},
        }

    def _report(self) -> Report:
        if self.run.target == ANSWERS:
            return self.course.release() if self.run.release else self.course.conclude()
        from fieldlore_workers.calibration.sieve import learn
        from fieldlore_workers.embed import Embedder
        from fieldlore_workers.extract.labeller import Labeller

        return learn(Embedder(), Labeller(), self.run.lessons, self.run.seed)
