"""Answers a question from a rule's text: yes, no, or a question back.

A rule that is read from prose is seldom read perfectly, so a few fitted weights have the last word. They take the
weighing's result together with signs of what it may have missed.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from scipy.special import expit

from fieldlore_workers.applicability.rules import rule_of
from fieldlore_workers.applicability.signs import Signs, signs_of
from fieldlore_workers.applicability.situation import Situation
from fieldlore_workers.applicability.weigher import Weigher
from fieldlore_workers.extract.labeller import Labeller

SHIPPED = Path(__file__).with_name("weights.json")

Weights = dict[str, dict[str, float]]


def applies(
    weigher: Weigher, labeller: Labeller, rule: str, question: str, scenario: str, history: list[dict[str, str]]
) -> dict[str, Any]:
    if not rule.strip():
        raise ValueError("The rule is empty. Give the text that the question is about.")
    signs = signs_for(weigher, labeller, rule, question, scenario, history)
    answer = decide(signs, _shipped())
    return {"answer": answer, "follow_up": signs.follow_up if answer == "ask" else None}


def signs_for(
    weigher: Weigher, labeller: Labeller, rule: str, question: str, scenario: str, history: list[dict[str, str]]
) -> Signs:
    situation = Situation([scenario], question, [(each["question"], each["answer"]) for each in history])
    return signs_of(weigher, rule_of(weigher.meanings, labeller, rule, question), situation)


def decide(signs: Signs, weights: Weights) -> str:
    ask, yes = (
        float(expit(sum(weights[name][sign] * value for sign, value in values.items())))
        for name, values in (("ask", signs.of_asking), ("yes", signs.of_yes))
    )
    return "ask" if ask > (1 - ask) * max(yes, 1 - yes) else "yes" if yes >= 0.5 else "no"


@cache
def _shipped() -> Weights:
    return dict(json.loads(SHIPPED.read_text()))
