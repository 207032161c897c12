"""Yes, no or ask, on rules that the weights were not fitted to."""

from fieldlore_workers.preview import Preview
from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from workers.recipes.applicability import conversations


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    preview, held_out = Preview(), conversations(SHARED / "data", held_out=True)
    right = round(sum(preview.applies(*each[:4])["answer"] == each.label for each in held_out) / len(held_out), 3)
    repeated = sum((each.history[-1]["answer"].lower() if each.history else "ask") == each.label for each in held_out)
    name = f"applies: accuracy on {len(held_out)} conversations, against repeating the last answer"
    yield Figure(name, right, round(repeated / len(held_out), 3), "0.72", right >= 0.72)
