"""Makes the model that tells a turn's field: `infra/just train classifier DATA`.

The questions are Stack Exchange titles (collected by Geigle et al., CC BY-SA), each labelled by its site.
The written turns are our own, and model-labelled.
"""

import sys
import zlib
from pathlib import Path

import numpy as np

from fieldlore_workers.classify.features import SHIPPED, Encoders
from fieldlore_workers.embed import Embedder
from fieldlore_workers.training.classifier import Labelled, save, train
from workers.recipes.extractor import LABELS, rows

SEED = 8
OUR_NAMES = {
    "science": "stem_research",
    "engineering": "structural_engineering",
    "software": "software_engineering",
    "other": "general",
}


def questions(data: Path, held_out: bool) -> list[Labelled]:
    return [
        (row["question"], OUR_NAMES.get(row["field"]) or row["field"])
        for row in rows(data / "labelled/question-fields/dev.jsonl")
        if (zlib.crc32(row["id"].encode()) % 5 == 0) == held_out
    ]


def written_turns() -> list[Labelled]:
    """What the sites lack: surgery, requests to write something, small talk and questions from work."""
    return [(row["text"], row["field"]) for row in rows(LABELS / "written_fields.jsonl")]


if __name__ == "__main__":
    examples, encoders = [*questions(Path(sys.argv[1]), held_out=False), *written_turns() * 2], Encoders(Embedder())
    save(train(examples, np.stack([encoders.vectors(text) for text, _ in examples]), SEED), SHIPPED)
