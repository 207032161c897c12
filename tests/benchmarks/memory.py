"""Against mem0: the time of a search, and what a language model is asked for each document.

Both call one scripted endpoint, which finds nothing, so the tokens are those that go in, as SmolLM2 counts them.
"""

import json
import random
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.benchmarks.environments import python_with
from tests.benchmarks.figure import Figure, progress, seconds_of
from tests.benchmarks.large_library import LargeLibrary, teachers_questions
from tests.conftest import SHARED
from tests.language_model.local_model import MODEL
from tests.language_model.scripted import Scripted, says
from tests.system.running import Running

SIZES, ASKED, WARMING = (1_300, 13_000), 60, 10
DOCUMENTS = SHARED / "data/records/ops-pagerduty"


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    with tempfile.TemporaryDirectory() as folder, Scripted(lambda _: says('{"findings": []}')) as server:
        model = {"URL": server.url, "MODEL": "scripted", "ANSWERS": "false"}
        with Running(Path(folder, "home"), {f"FIELDLORE_LLM_{name}": each for name, each in model.items()}) as system:
            yield from _adding(system, server)
            yield from _searching(system, server, Path(folder, "vectors.npy"))


def _adding(system, server):
    records = [each for each in system.client.publish(DOCUMENTS, wait=True) if each["status"] == "done"]
    ours = _asked_of(server)
    _under_mem0(server, documents=[system.client.record_text(each["record_id"]) for each in records])
    for name, own, theirs in zip(("calls", "tokens"), ours, _asked_of(server), strict=True):
        means = (round(each / len(records), 2) for each in (own, theirs))
        yield Figure(f"memory: {name} a document, of {len(records)}", *means, "<= peer / 2", own <= theirs / 2)


def _asked_of(server):
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    requests, server.requests = server.requests, []
    said = (message["content"] for each in requests for message in each.body["messages"])
    return len(requests), sum(len(tokenizer.encode(text)) for text in said)


def _searching(system, server, vectors):
    library = LargeLibrary(system)
    for size in SIZES:
        library.grow_to(size)
        questions = random.Random(size).sample(teachers_questions(), WARMING + ASKED)
        ours = [seconds_of(system.client.ask, each) for each in questions]
        np.save(vectors, list(library.held.values()))
        peer = _under_mem0(server, statements=list(library.held), vectors=str(vectors), questions=questions)
        for store, theirs in peer.items():
            own, other = (round(1000 * float(np.median(each[WARMING:])), 1) for each in (ours, theirs))
            name = f"memory: median ms of a search in {size:,}, against mem0 on {store}"
            yield Figure(name, own, other, "<= peer / 2", own <= other / 2)


def _under_mem0(server, **job):
    python = python_with("mem0", "mem0ai==2.2.1", "sentence-transformers", "faiss-cpu")
    given = json.dumps(job | {"url": server.url})
    ran = subprocess.run(
        [python, Path(__file__).parent / "peers/on_mem0.py"], input=given, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr[-3000:]
    return json.loads(ran.stdout.splitlines()[-1])
