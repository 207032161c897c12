"""Training against TRL's DPOTrainer: the same model, pairs, precision, rank, batch size and threads."""

import io
import json
import os
import subprocess
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import torch

from fieldlore_workers.calibration import dpo
from fieldlore_workers.calibration.writer import Writer
from tests.benchmarks.environments import python_with
from tests.benchmarks.figure import Figure, progress
from tests.benchmarks.questions import questions
from tests.conftest import SHARED

BASE = os.environ.get("BENCH_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
PEER = Path(__file__).parent / "peers/on_trl.py"
EPOCHS = 2


def under_trl(base, writer, pairs, **job):
    python = python_with(
        "trl", "trl==1.21.1", *(f"{name}=={version(name)}" for name in ("torch", "transformers", "peft"))
    )
    with tempfile.TemporaryDirectory() as folder:
        ZipFile(io.BytesIO(writer.adapter())).extractall(folder)
        job |= {"base": base, "adapter": folder, "dtype": str(writer.model.dtype).removeprefix("torch.")}
        job |= {"pairs": list(map(vars, pairs)), "beta": dpo.BETA, "learning_rate": dpo.LEARNING_RATE}
        job |= {"threads": torch.get_num_threads()}
        ran = subprocess.run([python, PEER], input=json.dumps(job), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-3000:]
    return json.loads(ran.stdout.splitlines()[-1])


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    writer = Writer(BASE)
    on_gpu = writer.device.type == "cuda"
    where = torch.cuda.get_device_name() if on_gpu else "the CPU"
    for name, count, at_once, pairs_of in (
        ("quiz questions", 768 if on_gpu else 32, 8, _quiz),
        ("quiz questions", 768 if on_gpu else 0, 32, _quiz),
        ("teachers' answers", 256 if on_gpu else 8, 4, _teaching),
    ):
        if pairs := pairs_of(writer, count):
            ours, theirs = _race(writer, pairs, at_once)
            label = f"dpo: pairs a second on {where}, {name}, {at_once} to a step"
            yield Figure(label, round(ours, 2), round(theirs, 2), ">= 2 x peer", ours >= 2 * theirs)


def _race(writer, pairs, at_once):
    """Each side's time includes its one pass for the reference."""
    writer.wear(None, trainable=True)
    # TRL cannot group pairs by length, so it is handed them in that order, and pads as little as it could.
    ordered = sorted(pairs, key=lambda pair: len(pair.prompt) + max(len(pair.chosen), len(pair.rejected)))
    theirs, began = under_trl(BASE, writer, ordered, epochs=EPOCHS, at_once=at_once)["seconds"], time.perf_counter()
    float(list(dpo.Training(writer.model, pairs, EPOCHS, 1, at_once).steps())[-1])
    return EPOCHS * len(pairs) / (time.perf_counter() - began), EPOCHS * len(pairs) / theirs


def _pair(writer, prompt, chosen, rejected):
    return dpo.Tokenised(
        writer.prompt([{"role": "user", "content": prompt}]), writer.answer(chosen), writer.answer(rejected)
    )


def _quiz(writer, count):
    return [_pair(writer, each.asked, each.right, each.wrong[0]) for each in questions(7)[:count]]


def _teaching(writer, count):
    """Long answers to short prompts, where sharing the prompt saves least. Stack Exchange contributors, CC BY-SA."""
    rows = map(json.loads, (SHARED / "data/records/teaching-stackexchange/answers.jsonl").read_text().splitlines())
    answers = {}
    for row in rows:
        answers.setdefault(row["question"], []).append(row["answer"][:700])
    pairs = [(prompt, *own[n : n + 2]) for prompt, own in answers.items() for n in range(0, len(own) - 1, 2)]
    return [_pair(writer, *each) for each in pairs[:count]]
