"""Makes the adapter that compares two statements: `infra/just train comparer DATA`.

The pairs are model-labelled. Those of public text are stored by checksum or row id; the others are our own.
"""

import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from fieldlore_workers.compare.model import SHIPPED
from fieldlore_workers.training.comparer import Pair, train
from workers.recipes.extractor import LABELS, from_statements, report, rows

EPOCHS, SEED = 3, 7


def real_pairs(data: Path, held_out: bool) -> Iterator[Pair]:
    """Near neighbours among extracted statements, and among CiRA's requirements."""
    statements = (each.words for part in (False, True) for each in from_statements(data / "records", part))
    texts: dict[object, str] = {zlib.crc32(words.encode()): words for words in statements}
    texts |= {row["id"]: row["text"] for row in rows(data / "labelled/conditional-sentences/dev.jsonl")}
    for number, row in enumerate(rows(LABELS / "real_pairs.jsonl")):
        if (number % 5 == 0) == held_out:
            yield texts[row["a"]], texts[row["b"]], row["relation"]


def norm_conflicts(data: Path, held_out: bool) -> list[Pair]:
    """Labelled by Aires et al. (CC BY-SA 4.0). A pair whose first clause is trained on is not held out."""
    found = rows(data / "labelled/norm-conflicts/dev.jsonl")
    taught = {row["rule_a"] for row in found[::2]}
    return [(row["rule_a"], row["rule_b"], "conflict") for row in found if (row["rule_a"] not in taught) == held_out]


def written_pairs(held_out: bool) -> Iterator[Pair]:
    for number, group in enumerate(rows(LABELS / "written_pairs.jsonl")):
        if (number % 10 == 0) == held_out:
            yield from ((group["base"], other, relation) for relation, other in group["others"])


if __name__ == "__main__":
    train(
        [
            *real_pairs(Path(sys.argv[1]), held_out=False),
            *norm_conflicts(Path(sys.argv[1]), held_out=False) * 3,
            *written_pairs(held_out=False),
        ],
        EPOCHS,
        SEED,
        report,
    ).save(SHIPPED)
