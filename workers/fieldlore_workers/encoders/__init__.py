"""Runs BERT-like encoders: in 8 bits on the CPU, or with torch on a GPU."""

import shutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

States = NDArray[np.float32]  # a vector for each token
Ids = NDArray[np.int64]


class Encoder(Protocol):
    batch_tokens: int

    def run(self, ids: Ids, mask: Ids) -> States: ...


def has_gpu() -> bool:
    """Importing torch costs seconds and memory, so it is asked only where there is a driver."""
    if not (shutil.which("nvidia-smi") and find_spec("torch") and find_spec("peft")):
        return False
    import torch

    return torch.cuda.is_available()


def encode(encoder: Encoder, rows: Sequence[list[int]]) -> Iterator[tuple[int, States]]:
    """Each row's position and states, shortest rows first."""
    for batch in batches([len(row) for row in rows], encoder.batch_tokens):
        states = encoder.run(*padded([rows[index] for index in batch]))
        yield from ((index, each[: len(rows[index])]) for index, each in zip(batch, states, strict=True))


def padded(rows: Sequence[list[int]]) -> tuple[Ids, Ids]:
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(rows)
    return ids, mask.astype(np.int64)


def batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indexes of rows of like length, since padding costs as much as words do."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
