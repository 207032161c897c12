"""Real questions with short answers, from MMLU-Pro (Wang et al., Apache-2.0), each in two wordings."""

import json
import random
import re
import zlib
from dataclasses import dataclass

from tests.conftest import SHARED

OPTIONS = 4
FRAMES = (
    "Someone has asked me this: {question} It should be one of {options}. Which is it?",
    "The choices are {options}. Now tell me: {question}",
    "Help me with a quiz. {question} Pick from {options}.",
)
SWAPS = {
    "which of the following": "which one of these",
    "what is": "tell me what's",
    "is called": "goes by the name",
    "known as": "called",
    "according to": "in the view of",
    "most likely": "most probably",
    "approximately": "roughly",
    "describes": "characterises",
    "refers to": "means",
    "used": "employed",
    "main": "chief",
    "following": "listed",
}


@dataclass(frozen=True)
class Question:
    field: str
    asked: str
    reworded: str  # by rule: another frame, other stock phrases, and the options in another order
    right: str
    wrong: list[str]

    def is_right(self, answer):
        """It names the right option, and no other."""
        said = _bare(answer)
        return _bare(self.right) in said and not any(_bare(each) in said for each in self.wrong)


def questions(seed, for_tuning=False):
    """Settings are chosen on one half, and measured on the other."""
    dice, found = random.Random(seed), []
    for row in map(json.loads, (SHARED / "data/labelled/model-outcomes/dev.jsonl").read_text().splitlines()):
        options = [each.strip() for each in row["options"]]
        right = options.pop(ord(row["answer"]) - ord("A"))
        wrong = [each for each in options if _bare(each) not in _bare(right) and _bare(right) not in _bare(each)]
        wrong = dice.sample(wrong, OPTIONS - 1) if len(wrong) >= OPTIONS - 1 else []
        is_wordy = all(re.search("[A-Za-z]{3}", each) and len(each) < 60 for each in (right, *wrong))
        if wrong and is_wordy and len(row["question"]) < 250:
            found.append(_question(row, right, wrong, dice))
    shuffled = dice.sample(found, len(found))
    return [each for each in shuffled if (zlib.crc32(each.asked.partition("\n")[0].encode()) % 2 == 0) == for_tuning]


def _question(row, right, wrong, dice):
    text, listed = row["question"].strip(), dice.sample([right, *wrong], OPTIONS)
    other = re.sub(rf"\b({'|'.join(SWAPS)})\b", lambda found: SWAPS[found[0].lower()], text, flags=re.IGNORECASE)
    shift = dice.randrange(1, OPTIONS)
    options = "; ".join(f'"{each}"' for each in [*listed[shift:], *listed[:shift]])
    asked = "\n".join([text, *(f"- {each}" for each in listed), "Answer with the right option alone."])
    return Question(row["field"], asked, dice.choice(FRAMES).format(question=other, options=options), right, wrong)


def _bare(text):
    return f" {' '.join(re.findall(r'[^\W_]+', text.lower()))} "
