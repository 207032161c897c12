"""Makes the default extractor's adapter and heads: `infra/just train extractor DATA`.

DATA holds the public sets, as `records/` and `labelled/`. The files in `labels/` are model-labelled. Those about public
text hold only its place, a checksum and offsets.
"""

import json
import sys
import zlib
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from fieldlore_workers.extract.heads import FLAGS
from fieldlore_workers.extract.labeller import SHIPPED
from fieldlore_workers.extract.layout import Placed, lay_out
from fieldlore_workers.extract.proposals import joined, under
from fieldlore_workers.extract.sentences import Sentence
from fieldlore_workers.extract.vetting import shown
from fieldlore_workers.read import read
from fieldlore_workers.training.labeller import Example, train

LABELS = Path(__file__).with_name("labels")
EPOCHS, SEED = 3, 6
HELD_OUT_BLOCKS = {8, 19, 31, 42, 52, 58}  # of the requirements; neighbouring rows are alike, so whole blocks go

Row = dict[str, Any]


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def labelled(label: Row, words: str, context: str) -> Example:
    flags = {flag: flag in label.get("flags", ()) for flag in FLAGS if flag not in ("conditional", "keep")}
    return Example(words, context, label["kind"], flags, label.get("clauses", []), label.get("terms"))


def on_pages(
    folder: Path, labels: list[Row], held_out: bool
) -> Iterator[tuple[Row, dict[int, tuple[Sentence, Placed]]]]:
    """Each label, with its file's sentences by their starts. A tenth are held out, in stretches."""
    for name, own in groupby(labels, lambda label: label["file"]):
        page = (here for passage in read(folder / name, Path(name).name) for here in lay_out(passage))
        found = {each.source.start: (each, here) for here in page for each in here.sentences}
        for label in own:
            if (zlib.crc32(f"{name} {label['start'] // 3000}".encode()) % 10 == 0) == held_out:
                yield label, found


def checked(label: Row, words: str) -> str:
    if zlib.crc32(words.encode()) != label["crc"]:
        raise SystemExit(f"{label['file']} no longer has the words that were labelled at {label['start']}")
    return words


def from_records(folder: Path, held_out: bool) -> Iterator[Example]:
    for label, found in on_pages(folder, rows(LABELS / "records.jsonl"), held_out):
        sentence, here = found[label["start"]]
        yield labelled(label, checked(label, sentence.words), here.context)


def from_statements(folder: Path, held_out: bool) -> Iterator[Example]:
    """Whole proposals of an earlier adapter. Those worth keeping have a kind."""
    for label, found in on_pages(folder, rows(LABELS / "statements.jsonl"), held_out):
        headings = found[label["start"]][1].block.headings
        said = joined([found[start][0] for start in label["starts"]])
        statement = checked(label, under(headings[label["heading"]] if "heading" in label else "", said))
        yield Example(*shown(statement, " > ".join(headings)), label.get("kind"), {"keep": "kind" in label})


def from_requirements(folder: Path, held_out: bool) -> Iterator[Example]:
    """Whether a sentence is conditional was labelled by Fischbach et al. (CiRA, CC BY 4.0)."""
    marks = {label["row"]: label for label in rows(LABELS / "requirements.jsonl")}
    for row in rows(folder / "conditional-sentences/dev.jsonl"):
        if (row["block"] in HELD_OUT_BLOCKS) == held_out:
            mark = marks.get(row["id"], {})
            yield Example(row["text"], "", mark.get("kind"), {"conditional": row["is_causal"]}, mark.get("clauses"))


def from_procedures(folder: Path) -> Iterator[Example]:
    """Activities were marked by Bellan et al. (PET, MIT)."""
    for row in rows(folder / "procedures/dev.jsonl"):
        activities, start = [each["start"] for each in row["mentions"] if each["type"] == "Activity"], 0
        for words in row["text"].split(" . "):
            is_step = any(start <= at < start + len(words) for at in activities)
            yield Example(words.replace(" ,", ",").removesuffix(" .") + ".", flags={"step": is_step})
            start += len(words) + len(" . ")


def written(label: Row) -> Example:
    example = labelled(label, label["words"], label.get("context", ""))
    if not example.flags["dependent"]:  # it is a whole statement too
        example.flags["keep"] = label["kind"] != "none"
    return example


def has_condition(example: Example) -> bool:
    return any(role in ("trigger", "prerequisite", "exception", "stop") for role, _, _ in example.clauses or ())


def report(step: int, steps: int, loss: float) -> None:
    if step % 100 == 0:
        print(f"step {step} of {steps}: loss {loss:.3f}", flush=True)


def main(data: Path) -> None:
    examples = [
        *from_records(data / "records", held_out=False),
        *from_requirements(data / "labelled", held_out=False),
        *from_procedures(data / "labelled"),
        *from_statements(data / "records", held_out=False),
        *map(written, rows(LABELS / "written.jsonl")),
    ]
    # Conditions' edges take the longest to learn.
    examples += [Example(each.words, each.context, clauses=each.clauses) for each in examples if has_condition(each)]
    train(examples, EPOCHS, SEED, report).save(SHIPPED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
