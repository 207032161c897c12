"""Finds the name with which a line of a transcript opens."""

import re
from dataclasses import dataclass

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read.voices.speakers import is_part

TIME = r"(?:\\?[\[(])?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\\?[\])])?"
_LABEL = re.compile(
    rf"[ \t>]{{0,8}}(?P<before>{TIME}[ \t]{{1,4}}(?:[-–] )?)?(?:\*\*|__)?"
    r"(?P<name>[^\W\d_][\w.'’\u0300-\u036f-]{0,30}?(?:,?[ \xa0][\w.'’\u0300-\u036f-]{1,30}?){0,3}?"
    r"(?: \([^\W\d][^()\n]{0,30}\))?)"
    rf"(?:\*\*|__)?(?P<after> {TIME})?(?:\*\*|__)?[ \xa0]?(?::(?:\*\*|__)?(?=\s|$)|：(?:\*\*|__)?)[ \t\xa0]*"
)
_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "la", "le", "van", "von"}
# What documents, rather than people, are labelled with.
_CAPTION = re.compile(
    r"(?:note|nb|ps|warning|caution|danger|important|tip|hint|remember|example|step|option|case|rule|summary|title"
    r"|date|time|location|subject|topic|agenda|attendee|participants|author|source|status|action|decision|update|todo"
    r"|problem|issue|symptom|cause|fix|solution|resolution|impact|result|reason|why|what|when|how|who|where|do|don't"
    r"|good|bad|pro|con|before|after|input|output|description|context|goal|lesson|recommendation|finding|plan|risk"
    r"|first|second|third|then|finally|exception|error|info|warn|debug|trace|fatal)s?(?: \w+)?"
    r"|注意?|警告|提示|备注|说明|例如|问题|原因|措施|结论|时间|地点|标题|日期",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Label:
    name: str
    start: int
    end: int
    is_timed: bool


def label_at(text: str, start: int, end: int) -> Label | None:
    found = _LABEL.match(text, start, end)
    if not found:
        return None
    name = " ".join(found["name"].split())
    if not is_part(name) and _CAPTION.fullmatch(name):
        return None
    return Label(name, start, found.end(), bool(found["before"] or found["after"]))


def speakers_among(names: list[str], reading: Reading) -> set[str]:
    """The labels that could be people. A clause before a colon, as in "the point is:", could not."""
    named = {name.strip().casefold() for name in reading.interviewers}
    once, again = set[str](), set[str]()
    for name in names:
        (again if name in once else once).add(name)
    handles = {name for name in again if " " not in name}
    if sum(is_part(name) for name in names) > len(names) / 3:  # among parts, a word used once is a caption
        once = again | {name for name in once if is_part(name) or " " in name}
    return handles | {name for name in once if name.casefold() in named or is_part(name) or _is_name(name)}


def _is_name(label: str) -> bool:
    words = label.partition(" (")[0].split()
    if "\u3400" <= label[0] <= "\u9fff":
        return len(words[0]) <= 4
    return all(word in _PARTICLES or (word[0].isalpha() and not word[0].islower()) for word in words)
