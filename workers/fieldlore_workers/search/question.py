"""What is asked, apart from the scenario that comes with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_QUESTION_ENDS = re.compile(r"(?<=\?)\s|(?<=？)")
_SENTENCE_ENDS = re.compile(r"(?<=[.!?])\s|(?<=[。！？；])|\n")
# The words with which a Chinese question is put, as against those that say what it is about.
_ASKING = re.compile(
    "怎么办|怎么样|为什么|是不是|能不能|怎么|怎样|如何|什么|哪些|哪里|多久|多少|是否|能否|请问|可以|应该|应当|必须|需要"
    "|进行|时候|情况下|我们|[的了吗呢吧我你他她是有谁哪几]"
)


@dataclass(frozen=True)
class Question:
    asked: str
    scenario: str

    @property
    def whole(self) -> str:
        return f"{self.asked} {self.scenario}".strip()


def parsed(text: str, facts: Sequence[str]) -> Question:
    """Whatever follows the first question mark is scenario. With no question, the facts stand for one."""
    asked, *rest = _QUESTION_ENDS.split(text.strip(), maxsplit=1)
    scenario = "\n".join([*rest, *facts]).strip()
    return Question(asked, scenario) if asked else Question(scenario, "")


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_ENDS.split(text) if sentence.strip()]


def subject_of(text: str) -> str:
    return _ASKING.sub(" ", text)
