"""Direct preference optimisation (Rafailov et al., 2023) of a LoRA adapter."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fieldlore_workers.encoders import batches

BETA = 0.1
# The preference alone is also met by making both answers less likely. So the chosen one is imitated as well, as in
# Pang et al., 2024.
IMITATION = 1.0
LEARNING_RATE = 5e-4
PAIRS_TO_A_STEP = 4
TOKENS_TO_A_GPU_PASS = 8192
TOKENS_TO_A_CPU_PASS = 512  # a larger pass only spills out of the cache, and takes gigabytes
PADDING, PROMPT, CHOSEN, REJECTED = range(4)


@dataclass(frozen=True)
class Tokenised:
    prompt: list[int]
    chosen: list[int]
    rejected: list[int]
    weight: float = 1

    def __len__(self) -> int:
        return len(self.prompt) + len(self.chosen) + len(self.rejected) - 2


class _OfTargets(torch.autograd.Function):
    """Log-softmax at one token a row. It works in place, where `cross_entropy` would copy the logits thrice."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor) -> Tensor:
        own = logits.sub_(logits.amax(1, keepdim=True)).gather(1, targets)
        context.kept = logits.detach(), targets, (total := logits.exp_().sum(1, keepdim=True))
        return (own - total.log()).squeeze(1)

    @staticmethod
    def backward(context: Any, pull: Tensor) -> tuple[Tensor, None]:
        (odds, targets, total), context.kept = context.kept, None
        return odds.mul_(-pull[:, None] / total).scatter_add_(1, targets, pull[:, None]), None


def log_probabilities(model: Any, pairs: Sequence[Tokenised]) -> Tensor:
    """Of each pair's chosen and rejected answer.

    A row holds the prompt once and then both answers, each of which sees only the prompt and itself. An answer's last
    token predicts nothing, and is left out.
    """
    width, device = max(map(len, pairs)), model.device
    ids, places, parts = (torch.zeros(len(pairs), width, dtype=torch.long) for _ in range(3))
    sources, targets, answers = list[int](), list[int](), list[int]()
    for row, pair in enumerate(pairs):
        start = at = len(pair.prompt)
        ids[row, :at], places[row, :at], parts[row, :at] = torch.tensor(pair.prompt), torch.arange(at), PROMPT
        for part, answer in ((CHOSEN, pair.chosen), (REJECTED, pair.rejected)):
            own = slice(at, at := at + len(answer) - 1)
            ids[row, own], parts[row, own] = torch.tensor(answer[:-1], dtype=torch.long), part
            places[row, own] = start + torch.arange(len(answer) - 1)
            sources += [row * width + each for each in (start - 1, *range(own.start, own.stop))]
            targets += answer
            answers += [2 * row + part - CHOSEN] * len(answer)
    parts, wanted = parts.to(device), torch.tensor(sources, device=device)
    earlier = torch.ones(width, width, dtype=torch.bool, device=device).tril()
    seen = earlier & ((parts[:, None, :] == PROMPT) | (parts[:, None, :] == parts[:, :, None]))
    mask = torch.zeros(seen.shape, dtype=model.dtype, device=device).masked_fill(~seen, torch.finfo(model.dtype).min)
    # Only the answers' states go through the vocabulary, which is the widest layer by far.
    with model.get_output_embeddings().register_forward_pre_hook(lambda _, given: given[0].flatten(0, 1)[wanted][None]):
        logits = model(
            ids.to(device), attention_mask=mask[:, None], position_ids=places.to(device), use_cache=False
        ).logits
    each: Tensor = _OfTargets.apply(logits.squeeze(0).float(), torch.tensor(targets, device=device)[:, None])
    return each.new_zeros(2 * len(pairs)).index_add(0, torch.tensor(answers, device=device), each).view(-1, 2)


def loss_of(model: Any, pairs: Sequence[Tokenised], reference: Tensor, imitation: float = IMITATION) -> Tensor:
    own = log_probabilities(model, pairs)
    gain, lengths = own - reference, own.new_tensor([len(pair.chosen) for pair in pairs])
    each = -functional.logsigmoid(BETA * (gain[:, 0] - gain[:, 1])) - imitation * own[:, 0] / lengths
    return (own.new_tensor([pair.weight for pair in pairs]) * each).mean()


@torch.no_grad()
def scored(model: Any, pairs: Sequence[Tokenised]) -> Tensor:
    """`log_probabilities`, of any number of pairs."""
    found = torch.zeros(len(pairs), 2, device=model.device)
    for batch in _passes(model, pairs, range(len(pairs))):
        found[batch] = log_probabilities(model, [pairs[index] for index in batch])
    return found


class Training:
    """The order of its steps follows from the seed, so it goes on from a checkpoint as if it had never stopped."""

    def __init__(self, model: Any, pairs: Sequence[Tokenised], epochs: int, seed: int, at_once: int = PAIRS_TO_A_STEP):
        dice = random.Random(seed)
        self.model, self.pairs, self.step = model, pairs, 0
        self.batches = [batch for _ in range(epochs) for batch in _by_length(pairs, dice, at_once)]
        self.learnt = {name: each for name, each in model.named_parameters() if each.requires_grad}
        # Gradients are not clipped, since that would give a heavy pair the pull of a light one.
        self.optimiser = torch.optim.AdamW(self.learnt.values(), LEARNING_RATE, weight_decay=0, fused=True)
        self.reference: Tensor | None = None

    def steps(self) -> Iterator[Tensor]:
        """The loss of each step that is left."""
        if self.reference is None:
            with self.model.disable_adapter():
                self.reference = scored(self.model, self.pairs)
        for batch in self.batches[self.step :]:
            rise, fall = (self.step + 1) / (len(self.batches) // 10 + 1), 1 - self.step / len(self.batches)
            self.optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(rise, fall)
            loss = self.reference.new_zeros(())
            for some in _passes(self.model, self.pairs, batch):
                own = loss_of(self.model, [self.pairs[index] for index in some], self.reference[some])
                torch.autograd.backward(share := own * len(some) / len(batch))
                loss += share.detach()
            self.optimiser.step()
            self.optimiser.zero_grad()
            self.step += 1
            yield loss

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "reference": self.reference,
            "learnt": self.learnt,
            "optimiser": self.optimiser.state_dict(),
        }

    def resume(self, state: dict[str, Any]) -> None:
        self.step, self.reference = state["step"], state["reference"]
        self.model.load_state_dict(state["learnt"], strict=False)
        self.optimiser.load_state_dict(state["optimiser"])


def _by_length(pairs: Sequence[Tokenised], dice: random.Random, at_once: int) -> list[list[int]]:
    """Pairs of about one length, in a different company each time."""
    order = sorted(range(len(pairs)), key=lambda index: len(pairs[index]) * dice.uniform(0.95, 1.05))
    steps = [list(each) for each in batched(order, at_once, strict=False)]
    return dice.sample(steps, len(steps))


def _passes(model: Any, pairs: Sequence[Tokenised], indexes: Sequence[int]) -> Iterator[list[int]]:
    most = TOKENS_TO_A_CPU_PASS if model.device.type == "cpu" else TOKENS_TO_A_GPU_PASS
    return ([indexes[at] for at in some] for some in batches([len(pairs[index]) for index in indexes], most))
