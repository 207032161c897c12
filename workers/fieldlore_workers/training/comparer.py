"""Trains the adapter and head that tell how two statements relate."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from fieldlore_schemas.comparison import Relation
from fieldlore_workers.compare.contrasts import COUNT, contrasts, said
from fieldlore_workers.compare.model import BASE, LOUDNESS, RELATIONS, classifier, pair_ids
from fieldlore_workers.embed import Embedder
from fieldlore_workers.encoders import batches
from fieldlore_workers.training.adapters import Progress, Student

Pair = tuple[str, str, Relation]
Shown = tuple[list[int], Tensor, int]

RANK, BATCH_TOKENS, LEARNING_RATE = 8, 1024, 5e-4
# Each relation starts as the published head's row for contradiction, entailment or neither, less a handicap.
STARTS_AS = {
    "agreement": (1, 1),
    "different_conditions": (0, 2),
    "conflict": (0, 1),
    "unresolved": (0, 2),
    "unrelated": (2, 0),
}


class Comparer(Student):
    def __init__(self) -> None:
        super().__init__(BASE, RANK)
        self.pooler = [torch.from_numpy(each).to(self.device) for each in classifier("dense")]
        weight, bias = map(torch.from_numpy, classifier("out_proj"))
        rows, handicaps = torch.tensor([STARTS_AS[each] for each in RELATIONS]).T
        self.heads = nn.Linear(self.width + COUNT, len(RELATIONS))
        self.heads.load_state_dict(
            {"weight": functional.pad(weight[rows] / 2, (0, COUNT)), "bias": bias[rows] - handicaps}
        )

    def forward(self, shown: Sequence[Shown]) -> Tensor:
        ids, differences, truths = zip(*shown, strict=True)
        pooled = functional.linear(torch.stack([row[0] for row in self.states(ids)]), *self.pooler).tanh()
        scores = self.heads(torch.cat([pooled, LOUDNESS * torch.stack(differences).to(self.device)], 1))
        return functional.cross_entropy(scores.cpu(), torch.tensor(truths), reduction="sum") / 16


def train(pairs: Sequence[Pair], epochs: int, seed: int, progress: Progress) -> Student:
    dice, embedder, steps = random.Random(seed), Embedder(), list[list[Shown]]()
    torch.manual_seed(seed)
    mixed = [
        (dice.sample([one, other], 2), _differences(embedder, one, other), RELATIONS.index(relation))
        for one, other, relation in dice.sample(pairs, len(pairs))
    ]
    for epoch in range(epochs):
        shown = [
            (pair_ids(both[epoch % 2], both[1 - epoch % 2]), differences, truth) for both, differences, truth in mixed
        ]
        found = list(batches([len(each[0]) for each in shown], BATCH_TOKENS))
        steps += ([shown[index] for index in batch] for batch in dice.sample(found, len(found)))
    student = Comparer()
    student.fit(steps, LEARNING_RATE, progress)
    return student


def _differences(embedder: Embedder, one: str, other: str) -> Tensor:
    ours, theirs = embedder.embed([one, other])
    return torch.from_numpy(contrasts(said(one), said(other), float(ours @ theirs)))
