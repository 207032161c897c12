"""Trains the extractor's LoRA adapter and heads."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import get_linear_schedule_with_warmup

from fieldlore_workers.encoders import batches, padded
from fieldlore_workers.encoders.graph import ADAPTER
from fieldlore_workers.encoders.on_torch import load
from fieldlore_workers.extract.heads import CLAUSES, FLAGS, HEADS, KINDS, OF_SENTENCE, OF_TOKEN, TRAITS
from fieldlore_workers.extract.tokens import BASE, Tokens, tokens_of

RANK = 16
BATCH_TOKENS = 1024
LONGEST = 160  # tokens; the few longer sentences would cost more than they teach
LEARNING_RATE = 1.2e-3
# Loose text stands under its file's name. Shown only their own headings, the model would learn each corpus's.
FILE_NAMES = ("", "Notes", "note", "Text", "Untitled", "Runbook", "Log", "Report", "Handover", "Tips", "Ana", "Doc 2")
RENAMED = 0.3
UNKNOWN = -100
# What decides an asset counts for more than what only describes a case.
FLAG_WEIGHTS = torch.tensor(
    [1.5 if flag in ("conditional", "keep") else 0.5 if flag in TRAITS else 0.15 for flag in FLAGS]
)


@dataclass(frozen=True)
class Example:
    """Whatever is None, or missing from `flags`, was not labelled."""

    words: str
    context: str = ""
    kind: str | None = None
    flags: dict[str, bool] = field(default_factory=dict)
    clauses: list[tuple[str, int, int]] | None = None
    terms: list[tuple[int, int]] | None = None


Shown = tuple[Example, Tokens]


class Student(nn.Module):
    def __init__(self, device: torch.device) -> None:
        super().__init__()
        base = load(BASE).to(device, torch.bfloat16 if _is_quick_in_bfloat16(device) else torch.float32)
        base.set_attn_implementation("eager")  # for short sentences, a third quicker than the fused kernel
        for dropout in (each for each in base.modules() if isinstance(each, nn.Dropout)):
            dropout.p = 0  # on a CPU it costs a third of the time
        self.encoder = get_peft_model(base, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"))
        width = base.config.hidden_size
        self.heads = nn.ModuleDict(
            {name: nn.Linear(2 * width, len(rows)) for name, rows in OF_SENTENCE.items()}
            | {name: nn.Linear(width, len(rows)) for name, rows in OF_TOKEN.items()}
        )

    def forward(self, shown: Sequence[Shown]) -> Tensor:
        """The loss."""
        device = self.encoder.device
        ids, mask = (torch.from_numpy(each).to(device) for each in padded([tokens.ids for _, tokens in shown]))
        with torch.autocast(device.type, torch.bfloat16, enabled=_is_quick_in_bfloat16(device)):
            states = self.encoder(ids, mask).last_hidden_state.float()
        own = [row[tokens.first : len(tokens.ids)] for row, (_, tokens) in zip(states, shown, strict=True)]
        pooled = torch.stack([torch.cat([row.mean(0), row.amax(0)]) for row in own])
        words = torch.cat([row[:-1] for row in own])
        kinds = [KINDS.index(example.kind) if example.kind else UNKNOWN for example, _ in shown]
        flags = torch.tensor([[example.flags.get(flag, -1.0) for flag in FLAGS] for example, _ in shown]).float()
        flagged = functional.binary_cross_entropy_with_logits(
            self.heads["flags"](pooled).cpu(), flags.clamp(min=0), FLAG_WEIGHTS * (flags >= 0), reduction="sum"
        )
        by_token = 4 * _missed(self.heads["clause"](words), [tag for each in shown for tag in _clause_tags(*each)])
        by_token += _missed(self.heads["term"](words), [tag for each in shown for tag in _term_tags(*each)])
        return (_missed(self.heads["kind"](pooled), kinds) + flagged) / 24 + by_token / BATCH_TOKENS

    def save(self, folder: Path) -> None:
        self.encoder.peft_config["default"].base_model_name_or_path = BASE.repository
        self.encoder.save_pretrained(str(folder), save_embedding_layers=False)
        (folder / "README.md").unlink()
        save_file({name: each.half() for name, each in load_file(folder / ADAPTER).items()}, folder / ADAPTER)
        save_file(self.heads.state_dict(), folder / HEADS)
        for name in (ADAPTER, HEADS):
            (folder / name).chmod(0o644)  # they are written for their owner alone


def train(examples: Sequence[Example], epochs: int, seed: int, progress: Callable[[int, int, float], None]) -> Student:
    dice = random.Random(seed)
    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    student = Student(device).to(device).train()
    steps = [batch for _ in range(epochs) for batch in _epoch(examples, dice)]
    learnt = [each for each in student.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(learnt, LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 20, len(steps))  # type: ignore[no-untyped-call]
    for number, shown in enumerate(steps, 1):
        (loss := student(shown)).backward()
        nn.utils.clip_grad_norm_(learnt, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        progress(number, len(steps), loss.item())
    return student


def _epoch(examples: Sequence[Example], dice: random.Random) -> list[list[Shown]]:
    shown = [
        (example, tokens_of(example.words, _context(example, dice))) for example in dice.sample(examples, len(examples))
    ]
    shown = [each for each in shown if len(each[1].ids) <= LONGEST]
    # Rounded lengths repeat, so the matrix library can reuse its kernels.
    found = list(batches([-(-len(tokens.ids) // 4) * 4 for _, tokens in shown], BATCH_TOKENS))
    return [[shown[index] for index in batch] for batch in dice.sample(found, len(found))]


def _context(example: Example, dice: random.Random) -> str:
    return example.context if example.context and dice.random() > RENAMED else dice.choice(FILE_NAMES)


def _is_quick_in_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _missed(logits: Tensor, truths: list[int]) -> Tensor:
    return functional.cross_entropy(logits.cpu(), torch.tensor(truths), ignore_index=UNKNOWN, reduction="sum")


def _clause_tags(example: Example, tokens: Tokens) -> list[int]:
    if example.clauses is None:
        return [UNKNOWN] * len(tokens.spans)
    return [
        next((CLAUSES.index(role) for role, start, end in example.clauses if start < last <= end), 0)
        for _, last in tokens.spans
    ]


def _term_tags(example: Example, tokens: Tokens) -> list[int]:
    if example.terms is None:
        return [UNKNOWN] * len(tokens.spans)
    return [
        next((1 if first <= start else 2 for start, end in example.terms if start < last <= end), 0)
        for first, last in tokens.spans
    ]
