"""Fits the model that tells a turn's field, by kernel ridge regression. The encoders stay as published."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy import linalg, sparse
from scipy.cluster.vq import kmeans2

from fieldlore_workers.classify.features import BUCKETS, Floats, meaning, nearness, spelling, unit
from fieldlore_workers.classify.model import FIELDS, FieldModel
from fieldlore_workers.encoders.graph import HEADS

Labelled = tuple[str, str]  # a text and its field

TURNS_A_TOPIC = 12
MEANING_SAY, SPELLING_SAY, RIDGE = 0.05, 0.1, 0.18


def train(examples: Sequence[Labelled], vectors: Floats, seed: int) -> FieldModel:
    """`vectors` are the encoders', for each example. Memory grows as the square of their number."""
    centre, truths = vectors.mean(axis=0), np.array([FIELDS.index(field) for _, field in examples])
    meanings = np.stack([meaning(each, centre) for each in vectors])
    topics = np.concatenate([_topics(meanings[truths == field], seed) for field in np.unique(truths)])
    near, overlaps = nearness(meanings, topics), linalg.pinvh(nearness(topics, topics))
    rarity, spelt = _spellings([text for text, _ in examples])
    likeness = (
        near @ overlaps @ near.T + MEANING_SAY * meanings @ meanings.T + SPELLING_SAY * (spelt @ spelt.T).toarray()
    )
    likeness[np.diag_indices_from(likeness)] += RIDGE
    pulls = linalg.cho_solve(linalg.cho_factor(likeness), np.eye(len(FIELDS))[truths] - 1 / len(FIELDS))
    return FieldModel(
        centre,
        topics,
        rarity,
        by_meaning=MEANING_SAY * meanings.T @ pulls,
        by_topic=overlaps @ (near.T @ pulls),
        by_spelling=SPELLING_SAY * spelt.T @ pulls,
    )


def save(model: FieldModel, folder: Path) -> None:
    save_file({name: np.ascontiguousarray(each, np.float16) for name, each in vars(model).items()}, folder / HEADS)
    (folder / HEADS).chmod(0o644)  # it is written for its owner alone


def _topics(meanings: Floats, seed: int) -> Floats:
    distinct = np.unique(meanings, axis=0)
    centres, _ = kmeans2(distinct, 1 + len(distinct) // TURNS_A_TOPIC, minit="points", rng=seed)
    return unit(centres)


def _spellings(texts: Sequence[str]) -> tuple[Floats, sparse.csr_array]:
    """How rare each run of letters is, and a unit row for each text."""
    runs = [spelling(text) for text in texts]
    columns, starts = np.concatenate(runs), np.cumsum([0, *map(len, runs)])
    rarity = np.log((len(texts) + 1) / np.maximum(np.bincount(columns, minlength=BUCKETS), 1), dtype=np.float32)
    weights = np.concatenate([unit(rarity[each]) for each in runs])
    return rarity, sparse.csr_array((weights, columns, starts), shape=(len(texts), BUCKETS))
