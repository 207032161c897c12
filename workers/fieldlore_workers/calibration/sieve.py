"""What a field's reviewers keep: a ridge regression over what the extractor's encoders make of a statement.

It is a head, and no LoRA adapter: a few hundred decisions cannot move an encoder safely, and this needs no torch.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save
from scipy.special import logit

from fieldlore_schemas.events.calibrations import Figure, Lesson
from fieldlore_workers.calibration.check import OVERALL, Values, interval
from fieldlore_workers.calibration.report import Report
from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.cues import is_ban
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.extract.vetting import shown

FOLDS = 5
RECALL, LEAST_RECALL = 0.88, 0.8  # of what reviewers approve: aimed at, and needed
NEARLY_ALL = 0.98
STRENGTHS = (0.3, 1, 3, 10, 30)
LABEL_SCALE = 0.05  # the embedding has length one


def features_of(embedder: Embedder, labeller: Labeller, said: Sequence[tuple[str, str]]) -> Values:
    """Takes each statement with its topic."""
    looks = labeller.label([shown(*each) for each in said])
    chances = np.array([[*each.flags.values(), *each.kinds.values()] for each in looks])
    labels = LABEL_SCALE * logit(np.clip(chances, 1e-3, 1 - 1e-3))
    return np.hstack([embedder.embed([statement for statement, _ in said]), labels])


@dataclass(frozen=True)
class Sieve:
    weights: Values
    least: float

    @classmethod
    def read(cls, stored: bytes) -> Sieve:
        tensors = load(stored)
        return cls(tensors["weights"], float(tensors["least"][0]))

    @classmethod
    def fitted(cls, features: Values, approved: Values) -> Sieve:
        """Its strength and threshold are chosen on leave-one-out scores, which have a closed form."""
        centre, mean = features.mean(axis=0), approved.mean()
        left, sizes, right = np.linalg.svd(features - centre, full_matrices=False)
        along = left.T @ (approved - mean)

        def left_out(strength: float) -> Values:
            kept = sizes**2 / (sizes**2 + strength)
            leverage = left**2 @ kept + 1 / len(approved)
            return np.asarray(approved - (approved - mean - left @ (kept * along)) / (1 - leverage))

        strength = min(STRENGTHS, key=lambda each: np.square(approved - left_out(each)).sum())
        weights = right.T @ (sizes / (sizes**2 + strength) * along)
        return cls(weights, float(_threshold(left_out(strength), approved > 0) - mean + centre @ weights))

    def stored(self) -> bytes:
        return save({"weights": np.ascontiguousarray(self.weights), "least": np.array([self.least])})

    def keeps(self, features: Values, statements: Sequence[str]) -> NDArray[np.bool_]:
        """A stated ban always goes to a reviewer."""
        return np.asarray((features @ self.weights >= self.least) | np.array([is_ban(each) for each in statements]))


def _threshold(scores: Values, approved: NDArray[np.bool_]) -> float:
    """Where the two sides lie apart it is between them, so that nothing good is held back for no gain."""
    good, bad = np.quantile(scores[approved], 1 - RECALL), np.quantile(scores[~approved], NEARLY_ALL)
    return float(min(good, (good + bad) / 2))


def learn(embedder: Embedder, labeller: Labeller, lessons: Sequence[Lesson], seed: int) -> Report:
    """Each decision is checked by a sieve that was fitted without its case, against having no sieve."""
    statements = np.array([each.chosen or each.rejected for each in lessons], object)
    features = features_of(embedder, labeller, [(each.chosen or each.rejected, each.prompt) for each in lessons])
    approved, kept = np.array([bool(each.chosen) for each in lessons], float), np.ones(len(lessons))
    folds = np.array([zlib.crc32(f"{seed} {each.task}".encode()) % FOLDS for each in lessons])
    for fold in (folds == number for number in set(folds)):
        if len(set(approved[~fold])) < 2:
            return Report("the decisions come from too few cases to check on any", [], [], None, labeller.name)
        kept[fold] = Sieve.fitted(features[~fold], approved[~fold]).keeps(features[fold], list(statements[fold]))
    precision, recall = _figure("precision", approved, kept), _figure("recall", kept, approved)
    fault = None
    if precision.low <= 0:
        fault = f"precision was not shown to rise: it went from {precision.before:.2f} to {precision.after:.2f}"
    elif recall.after < LEAST_RECALL:
        fault = f"it would have let through only {recall.after:.0%} of what was approved"
    return Report(fault, [precision, recall], [], Sieve.fitted(features, approved).stored(), labeller.name)


def _figure(measure: str, good: Values, among: Values) -> Figure:
    """The share that is `good` among some. With no sieve, everything is kept."""

    def shares(at: NDArray[np.int64]) -> tuple[Values, Values]:
        after = (good * among)[at].sum(axis=-1) / np.maximum(among[at].sum(axis=-1), 1)
        return good[at].mean(axis=-1) if measure == "precision" else np.ones_like(after), after

    low, high = interval(len(good), lambda at: np.subtract(*reversed(shares(at))))
    before, after = map(float, shares(np.arange(len(good))))
    return Figure(group=OVERALL, measure=measure, count=len(good), before=before, after=after, low=low, high=high)
