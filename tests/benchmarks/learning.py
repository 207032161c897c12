"""Whether mistakes come back, with SmolLM2 on real questions, over cycles of asking, correcting and training.

In each cycle new questions are asked. Every wrong answer gets an expert's correction, and makes a pair. At the end
each arm is asked all that were ever corrected, in other words. It runs the product's pairs, lessons, training, check
and prompt, without Kafka or Ray between them. BENCH_QUESTIONS sets the questions to a cycle.
"""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import batched
from statistics import fmean

import torch

from fieldlore.agent.corrections import bearing_on
from fieldlore_schemas.events.calibrations import Weights
from fieldlore_streams.learning.lessons import held_out_tasks, lessons_of
from fieldlore_streams.learning.pairs import Pair
from fieldlore_streams.views.corrections import told
from fieldlore_workers.calibration.course import Course
from fieldlore_workers.calibration.writer import Writer
from fieldlore_workers.embed import Embedder
from fieldlore_workers.prompting import prompt_of
from tests.benchmarks.dpo import BASE
from tests.benchmarks.figure import Figure, progress
from tests.benchmarks.questions import questions
from tests.conftest import SHARED

SEED = int(os.environ.get("BENCH_SEED", 12))
TUNING = bool(os.environ.get("BENCH_TUNING"))
ON_GPU = torch.cuda.is_available()
CYCLES, ANSWER_TOKENS, HELD_OUT = 3, 24, 100 if ON_GPU else 64


@dataclass
class Learner:
    """One line of adapters."""

    replays: bool = True
    adapter: bytes | None = None
    learnt: set = field(default_factory=set)
    faults: list = field(default_factory=list)

    def calibrate(self, pairs):
        lessons = lessons_of(pairs, held_out_tasks(pairs, ()), self.learnt, SEED)
        lessons = [each for each in lessons if self.replays or each.part != "replay"]
        weights = Weights(base=BASE, merged=[], adapter=self.adapter and "deployed")
        course = Course(lessons, weights, weights, lambda _: self.adapter)
        list(course.begin(SEED).steps())
        report = course.conclude()
        progress(f"{report.fault or 'passed'}: {[each.model_dump() for each in report.figures]}")
        self.faults.append(report.fault)
        if not report.fault:
            self.adapter, self.learnt = report.adapter, self.learnt | {each.id for each in lessons if each.weight}


def figures():
    if not SHARED.is_dir():
        progress("Skipped: the public data sets are not in ../shared")
        return
    count, pool = int(os.environ.get("BENCH_QUESTIONS", 50 if ON_GPU else 10)), iter(questions(SEED, TUNING))
    writer, vectors_of = Writer(BASE), cache(lambda *texts, embedder=Embedder(): embedder.embed(texts))  # noqa: B008
    tests, untouched = ([next(pool) for _ in range(size)] for size in (HELD_OUT, count))
    pairs = [_row("held_out", each, each.wrong[0]) for each in tests]
    learner, forgetful, cycles, corrections = Learner(), Learner(replays=False), [], []

    def answers(asked, adapter=None, known=()):
        writer.wear(adapter)
        prompts = (_messages(text, bearing_on([text], list(known), vectors_of)) for text in asked)
        some = batched(map(writer.prompt, prompts), 128 if ON_GPU else 8)  # noqa: B911
        return [writer.text(each) for batch in some for each in writer.write(batch, ANSWER_TOKENS)]

    for cycle in range(CYCLES):
        new = [next(pool) for _ in range(count)]
        drafts = zip(new, answers([each.asked for each in new]), strict=True)
        cycles.append(wrong := [(question, draft) for question, draft in drafts if not question.is_right(draft)])
        pairs += [_row("expert", *each) for each in wrong]
        corrections = [_correction(*each) for each in wrong] + corrections
        learner.calibrate(pairs)
        if cycle:
            forgetful.calibrate(pairs)
        else:  # there is nothing to replay yet
            forgetful.adapter, forgetful.learnt, first_pairs = learner.adapter, learner.learnt, list(pairs)
    asked = [question for errors in cycles for question, _ in errors]
    arms = {"neither": (), "corrections": (None, corrections), "training": (learner.adapter,)}
    arms |= {"both": (learner.adapter, corrections), "training without replay": (forgetful.adapter,)}
    said = {arm: answers([each.reworded for each in asked], *how) for arm, how in arms.items()}
    errors = {arm: [not q.is_right(a) for q, a in zip(asked, own, strict=True)] for arm, own in said.items()}
    progress(str(list(zip((each.right for each in asked), *said.values(), strict=True))))
    yield from _falls(errors, "", range(len(asked)), target="both")
    yield from _falls(
        errors, ", in the first cycle's questions", range(len(cycles[0])), "training", "training without replay"
    )
    for name, is_it in (("shortest", min), ("longest", max)):
        own = [n for n, each in enumerate(asked) if len(each.right) == is_it(map(len, [each.right, *each.wrong]))]
        yield from _falls(errors, f", where the right option is the {name}", own, "training")
    for arm, adapter in (("neither", None), ("training", learner.adapter)):
        own = answers([each.reworded for each in untouched], adapter)
        right = fmean(question.is_right(answer) for question, answer in zip(untouched, own, strict=True))
        yield Figure(f"learning: share right of {count} questions that were never corrected, {arm}", round(right, 3))
        yield Figure(f"learning: mean characters of an answer, {arm}", round(fmean(map(len, said[arm]))))
    yield Figure("learning: cycles whose adapter passed the check", learner.faults.count(None))
    swapped = Learner()
    swapped.calibrate(
        [
            each if each["origin"] == "held_out" else each | {"chosen": each["rejected"], "rejected": each["chosen"]}
            for each in first_pairs
        ]
    )
    yield Figure(
        "learning: adapters rejected, of one trained on the first pairs swapped",
        int(not swapped.adapter),
        None,
        "1",
        not swapped.adapter,
    )


def _falls(errors, where, numbers, *arms, target=None):
    before = sum(errors["neither"][n] for n in numbers)
    for arm in (arms or list(errors)[1:]) if before else ():
        fall = round(1 - sum(errors[arm][n] for n in numbers) / before, 3)
        name = f"learning: fall in {before} repeated errors{where}, {arm}"
        yield Figure(name, fall, None, ">= 0.85", fall >= 0.85) if arm == target else Figure(name, fall)


def _messages(question, corrections):
    prompt = prompt_of(corrections=corrections)
    return [*([{"role": "system", "content": prompt}] if prompt else []), {"role": "user", "content": question}]


def _row(origin, question, draft):
    pair = Pair(origin, "general", question.asked, question.right, draft)
    return vars(pair) | {"id": pair.id, "task": pair.task, "weight": 1.5}


def _correction(question, draft):
    reply = {
        "reply_id": "",
        "question": question.asked,
        "draft": draft,
        "answer": question.right,
        "agent": "",
        "field": "",
    }
    return told(reply | {"replied_at": datetime.now(UTC) - timedelta(hours=6), "rests_on": [], "record_id": None})
