"""`fieldlore evaluate` on OR-ShARC (Saeidi et al., Gao et al., CC BY-SA 3.0), with SmolLM2-360M in every arm.

All 651 rules are published, and every candidate is approved unread. The questions are about rules that no weight was
fitted to. BENCH_QUESTIONS takes fewer of them.
"""

import os
import random
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

from tests.benchmarks.figure import Figure, progress
from tests.conftest import SHARED
from tests.language_model.local_model import llama_server, write_gguf
from tests.system.running import Running
from workers.recipes.applicability import conversations
from workers.recipes.extractor import rows

TOKENS, ANSWER_TOKENS = 300, 12


def figures():
    if not (SHARED.is_dir() and shutil.which("llama-server")):
        progress("Skipped: it needs the public data sets in ../shared, and llama.cpp's llama-server")
        return
    asked = conversations(SHARED / "data", held_out=True)
    asked = random.Random(1).sample(asked, int(os.environ.get("BENCH_QUESTIONS", len(asked))))
    with tempfile.TemporaryDirectory() as folder, with_the_rules(Path(folder)) as client:
        tasks = list(map(task_of, asked))
        found = client.evaluate(tasks, tokens=TOKENS, answer_tokens=ANSWER_TOKENS)
        ruled = [client.ask(each["question"], facts=each["facts"], decide=True, write=False) for each in tasks]
    assert found["answered"] == len(asked), found
    for arm in found["arms"]:
        name = f"arms: accuracy of {arm['arm']} on {len(asked)}, {arm['low']:.2f} to {arm['high']:.2f} at 90%"
        yield Figure(name, round(arm["mean"], 3))
    gain, (_, raw, own) = found["c_over_b"], (round(each["seconds"], 2) for each in found["arms"])
    name = f"arms: C over B, {gain['low']:.2f} to {gain['high']:.2f} at 90%"
    yield Figure(name, round(gain["mean"], 3), None, ">= 0.20", gain["mean"] >= 0.2)
    yield Figure("arms: seconds for C, against B", own, raw, "<= peer", own <= raw)
    without_a_model = {
        "the verdict alone": [each["verdict"] for each in ruled],
        "repeating the last answer": [each.history[-1]["answer"].lower() if each.history else "ask" for each in asked],
        "the commonest answer": [Counter(each.label for each in asked).most_common(1)[0][0]] * len(asked),
    }
    for name, said in without_a_model.items():
        right = fmean(one == each.label for one, each in zip(said, asked, strict=True))
        yield Figure(f"arms: accuracy of {name}", round(right, 3))


def task_of(conversation):
    facts = [conversation.scenario, *(f"{each['question']} {each['answer']}" for each in conversation.history)]
    known = {"answer": conversation.label, "options": ["yes", "no", "ask"]}
    return {"question": conversation.question, "facts": list(filter(str.strip, facts))} | known


@contextmanager
def with_the_rules(folder):
    (rules := folder / "rules").mkdir()
    for row in rows(SHARED / "data/labelled/rule-applicability/documents.jsonl"):
        (rules / f"{row['id']}.md").write_text(row["text"])
    write_gguf(folder / "model.gguf")
    with llama_server(folder / "model.gguf", "key", os.process_cpu_count()) as url:
        model = {"URL": url, "MODEL": "smollm2", "API_KEY": "key", "EXTRACTS": "false"}
        with Running(folder / "home", {f"FIELDLORE_LLM_{name}": each for name, each in model.items()}) as system:
            system.client.publish(rules, wait=True)
            system.client.review("keep_both", [each["asset_id"] for each in system.client.assets(status="disputed")])
            system.client.review("approve", all=True)
            progress(str(system.client.libraries()))
            yield system.client
