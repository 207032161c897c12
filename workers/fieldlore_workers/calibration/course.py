"""One run for the model that writes: training, and then the check."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch

from fieldlore_schemas.events.calibrations import Lesson, Weights
from fieldlore_workers.calibration.check import Values, fault_in, figures_of
from fieldlore_workers.calibration.dpo import Tokenised, Training, scored
from fieldlore_workers.calibration.report import Report
from fieldlore_workers.calibration.writer import Writer
from fieldlore_workers.prompting import prompt_of

EPOCHS = 5
LEAST_EPOCHS, MOST_SHOWN = 2, 16_000  # many pairs are shown fewer times each
MOST_CORRECTED, LONGEST_CORRECTED = 200, 300  # pairs, and characters of an answer
PROMPT_TOKENS, ANSWER_TOKENS = 1024, 512


def tokenised(writer: Writer, lesson: Lesson, scale: float = 1, corrected: bool = False) -> Tokenised:
    """`corrected` puts the better answer in the prompt as a correction, which a small model has to learn to heed."""
    correction = prompt_of(corrections=[{"asked": lesson.prompt[:LONGEST_CORRECTED], "against": lesson.chosen}])
    briefing = [{"role": "system", "content": correction}] if corrected else []
    prompt = writer.prompt([*briefing, {"role": "user", "content": lesson.prompt}])[-PROMPT_TOKENS:]
    chosen, rejected = (writer.answer(text)[:ANSWER_TOKENS] for text in (lesson.chosen, lesson.rejected))
    return Tokenised(prompt, chosen, rejected, lesson.weight / scale)


@dataclass
class Course:
    lessons: Sequence[Lesson]
    start: Weights
    incumbent: Weights
    read: Callable[[str], bytes]

    def begin(self, seed: int, checkpoint: Path | None = None) -> Training:
        self.writer = self._writer(self.start)
        self.writer.wear(self._adapter(self.start), trainable=True, seed=seed)
        taught = [each for each in self.lessons if each.part != "held_out"]
        scale = fmean(each.weight for each in taught)
        short = [each for each in taught if each.part == "new" and len(each.chosen) <= LONGEST_CORRECTED]
        pairs = [tokenised(self.writer, each, scale) for each in taught]
        pairs += [tokenised(self.writer, each, scale, corrected=True) for each in short[:MOST_CORRECTED]]
        training = Training(self.writer.model, pairs, max(LEAST_EPOCHS, min(EPOCHS, MOST_SHOWN // len(pairs))), seed)
        if checkpoint:
            with suppress(FileNotFoundError):
                training.resume(torch.load(checkpoint, self.writer.device, weights_only=True))
        return training

    def conclude(self) -> Report:
        adapter, after = self.writer.adapter(), self._measured(self.writer)
        if self.incumbent.merged != self.start.merged:
            self.writer = self._writer(self.incumbent)
        self.writer.wear(self._adapter(self.incumbent))
        before = bare = self._measured(self.writer)
        if self.incumbent.adapter:
            with self.writer.model.disable_adapter():
                bare = self._measured(self.writer)
        return self._report(before, after, adapter, bare)

    def release(self) -> Report:
        """The merged model against the base that it is to replace, on all that was held out and all that was learnt."""
        self.writer = self._writer(self.start)
        before = self._measured(self.writer)
        self.writer.wear(self._adapter(self.start))
        self.writer.model = self.writer.model.merge_and_unload()
        return self._report(before, self._measured(self.writer), None, before)

    @property
    def _checked(self) -> list[Lesson]:
        return [each for each in self.lessons if each.part != "new"]

    def _measured(self, writer: Writer) -> Values:
        pairs = [tokenised(writer, each) for each in self._checked]
        lengths = torch.tensor([[len(each.chosen), len(each.rejected)] for each in pairs])
        return (scored(writer.model, pairs).cpu() / lengths).double().numpy()

    def _report(self, before: Values, after: Values, adapter: bytes | None, bare: Values) -> Report:
        if not torch.from_numpy(after).isfinite().all():
            return Report(
                "training diverged: the model's probabilities are no numbers", [], [], None, self.writer.revision
            )
        figures, results = figures_of(self._checked, before, after, bare)
        return Report(fault_in(figures), figures, results, adapter, self.writer.revision)

    def _writer(self, weights: Weights) -> Writer:
        return Writer(weights.base, [self.read(each) for each in weights.merged])

    def _adapter(self, weights: Weights) -> bytes | None:
        return self.read(weights.adapter) if weights.adapter else None


def save(training: Training, checkpoint: Path) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    with (draft := checkpoint.with_suffix(".draft")).open("wb") as file:
        torch.save(training.state(), file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(checkpoint)
