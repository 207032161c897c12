"""What a benchmark reports."""

import sys
import time
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Figure:
    """`peer` is the same measure for what we compare with. A figure with no `target` is only reported."""

    name: str
    value: float
    peer: float | None = None
    target: str | None = None
    met: bool | None = None


def f1(truth, said):
    truth, said = np.asarray(truth), np.asarray(said)
    return round(float(2 * (truth & said).sum() / (truth.sum() + said.sum())), 3)


def seconds_of(work, *given, **named):
    began = time.perf_counter()
    work(*given, **named)
    return time.perf_counter() - began


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
