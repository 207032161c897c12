"""Our embedder against sentence-transformers as it comes, and sentences a second from `publish` to candidates."""

import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from fieldlore.publishing import files_in
from fieldlore_workers.embed import Embedder
from fieldlore_workers.extract.sentences import sentences
from fieldlore_workers.read import read
from tests.benchmarks.contestants import PEERS
from tests.benchmarks.environments import python_with
from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from tests.system.running import Running

CORPORA = [
    SHARED / "data/records" / name for name in ("ops-pagerduty", "finance-gsa-smartpay", "teaching-stackexchange")
]
COMPARED = 3000


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    said = [
        sentence.words
        for file in files_in(CORPORA)
        for passage in read(file, file.name)
        for block in passage.blocks
        if not block.aside
        for sentence in sentences(passage, block)
    ]
    with tempfile.TemporaryDirectory() as folder:
        yield from _against_the_peer(random.Random(1).sample(said, COMPARED), Path(folder))
        with Running(Path(folder, "home")) as system:
            began = time.perf_counter()
            system.run("publish", *CORPORA, "--wait")
            rate = round(len(said) / (time.perf_counter() - began))
    yield Figure(
        f"embed: sentences a second from `publish` to candidates, of {len(said):,}", rate, None, 150, rate >= 150
    )


def _against_the_peer(said, folder):
    (folder / "said.json").write_text(json.dumps(said))
    peer = [python_with("sentence-transformers", "sentence-transformers"), PEERS / "on_sentence_transformers.py"]
    quiet = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
    theirs = round(len(said) / float(subprocess.check_output([*peer, "said.json", "vectors"], cwd=folder, env=quiet)))
    embedder = Embedder(threads=os.cpu_count())
    embedder.embed(said[:64])
    began = time.perf_counter()
    vectors = embedder.embed(said)
    ours = round(len(said) / (time.perf_counter() - began))
    yield Figure(
        "embed: sentences a second, against sentence-transformers", ours, theirs, ">= 2.5 x peer", ours >= 2.5 * theirs
    )
    cosines = (vectors * np.load(folder / "vectors.npy")).sum(axis=1)
    mean = round(float(cosines.mean()), 3)
    yield Figure(
        f"embed: mean cosine to its vectors (the least is {cosines.min():.3f})", mean, None, 0.98, mean >= 0.98
    )
