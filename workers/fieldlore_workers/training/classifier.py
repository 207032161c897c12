"""Trains the adapter and heads that tell a turn's field."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from fieldlore_workers.classify.model import BASE, FIELDS, turn_ids
from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import batches
from fieldlore_workers.training.adapters import Progress, Student

Labelled = tuple[str, str]  # a text and its field
Shown = tuple[list[int], int]

RANK, BATCH_TOKENS, LEARNING_RATE = 8, 512, 5e-4
DROPPED = 0.1  # of the words, so that no single one decides
SMOOTHING, DECAY = 0.02, 4e-5
_PREFIX = 3  # tokens before the turn's own


class Classifier(Student):
    def __init__(self) -> None:
        super().__init__(BASE, RANK)
        self.to(self.device)

    def pooled(self, rows: Sequence[list[int]]) -> Tensor:
        return torch.stack([row.mean(0) for row in self.states(rows)])

    def forward(self, shown: Sequence[Shown]) -> Tensor:
        ids, truths = zip(*shown, strict=True)
        scores = self.heads.get_submodule("tuned")(self.pooled(ids)).cpu()
        return functional.cross_entropy(scores, torch.tensor(truths), reduction="sum", label_smoothing=SMOOTHING) / 32


def train(examples: Sequence[Labelled], epochs: int, seed: int, progress: Progress) -> Classifier:
    """The heads are fitted first and then held still: the adapter learns more in a few epochs from a good start."""
    dice, mixed = random.Random(seed), random.Random(seed).sample(examples, len(examples))
    torch.manual_seed(seed)
    shown = [(turn_ids(text), FIELDS.index(field)) for text, field in mixed]
    student, found = Classifier(), _batched(shown, dice)
    with torch.no_grad():
        pooled = torch.cat([student.pooled([ids for ids, _ in batch]) for batch in found]).cpu()
    embedded = torch.from_numpy(Embedder().embed([text for text, _ in mixed]))
    tuned = _head(pooled, [truth for batch in found for _, truth in batch])
    student.heads = nn.ModuleDict({"tuned": tuned, "frozen": _head(embedded, [truth for _, truth in shown])})
    thinned = ([(_thinned(ids, dice), truth) for ids, truth in shown] for _ in range(epochs))
    student.fit([batch for epoch in thinned for batch in _batched(epoch, dice)], LEARNING_RATE, progress)
    return student


def _batched(shown: Sequence[Shown], dice: random.Random) -> list[list[Shown]]:
    found = list(batches([len(ids) for ids, _ in shown], BATCH_TOKENS))
    return [[shown[index] for index in batch] for batch in dice.sample(found, len(found))]


def _thinned(ids: list[int], dice: random.Random) -> list[int]:
    return [*ids[:_PREFIX], *(each for each in ids[_PREFIX:-1] if dice.random() > DROPPED), ids[-1]]


def _head(vectors: Tensor, truths: list[int]) -> nn.Linear:
    """Logistic regression on centred and scaled vectors, since E5's all point nearly one way."""
    centre = vectors.mean(0)
    spread = (vectors - centre).norm(dim=1).mean()
    head, scaled, wanted = nn.Linear(len(centre), len(FIELDS)), (vectors - centre) / spread, torch.tensor(truths)
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        found = functional.cross_entropy(head(scaled), wanted) + DECAY * head.weight.square().sum()
        torch.autograd.backward(found)
        return found

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    head.requires_grad_(False)
    head.weight.div_(spread)
    head.bias.sub_(head.weight @ centre)
    return head
