"""An encoder under torch, which is what a GPU runs."""

from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModel
from transformers.utils import logging

from fieldlore_workers.encoders import Ids, States
from fieldlore_workers.hub import Published


def load(base: Published) -> Any:
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    return AutoModel.from_pretrained(base.folder(), add_pooling_layer=False)


class OnTorch:
    batch_tokens = 32_768

    def __init__(self, base: Published, adapter: Path | None = None, device: str = "cuda") -> None:
        model = PeftModel.from_pretrained(load(base), adapter).merge_and_unload() if adapter else load(base)
        self._model, self._device = model.to(device).eval(), device

    @torch.inference_mode()
    def run(self, ids: Ids, mask: Ids) -> States:
        given = (torch.from_numpy(each).to(self._device) for each in (ids, mask))
        states: States = self._model(*given).last_hidden_state.cpu().numpy()
        return states
