"""The default extractor on what it was not trained on."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from fieldlore_workers.extract.cases import ELEMENT, LAYER
from fieldlore_workers.extract.heads import ELEMENTS, LAYERS
from fieldlore_workers.extract.page import ADVICE, page_of
from fieldlore_workers.extract.vetting import proposals_on
from fieldlore_workers.extractor import refusal_on
from fieldlore_workers.preview import Preview
from fieldlore_workers.read import read
from tests.benchmarks.figure import Figure, f1, progress
from tests.conftest import SHARED
from workers.recipes.extractor import from_records, from_requirements, rows

DATA = SHARED / "data"
REQUIREMENTS = Path(__file__).with_name("requirements.jsonl")  # model-written and model-labelled
MARKED = Path(__file__).with_name("advice_in_ten_documents.jsonl")  # model-labelled; each line is one piece of advice


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    preview = Preview()
    yield from _requirements(preview)
    yield from _sentences(preview.labeller)
    found = _share_found(preview.labeller)
    yield Figure("extract: share found of the advice in ten documents", found, None, "0.8", found >= 0.8)


def _requirements(preview):
    held_out = list(from_requirements(DATA / "labelled", held_out=True))
    shown = [preview.extract(each.words) for each in held_out]
    truth, said = (
        np.array([each.flags["conditional"] for each in held_out]),
        np.array([s["conditional"] for s in shown]),
    )
    macro = round((f1(truth, said) + f1(~truth, ~said)) / 2, 3)
    yield Figure(f"extract: macro-F1 of `conditional`, {len(truth):,} rows", macro, None, "0.83", macro >= 0.83)
    yield _triggers(
        preview, "of those rows", [(each.words, _conditions(each)) for each in held_out if _conditions(each)]
    )
    written = [(row["text"], row["triggers"]) for row in rows(REQUIREMENTS)]
    yield _triggers(preview, "written requirements", written)


def _triggers(preview, name, marked):
    found = [[(each["start"], each["end"]) for each in preview.extract(text)["triggers"]] for text, _ in marked]
    truth = [hit for text, spans in marked for hit in _covered(text, spans)]
    words = f1(truth, [hit for (text, _), spans in zip(marked, found, strict=True) for hit in _covered(text, spans)])
    return Figure(f"extract: word F1 of `triggers`, {len(marked)} {name}", words, None, "0.9", words >= 0.9)


def _conditions(example):
    return [(start, end) for role, start, end in example.clauses or () if role != "reason"]


def _covered(words, spans):
    return [
        any(start < word.end() and word.start() < end for start, end in spans) for word in re.finditer(r"\w+", words)
    ]


def _sentences(labeller):
    held_out = list(from_records(DATA / "records", held_out=True))
    labels = labeller.label([(each.words, each.context) for each in held_out])
    advice = f1([each.kind != "none" for each in held_out], [1 - each.kinds["none"] >= ADVICE for each in labels])
    yield Figure(f"extract: F1 of advice or not, {len(held_out):,} model-labelled sentences", advice)
    for name, flags, least in (("elements", ELEMENTS, ELEMENT), ("layers", LAYERS, LAYER)):
        truth = [each.flags[flag] for each in held_out for flag in flags]
        yield Figure(f"extract: F1 of their {name}", f1(truth, [e.flags[f] >= least for e in labels for f in flags]))


def _share_found(labeller):
    pieces, found = defaultdict(list), []
    for piece in rows(MARKED):
        pieces[piece["file"]].append(piece["starts"])
    for name, own in pieces.items():
        wanted, cited = {start for starts in own for start in starts}, set()
        for passage in read(DATA / "records" / name, Path(name).name):
            if any(0 <= start - passage.start < len(passage.text) for start in wanted):
                page = page_of(passage, labeller)
                passed = (each for each in proposals_on(page, labeller) if not refusal_on(page, passage, each))
                cited |= {span.start for each in passed for span in each.evidence}
        found += [not cited.isdisjoint(starts) for starts in own]
    return round(sum(found) / len(found), 3)
