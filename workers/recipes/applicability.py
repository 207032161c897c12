"""Fits the weights that answer yes, no or ask from a weighed rule: `infra/just train applicability DATA`.

The conversations are OR-ShARC's, by Saeidi et al. and Gao et al. (CC BY-SA 3.0). A third of the rules are held out.
"""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fieldlore_workers.applicability import Weigher
from fieldlore_workers.applicability.decision import SHIPPED, Weights, signs_for
from fieldlore_workers.applicability.signs import Signs
from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.labeller import Labeller

PENALTY = 3


class Conversation(NamedTuple):
    rule: str
    question: str
    scenario: str
    history: list[dict[str, str]]
    label: str


def conversations(data: Path, held_out: bool) -> list[Conversation]:
    documents, rows = (
        [json.loads(line) for line in (data / "labelled/rule-applicability" / name).read_text("utf-8").splitlines()]
        for name in ("documents.jsonl", "dev.jsonl")
    )
    rules = {each["id"]: each["text"] for each in documents}
    return [
        Conversation(rules[row["gold_document_id"]], row["question"], row["scenario"], row["history"], row["label"])
        for row in rows
        if (zlib.crc32(row["gold_document_id"].encode()) % 3 == 0) == held_out
    ]


def fit(examples: Sequence[tuple[Conversation, Signs]]) -> Weights:
    """A few rules have a hundred conversations each, so those count for less."""
    counts = Counter(each.rule for each, _ in examples)
    weighted = [(signs, each.label, counts[each.rule] ** -0.5) for each, signs in examples]
    return {
        "ask": _logistic([(signs.of_asking, label == "ask", weight) for signs, label, weight in weighted]),
        "yes": _logistic(
            [(signs.of_yes, label == "yes", weight) for signs, label, weight in weighted if label != "ask"]
        ),
    }


def _logistic(examples: list[tuple[dict[str, float], bool, float]]) -> dict[str, float]:
    signs, truths, counts = zip(*examples, strict=True)
    signed = np.array([list(each.values()) for each in signs], float) * np.where(truths, 1, -1)[:, None]
    found = minimize(lambda at: np.logaddexp(0, -signed @ at) @ counts + PENALTY * at @ at / 2, np.zeros(len(signs[0])))
    return dict(zip(signs[0], found.x.round(3).tolist(), strict=True))


def main(data: Path) -> None:
    weigher, labeller = Weigher(Embedder()), Labeller()
    examples = [(each, signs_for(weigher, labeller, *each[:4])) for each in conversations(data, held_out=False)]
    SHIPPED.write_text(json.dumps(fit(examples), indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
