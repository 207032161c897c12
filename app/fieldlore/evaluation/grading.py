"""Scoring one answer: against a known one, or by a judge that is not told which arm wrote it."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from statistics import fmean

from fieldlore.agent.upstream import Json, UpstreamFailure

RUBRIC = ("correctness", "evidence", "boundaries", "conditions", "completeness", "actionability", "clarity")
CITATION = re.compile(r" ?\[\d+(?:, ?\d+)*\]| ?\(fieldlore [^)]*\)")


def against_known(said: str, answer: str, options: Sequence[str]) -> float:
    """With options, the first that it names counts. Without, it must hold the answer's words."""
    text = _bare(CITATION.sub("", said))
    named = sorted((text.find(_bare(each)), -len(each), each) for each in options or [answer] if _bare(each) in text)
    return float(bool(named) and _bare(named[0][2]) == _bare(answer))


def to_judge(question: str, said: str, sources: Sequence[str]) -> list[Json]:
    """Every arm's answer is held against the same sources, and without its citations, which would give the arm away."""
    quoted = json.dumps(
        {"question": question, "sources": sources, "answer": CITATION.sub("", said)}, ensure_ascii=False
    )
    return [
        {"role": "system", "content": files(__package__).joinpath("rubric.md").read_text("utf-8")},
        {"role": "user", "content": quoted},
    ]


def by_rubric(verdict: str) -> float:
    marks = [re.search(rf'(?i)"{name}"\s*:\s*"?(\d{{1,3}})\b', verdict) for name in RUBRIC]
    if len(given := [int(mark[1]) for mark in marks if mark and int(mark[1]) <= 100]) < len(RUBRIC):
        raise UpstreamFailure("the judge did not mark every part of the rubric")
    return fmean(given) / 100


def _bare(text: str) -> str:
    words = re.findall(r"[\u4e00-\u9fff]|-?\d+(?:\.\d+)?|[^\W\d_\u4e00-\u9fff]+", text.casefold())
    return f" {' '.join(words)} "
