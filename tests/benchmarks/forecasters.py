"""Our forecast and its rivals. Each gives, for every score, what it predicted just before that score."""

import json
from itertools import permutations

import numba
import numpy as np
from scipy.signal import lfilter

from fieldlore_streams.confidence.forecast import FORECAST, observe

ALPHA = 0.2


@numba.njit
def _follow(standing, scores):
    forecasts, drifts, now = np.empty(len(scores)), np.zeros(len(scores), np.int8), standing[0]
    for step, score in enumerate(scores):
        forecasts[step] = now.forecast
        drifts[step] = observe(now, score)
    return forecasts, drifts


def follow(scores):
    """A new agent's forecast before each score, and the drift that each showed."""
    standing = np.zeros(1, FORECAST)
    standing["forecast"] = 0.5
    return _follow(standing, np.ascontiguousarray(scores, float))


def ours(scores):
    return follow(scores)[0]


def running_mean(scores):
    return np.r_[0.5, np.cumsum(scores)[:-1] / np.arange(1, len(scores))]


def smoothed_mean(scores):
    return (np.r_[0, np.cumsum(scores)[:-1]] + 1) / (np.arange(len(scores)) + 2)


def ema(scores):
    return np.r_[0.5, lfilter([ALPHA], [1, ALPHA - 1], scores, zi=[(1 - ALPHA) * 0.5])[0][:-1]]


def brier(forecaster, sequences):
    return float(np.concatenate([(forecaster(scores) - scores) ** 2 for scores in sequences]).mean())


def model_outcomes(shared):
    """Each question's field, and a table of passes with a row for each question and a column for each model."""
    with (shared / "data/labelled/model-outcomes/dev.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    passes = [[row["passed"][model] for model in rows[0]["passed"]] for row in rows]
    return np.array([row["field"] for row in rows]), np.array(passes, float)


def by_field(fields, passes):
    return [passes[fields == field] for field in np.unique(fields)]


def steady(tables):
    return [scores for table in tables for scores in table.T]


def swapped(tables):
    """For each ordered pair of models, the first answers half of the questions and the second the rest."""
    halves = [np.array_split(table, 2) for table in tables]
    pairs = list(permutations(range(tables[0].shape[1]), 2))
    return [np.r_[early[:, first], late[:, second]] for early, late in halves for first, second in pairs]


def simulated(seed, *stretches):
    """Passes and fails for each (pass rate, count) in turn."""
    random = np.random.default_rng(seed)
    return np.concatenate([random.random(count) < rate for rate, count in stretches]).astype(float)
