"""Whether what was learnt may be deployed."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fieldlore_schemas.events.calibrations import Figure, Lesson, TaskResult

Values = NDArray[np.floating]

OVERALL, EARLIER = "held out", "earlier fixes"
RESAMPLES = 2000
LEAST_TO_JUDGE = 5  # tasks; with fewer, a field counts only in the overall figure
TOLERATED = {"utility": 0.05, "likelihood": 0.25}  # a fall that the interval must rule out
NEGLIGIBLE = {"utility": 0.01, "likelihood": 0.1}


def interval(count: int, statistic: Callable[[NDArray[np.int64]], Values]) -> tuple[float, float]:
    """The bootstrap's 90%. `statistic` is given rows of resampled indexes."""
    drawn = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.quantile(statistic(drawn), [0.05, 0.95])
    return float(low), float(high)


def change(group: str, measure: str, before: Values, after: Values) -> Figure:
    low, high = interval(len(before), lambda drawn: (after - before)[drawn].mean(axis=1))
    means = {"before": float(before.mean()), "after": float(after.mean())}
    return Figure(group=group, measure=measure, count=len(before), **means, low=low, high=high)


def figures_of(
    lessons: Sequence[Lesson], before: Values, after: Values, bare: Values
) -> tuple[list[Figure], list[TaskResult]]:
    """Takes the log-probability a token of each chosen and rejected answer, so that length decides nothing.

    A task's utility is the chance that the model puts its better answer first: 1 is the better answer's utility, and
    0 the worse one's. Likelihood falls where a model has grown worse at both. A first adapter raises it by
    learning the form of an answer, and later ones give a little of that back for each fact. So it is held against the
    `bare` model with no adapter, where that is the lower.
    """
    tasks = defaultdict(list)
    for number, lesson in enumerate(lessons):
        tasks[lesson.part == "held_out", lesson.field, lesson.task].append(number)

    def by_task(values: Values) -> Values:
        return np.array([values[numbers].mean() for numbers in tasks.values()])

    old, new = (by_task(1 / (1 + np.exp(np.clip(side[:, 1] - side[:, 0], -50, 50)))) for side in (before, after))
    held_out, fields = np.array([key[0] for key in tasks]), np.array([key[1] for key in tasks])
    groups = {OVERALL: held_out, EARLIER: ~held_out} | {
        name: held_out & (fields == name) for name in sorted(set(fields))
    }
    figures = [change(str(group), "utility", old[own], new[own]) for group, own in groups.items() if own.any()]
    *earlier, now = (by_task(side[:, 0])[held_out] for side in (before, bare, after))
    figures.append(change(OVERALL, "likelihood", min(earlier, key=np.mean), now))
    results = [
        TaskResult(task=key[2], field=key[1], utility=value)
        for key, value in zip(tasks, new.tolist(), strict=True)
        if key[0]
    ]
    return figures, results


def fault_in(figures: Sequence[Figure]) -> str | None:
    """Nothing may be shown to fall, and overall it must be shown not to fall by much."""
    for each in figures:
        moved = f"from {each.before:.3f} to {each.after:.3f}, by {each.low:+.3f} to {each.high:+.3f} at 90%"
        if each.count >= LEAST_TO_JUDGE and each.high < 0 and each.before - each.after > NEGLIGIBLE[each.measure]:
            return f"{each.measure} ({each.group}) fell {moved}"
        if each.group == OVERALL and each.low < -TOLERATED[each.measure]:
            return f"{each.measure} ({each.group}) may have fallen: it went {moved}"
    return None
