"""Works through the requested runs. An offset is committed after its run's end, so one cut short resumes."""

import logging
import math
from pathlib import Path
from typing import Any

from ray.exceptions import RayActorError, RayError, RayTaskError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from fieldlore_infra.blobs import Blobs
from fieldlore_infra.home import Home
from fieldlore_infra.log import Log
from fieldlore_schemas.codec import One
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.calibrations import CalibrationEnded, CalibrationProgressed, CalibrationRequested
from fieldlore_schemas.topics import CALIBRATIONS
from fieldlore_workers.calibration.trainer import Trainer
from fieldlore_workers.crew import Crew, gpu_share

REPORT_SECONDS = 2


class Calibrating:
    def __init__(self, home: Home, log: Log, blobs: Blobs) -> None:
        self.folder, self.log = home.folder("training"), log
        self.trainers = Crew(Trainer, 1, blobs, keep=0, gpu=gpu_share(0.25), idle_seconds=5)

    async def run(self) -> None:
        async with self.log.group("trainers", CALIBRATIONS) as consumer:
            while True:
                for batch in await self.log.fetch(consumer):
                    for each in self.log.decode(batch):
                        if isinstance(each, One) and isinstance(each.event, CalibrationRequested):
                            await self._carry_out(each.event)
                            await self.log.commit(consumer, {batch.place: each.offset + 1})
                    await self.log.commit(consumer, {batch.place: batch.end})

    async def _carry_out(self, run: CalibrationRequested) -> None:
        checkpoint = self.folder / f"{derive_id('run', run.id)}.pt"
        try:
            ending = (
                _failed("some of what it was to learn has been withdrawn")
                if run.is_erased
                else await self._train(run, checkpoint)
            )
        except RayError as error:
            logging.getLogger(__name__).warning("%s failed: %s", run.id, error)
            died = "its worker kept dying, perhaps for lack of memory"
            ending = _failed(
                f"{type(error.cause).__name__}: {error.cause}"[:1000] if isinstance(error, RayTaskError) else died
            )
        envelope = originating("fieldlore", id=derive_id("e", run.id), cause=run.id)
        await self.log.append(CALIBRATIONS, [CalibrationEnded(**envelope, run_id=run.id, **ending)])
        checkpoint.unlink(missing_ok=True)

    @retry(retry=retry_if_exception_type(RayActorError), stop=stop_after_attempt(3), reraise=True)
    async def _train(self, run: CalibrationRequested, checkpoint: Path) -> dict[str, Any]:
        async with self.trainers.member() as trainer:
            has_steps = await trainer.begin.remote(run, checkpoint)
            while has_steps and (progress := await trainer.advance.remote(REPORT_SECONDS)):
                if math.isfinite(progress["loss"]):
                    progressed = CalibrationProgressed(
                        **originating("fieldlore", cause=run.id), run_id=run.id, **progress
                    )
                    await self.log.append(CALIBRATIONS, [progressed])
            return dict(await trainer.conclude.remote())


def _failed(reason: str) -> dict[str, Any]:
    return {"outcome": "failed", "reason": reason, "revision": "", "blob": None, "figures": [], "results": []}
