"""Preference pairs, from what is known of answers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fieldlore_schemas.envelope import derive_id
from fieldlore_schemas.events.calibrations import Origin
from fieldlore_schemas.events.confidence import FieldTerms
from fieldlore_streams.confidence.formulas import relative

Row = Mapping[str, Any]

MARGIN = 0.03  # of utility; a pass against a fail clears it in every built-in field
MOST_TO_A_TASK = 4


@dataclass(frozen=True)
class Pair:
    origin: Origin
    field: str
    prompt: str
    chosen: str
    rejected: str
    rests_on: Sequence[str] = ()

    @property
    def task(self) -> str:
        return task_of(self.prompt)

    @property
    def id(self) -> str:
        return derive_id("y", self.origin, self.field, self.task, self.chosen, self.rejected)


def task_of(prompt: str) -> str:
    """Case, spacing and closing punctuation make no new task."""
    return derive_id("k", re.sub(r"\s+", " ", unicodedata.normalize("NFKC", prompt).casefold()).strip(" ?.!。"))


def utility_of(answer: Row, terms: FieldTerms) -> float:
    """From the answer's own result. Curiosity is the agent's and not an answer's, so it is left out."""
    efficacy = 0.5 if answer["baseline_ratio"] is None else relative(answer["baseline_ratio"])
    confidence = answer["pass_rate"] * (1 - min(1, answer["contradiction_penalty"] * terms.multiplier))
    return float(terms.efficacy_weight * efficacy + terms.confidence_weight * confidence)


def from_scores(answers: Iterable[Row], fields: Mapping[str, FieldTerms]) -> Iterator[Pair]:
    """Each task's best wording against its worst ones. An answer that was given twice counts by its mean."""
    tasks: dict[tuple[str, str], dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for answer in answers:
        tasks[answer["field"], task_of(answer["prompt"])][answer["draft"].strip()].append(answer)
    for (field, _), said in tasks.items():
        utility = {text: sum(utility_of(each, fields[field]) for each in own) / len(own) for text, own in said.items()}
        *others, best = sorted(said, key=utility.__getitem__)
        for worse in (each for each in others[:MOST_TO_A_TASK] if utility[best] - utility[each] > MARGIN):
            rests_on = sorted({*said[best][0]["rests_on"], *said[worse][0]["rests_on"]})
            yield Pair("scores", field, said[best][0]["prompt"], best, worse, rests_on)


def from_corrections(corrected: Iterable[Row]) -> Iterator[Pair]:
    """The answer with each wrong sentence put right, against the answer as it was."""
    answers = defaultdict(list)
    for each in corrected:
        answers[each["interaction_id"]].append(each)
    for own in answers.values():
        first, mended = own[0], own[0]["draft"]
        for each in own:
            mended = mended.replace(each["said"], each["against"])
        if mended != first["draft"]:
            rests_on = sorted({owner for each in own for owner in each["rests_on"]})
            yield Pair("correction", first["field"], first["prompt"], mended.strip(), first["draft"].strip(), rests_on)


def from_replies(replies: Iterable[Row]) -> Iterator[Pair]:
    for each in replies:
        if (
            each["answer"].strip() not in ("", each["draft"].strip())
            and each["draft"].strip()
            and each["pass_rate"] < 1
        ):
            rests_on = [*each["rests_on"], each["id"], each["record_id"]]
            yield Pair(
                "expert", each["field"], each["question"], each["answer"].strip(), each["draft"].strip(), rests_on
            )
