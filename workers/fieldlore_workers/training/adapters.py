"""An encoder with a LoRA adapter and heads, and the loop that trains one."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import get_linear_schedule_with_warmup

from fieldlore_workers.encoders import padded
from fieldlore_workers.encoders.graph import ADAPTER, HEADS
from fieldlore_workers.encoders.on_torch import load
from fieldlore_workers.hub import Published

Progress = Callable[[int, int, float], None]


class Student(nn.Module):
    """Called with a batch, it returns the loss."""

    heads: nn.Module

    def __init__(self, base: Published, rank: int) -> None:
        super().__init__()
        self.base, self.device = base, torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.is_narrow = self.device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        model = load(base).to(torch.bfloat16 if self.is_narrow else torch.float32)
        model.set_attn_implementation("eager")  # for short sentences, a third quicker than the fused kernel
        for dropout in (each for each in model.modules() if isinstance(each, nn.Dropout)):
            dropout.p = 0  # slow on a CPU
        self.width: int = model.config.hidden_size
        self.encoder = get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear"))

    def states(self, rows: Sequence[list[int]]) -> list[Tensor]:
        ids, mask = (torch.from_numpy(each).to(self.device) for each in padded(rows))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.is_narrow):
            states = self.encoder(ids, mask).last_hidden_state.float()
        return [each[: len(row)] for each, row in zip(states, rows, strict=True)]

    def fit(self, steps: Sequence[Any], learning_rate: float, progress: Progress) -> None:
        learnt = [each for each in self.to(self.device).train().parameters() if each.requires_grad]
        optimiser = torch.optim.AdamW(learnt, learning_rate, weight_decay=0.05, fused=True)
        schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 20, len(steps))  # type: ignore[no-untyped-call]
        for number, batch in enumerate(steps, 1):
            (loss := self(batch)).backward()
            nn.utils.clip_grad_norm_(learnt, 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress(number, len(steps), loss.item())

    def save(self, folder: Path) -> None:
        self.encoder.peft_config["default"].base_model_name_or_path = self.base.repository
        self.encoder.save_pretrained(str(folder), save_embedding_layers=False)
        (folder / "README.md").unlink()
        save_file({name: each.half() for name, each in load_file(folder / ADAPTER).items()}, folder / ADAPTER)
        save_file(self.heads.state_dict(), folder / HEADS)
        for name in (ADAPTER, HEADS):
            (folder / name).chmod(0o644)  # they are written for their owner alone
