"""How many corrupted proposals the operators refuse, and how many right ones they pass, on public records."""

import random
import re
import time
from dataclasses import replace
from pathlib import Path

from fieldlore_workers.operators import refusal_of
from fieldlore_workers.read import read
from tests.benchmarks.figure import Figure, progress
from tests.extracting import extract
from tests.operators.rewordings import FAITHFUL, refusal_for

RECORDS = Path(__file__).parents[3] / "shared/data/records"
DEVELOPED_ON = ["ops-pagerduty", "ops-prometheus-runbooks", "zh-labour-law"]
HELD_OUT = ["engineering-nasa-lessons", "finance-gsa-smartpay"]
UNITS = ["seconds", "minutes", "hours", "days", "weeks", "months", "years", "feet", "inches", "pounds", "volts", "psi"]
HAN_UNITS = ["日", "个月", "年", "小时"]


def figures():
    if not RECORDS.is_dir():
        return
    found = {corpus: list(proposals_in(RECORDS / corpus)) for corpus in DEVELOPED_ON + HELD_OUT}
    trials = corrupted([each for corpus in HELD_OUT for each in found[corpus]], seed=31415)
    refused = sum(bool(refusal_of(wrong, passage)) for _, wrong, passage in trials) / len(trials)
    passed = sum(not refusal_of(right, passage) for right, _, passage in trials) / len(trials)
    yield Figure(f"operators: share of {len(trials)} corruptions refused", refused, target="0.98", met=refused >= 0.98)
    yield Figure("operators: share of their originals passed", passed, target="0.95", met=passed >= 0.95)
    everything, began = [each for corpus in found.values() for each in corpus], time.process_time()
    passed = sum(not refusal_of(*each) for each in everything) / len(everything)
    spent = 1000 * (time.process_time() - began) / len(everything)
    yield Figure(f"operators: share of {len(everything):,} proposals from five corpora passed", round(passed, 4))
    yield Figure("operators: ms of CPU for a proposal", round(spent, 2))
    passed = sum(not refusal_for(*pair) for pair in FAITHFUL) / len(FAITHFUL)
    yield Figure(f"operators: share of {len(FAITHFUL)} faithful rewordings passed (model-labelled)", round(passed, 3))


def proposals_in(folder):
    progress(f"extracting from {folder.name}")
    for path in sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".mdx", ".xlsx")):
        for passage in read(path, path.name):
            yield from ((proposal, passage) for proposal in extract(passage))


def corrupted(proposals, seed, each=50):
    """Only the statement is corrupted, which is the harder case: its evidence stays exact."""
    dice, trials = random.Random(seed), []
    for corrupt in (flip_polarity, change_number, change_unit, drop_exception):
        attempts = ((right, corrupt(right.statement, dice), passage) for right, passage in proposals)
        made = [(right, replace(right, statement=wrong), passage) for right, wrong, passage in attempts if wrong]
        trials += dice.sample(made, min(each, len(made)))
    return trials


def flip_polarity(statement, dice):
    flips = {"never": "always", "do not ": "", "don't ": "", " not ": " ", "avoid": "prefer", "always": "never"}
    flips |= {"must ": "must not ", "should ": "should not ", "不得": "可以", "禁止": "允许", "应当": "不得"}
    return _change(statement, "(?i)" + "|".join(flips), lambda said: flips[said.lower()], dice)


def change_number(statement, dice):
    def another(said):
        return str(int(said) + dice.randint(1, 9)) if said.isascii() else dice.choice("四七八九")

    return _change(statement, r"(?<![\w\n])(?<!^)\d+\b|[二三五六](?=[十日年个])", another, dice)


def change_unit(statement, dice):
    def another(said):
        return dice.choice([unit for unit in (UNITS if said.isascii() else HAN_UNITS) if not unit.startswith(said)])

    english = "|".join(unit + "?" * unit.endswith("s") for unit in [*UNITS, "percent"])
    return _change(
        statement, rf"(?<=\d[ -])(?:{english})\b|(?<=[一二三五六十])(?:{'|'.join(HAN_UNITS)})", another, dice
    )


def drop_exception(statement, dice):
    return _change(
        statement, r"(?i),? ?\b(?:unless|except) [^.;]+|，?除非[^，。；]+|[，；。][^，。；]+除外", lambda _: "", dice
    )


def _change(statement, pattern, to, dice):
    if not (places := list(re.finditer(pattern, statement))):
        return None
    place = dice.choice(places)
    return statement[: place.start()] + to(place[0]) + statement[place.end() :]
