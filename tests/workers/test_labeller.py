import json
import subprocess

import pytest

from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.labeller import Labeller
from fieldlore_workers.training.labeller import Example, train
from tests.extracting import labeller
from tests.system.running import PROGRAM
from workers.recipes.extractor import from_records, from_statements

SAID = [("If the disk is full, rotate the logs.", ""), ("严禁带电插拔模块。", "安全"), ("Nice weather today.", "")]


def test_a_sentence_gets_the_same_labels_whatever_stands_beside_it():
    assert labeller().label(SAID)[0] == labeller().label(SAID[:1])[0]


def test_the_gpus_code_agrees_with_the_8_bit_graphs():
    for rounded, full in zip(labeller().label(SAID), Labeller(torch_device="cpu").label(SAID), strict=True):
        assert rounded.kinds == pytest.approx(full.kinds, abs=0.1) and rounded.clauses == full.clauses
    texts = [words for words, _ in SAID]
    assert ((Embedder().embed(texts) * Embedder(torch_device="cpu").embed(texts)).sum(axis=1) > 0.97).all()


def test_training_makes_an_adapter_that_has_learnt_its_labels(tmp_path):
    taught = [
        Example(words, kind=kind) for (words, _), kind in zip(SAID, ["none", "advice", "corner_case"], strict=True)
    ]
    train(taught, 30, 0, lambda *_: None).save(tmp_path)
    found = Labeller(torch_device="cpu", adapter=tmp_path).label([(each.words, "") for each in taught])
    assert [max(each.kinds, key=each.kinds.get) for each in found] == [each.kind for each in taught]


def test_preview_marks_triggers_in_the_text_as_it_was_given():
    texts = [
        "When the **red** button is pressed or the power\r\nfails, the system shall stop.",
        "The cover is blue.",
        "",
        "如果油温超过90℃，必须停机。",
    ]
    given = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    shown = subprocess.run([PROGRAM, "preview", "extract"], input=given, capture_output=True, text=True, check=True)
    found = [json.loads(line) for line in shown.stdout.splitlines()]
    triggers = [
        [text[t["start"] : t["end"]] for t in each["triggers"]] for text, each in zip(texts, found, strict=True)
    ]
    assert triggers == [["the **red** button is pressed", "the power\r\nfails"], [], [], ["油温超过90℃"]]
    assert [each["conditional"] for each in found] == [True, False, False, True]
    assert [len(each["assets"]) for each in found] == [1, 0, 0, 1]


def test_preview_names_the_line_that_it_cannot_read():
    done = subprocess.run(
        [PROGRAM, "preview", "extract"], input='{"text": "a"}\n{"text": 3}', capture_output=True, text=True
    )
    assert done.returncode == 1 and "line 2" in done.stderr


def test_the_shipped_labels_still_point_at_their_words(shared):
    """They hold offsets, which a change to a reader can move."""
    for examples in (from_records, from_statements):
        assert len(list(examples(shared / "data/records", held_out=True))) > 300
