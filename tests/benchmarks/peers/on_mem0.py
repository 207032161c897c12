"""mem0, on the job on standard input: it adds documents, or is timed searching the statements that it is given."""

import json
import os
import sys
import tempfile
import time
import uuid

job, folder = json.load(sys.stdin), tempfile.TemporaryDirectory()
os.environ |= {"MEM0_TELEMETRY": "false", "MEM0_DIR": folder.name, "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
os.environ.pop("OPENROUTER_API_KEY", None)  # it would win over the address below

import numpy as np  # noqa: E402
from mem0 import Memory  # noqa: E402


def memory_in(store):
    place = {"path": f"{folder.name}/{store}", "embedding_model_dims": 384}
    parts = {
        "llm": ("openai", {"model": "scripted", "api_key": "none", "openai_base_url": job["url"]}),
        "embedder": ("huggingface", {"model": "sentence-transformers/all-MiniLM-L6-v2"}),
        "vector_store": (store, place),
    }
    return Memory.from_config({name: {"provider": kind, "config": terms} for name, (kind, terms) in parts.items()})


def searching(store):
    memory, times = memory_in(store), []
    payloads = [{"data": each, "user_id": "ana"} for each in job["statements"]]
    memory.vector_store.insert(np.load(job["vectors"]).tolist(), payloads, [str(uuid.uuid4()) for _ in payloads])
    for question in job["questions"]:
        began = time.perf_counter()
        assert memory.search(question, top_k=8, threshold=0, filters={"user_id": "ana"})["results"]
        times.append(time.perf_counter() - began)
    return times


def adding():
    """Each under a user of its own, so that no earlier message lengthens its prompt."""
    memory = memory_in("qdrant")
    return len([memory.add(text, user_id=str(number)) for number, text in enumerate(job["documents"])])


print(json.dumps(adding() if "documents" in job else {store: searching(store) for store in ("qdrant", "faiss")}))
