"""The forecast's Brier score on real models' outcomes (MMLU-Pro, Wang et al.), and its drift alarms in simulation."""

import time

import numpy as np

from tests.benchmarks import forecasters
from tests.benchmarks.figure import Figure, progress
from tests.benchmarks.forecasters import brier, by_field, ema, follow, ours, running_mean, simulated, smoothed_mean
from tests.conftest import SHARED

STEADY_RATES = (0, 0.001, 0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99, 0.999, 1)
MILLION = 1_000_000


def figures():
    yield from _false_alarms()
    yield from _fall(0.9, 0.6)
    yield from _fall(0.99, 0.85)
    yield _cost()
    if SHARED.is_dir():
        yield from _on_real_models(*forecasters.model_outcomes(SHARED))
    else:
        progress(f"The Brier scores are left out: the public data sets are not in {SHARED}")


def _on_real_models(fields, passes):
    shuffled = np.random.default_rng(0).permutation(len(fields))
    # The constants were chosen on simulations, at pass rates taken from the even rows.
    for rows, kept in {"file order": slice(None), "shuffled": shuffled, "held-out half": slice(1, None, 2)}.items():
        for per, tables in {"model": [passes[kept]], "model and field": by_field(fields[kept], passes[kept])}.items():
            yield from _against(f"per {per}, {rows}", forecasters.steady(tables), running_mean)
            yield from _against(f"per {per}, {rows}, swapped midway", forecasters.swapped(tables), running_mean, ema)


def _against(setting, sequences, *to_beat):
    value = brier(ours, sequences)
    for name, rival in {"running mean": running_mean, "EMA": ema, "smoothed mean": smoothed_mean}.items():
        peer = brier(rival, sequences)
        verdict = ("below the peer", value < peer) if rival in to_beat else ()
        yield Figure(f"Brier score {setting}, against the {name}", round(value, 6), round(peer, 6), *verdict)


def _false_alarms():
    worst = max(np.count_nonzero(follow(simulated(1, (rate, MILLION)))[1]) for rate in STEADY_RATES)
    yield Figure("false drifts in a million steady scores, at the worst pass rate", worst, None, "< 100", worst < 100)


def _fall(before, after):
    drifts = np.array([follow(simulated(seed, (before, 1000), (after, 1000)))[1][1000:] for seed in range(1000)])
    delays = np.where((drifts < 0).any(axis=1), (drifts < 0).argmax(axis=1) + 1, np.inf)
    fall = f"a fall from {before} to {after}"
    yield Figure(f"median scores until {fall} is noticed", float(np.median(delays)))
    yield Figure(f"share of runs in which {fall} gives one alarm", np.mean(np.count_nonzero(drifts, axis=1) == 1))


def _cost():
    scores, began = simulated(1, (0.8, 5 * MILLION)), time.process_time()
    follow(scores)
    nanoseconds = (time.process_time() - began) * 1e9 / len(scores)
    return Figure("forecast, nanoseconds a score", round(nanoseconds, 1), None, "< 100", nanoseconds < 100)
