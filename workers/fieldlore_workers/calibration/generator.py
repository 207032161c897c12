"""The Ray actor that writes. It imports torch only once it runs."""

import os
from typing import Any

from fieldlore_infra.blobs import Blobs
from fieldlore_schemas.events.calibrations import Weights


class Generator:
    """Each request names its weights, so the adapter that the log names is the one that wrote."""

    def __init__(self, blobs: Blobs) -> None:
        os.environ["OMP_NUM_THREADS"] = str(os.process_cpu_count() or 1)
        self.blobs = blobs
        self.weights: Weights | None = None

    def complete(
        self, weights: Weights, messages: list[dict[str, str]], most: int, temperature: float
    ) -> dict[str, Any]:
        self._become(weights)
        prompt = self.writer.prompt(messages)
        if (room := getattr(self.writer.model.config, "max_position_embeddings", 2048) - len(prompt)) < 1:
            raise OverflowError(f"the messages are {1 - room} tokens longer than the model's context")
        (answer,) = self.writer.write([prompt], min(most, room), temperature)
        ending = "stop" if answer[-1] == self.writer.tokenizer.eos_token_id else "length"
        usage = {
            "prompt_tokens": len(prompt),
            "completion_tokens": len(answer),
            "total_tokens": len(prompt) + len(answer),
        }
        return {"text": self.writer.text(answer), "finish_reason": ending, "usage": usage}

    def _become(self, weights: Weights) -> None:
        from fieldlore_workers.calibration.writer import Writer

        before, self.weights = self.weights, None  # a failure leaves it between the two
        if not before or (before.base, before.merged) != (weights.base, weights.merged):
            self.writer = Writer(weights.base, [self.blobs.read(each) for each in weights.merged])
        if before != weights:
            self.writer.wear(self.blobs.read(weights.adapter) if weights.adapter else None)
        self.weights = weights
