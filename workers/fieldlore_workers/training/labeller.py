"""Trains the extractor's LoRA adapter and heads."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from fieldlore_workers.encoders import batches
from fieldlore_workers.extract.heads import CLAUSES, FLAGS, KINDS, OF_SENTENCE, OF_TOKEN, TRAITS
from fieldlore_workers.extract.tokens import BASE, Tokens, tokens_of
from fieldlore_workers.training.adapters import Progress, Student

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


class Labelling(Student):
    heads: nn.ModuleDict

    def __init__(self) -> None:
        super().__init__(BASE, RANK)
        self.heads = nn.ModuleDict(
            {name: nn.Linear(2 * self.width, len(rows)) for name, rows in OF_SENTENCE.items()}
            | {name: nn.Linear(self.width, len(rows)) for name, rows in OF_TOKEN.items()}
        )

    def forward(self, shown: Sequence[Shown]) -> Tensor:
        states = self.states([tokens.ids for _, tokens in shown])
        own = [row[tokens.first :] for row, (_, tokens) in zip(states, shown, strict=True)]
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


def train(examples: Sequence[Example], epochs: int, seed: int, progress: Progress) -> Student:
    dice = random.Random(seed)
    torch.manual_seed(seed)
    student = Labelling()
    student.fit([batch for _ in range(epochs) for batch in _epoch(examples, dice)], LEARNING_RATE, progress)
    return student


def _epoch(examples: Sequence[Example], dice: random.Random) -> list[list[Shown]]:
    shown = [
        (example, tokens_of(example.words, _context(example, dice))) for example in dice.sample(examples, len(examples))
    ]
    shown = [each for each in shown if len(each[1].ids) <= LONGEST]
    found = list(batches([-(-len(tokens.ids) // 4) * 4 for _, tokens in shown], BATCH_TOKENS))
    return [[shown[index] for index in batch] for batch in dice.sample(found, len(found))]


def _context(example: Example, dice: random.Random) -> str:
    return example.context if example.context and dice.random() > RENAMED else dice.choice(FILE_NAMES)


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
