"""An evaluation's figures. Means weight practitioners equally, and pass rates weight questions equally."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

import numpy as np

from fieldlore_schemas.events.evaluations import Arm
from fieldlore_streams.views.history import Row
from fieldlore_workers.calibration.check import Values, interval

ARMS: tuple[Arm, ...] = get_args(Arm)
PASS = 0.6


def summary(evaluated: Sequence[Row]) -> Row:
    scored = [each for each in evaluated if each["results"]]
    scores, seconds = (
        np.array([[arm[name] for arm in each["results"]] for each in scored]) for name in ("score", "seconds")
    )
    sizes = Counter(each["practitioner"] for each in scored)
    weights = np.array([1 / sizes[each["practitioner"]] for each in scored])
    return {
        "answered": len(scored),
        "arms": [
            {"arm": arm, "pass_rate": float((scores[:, n] >= PASS).mean()), "seconds": float(seconds[:, n].mean())}
            | _mean(scores[:, n], weights)
            for n, arm in enumerate(ARMS if scored else ())
        ],
        "c_over_b": _mean(scores[:, 2] - scores[:, 1], weights) if scored else None,
        "by_practitioner": _by("practitioner", scored, scores),
        "by_difficulty": _by("difficulty", scored, scores),
        "libraries": dict(Counter(kind for each in scored for kind in each["libraries"]).most_common()),
    }


def _mean(values: Values, weights: Values) -> Row:
    low, high = interval(len(values), lambda drawn: np.average(values[drawn], axis=1, weights=weights[drawn]))
    return {"mean": float(np.average(values, weights=weights)), "low": low, "high": high}


def _by(name: str, scored: Sequence[Row], scores: Values) -> list[Row]:
    groups = defaultdict(list)
    for number, each in enumerate(scored):
        groups[each[name] or "unstated"].append(number)
    return [
        {"group": group, "questions": len(own)} | dict(zip(ARMS, scores[own].mean(axis=0).tolist(), strict=True))
        for group, own in sorted(groups.items())
    ]
