"""What a column's header says of it."""

import re
import unicodedata

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+|%")

TEXT = re.compile(
    r"(?:^|_)(?:text|body|content|note|narrative|comment|remark|lesson|recommendation|description|advice|answer"
    r"|resolution|synopsis|abstract|finding|rule|tip|guidance|action_taken|root_cause|workaround"
    r"|action|solution|fix|fixe|remedy|remedie|remediation|mitigation|countermeasure|instruction)s?(?:_s|_learn\w+)?$"
    r"|内容|描述|备注|建议|经验|教训"
)
CONDITION = re.compile(r"^(?:if|when|(?:pre)?conditions?|triggers?|条件)$")
ACTION = re.compile(
    r"(?:^|_)(?:actions?|solution|fix|remedy|remediation|mitigation|response|advice|recommendation|rule)$"
    r"|^(?:then|do|what_to_do|措施)$"
)
TITLE = re.compile(r"^(?:\w+_)?(?:title|subject|headline|question|标题|主题)$")
PRACTITIONER = re.compile(
    r"^(?:author|owner|practitioner|expert|reporter|engineer|technician|clinician|analyst|assignee|assigned_to|reviewer"
    r"|(?:reported|written|created|submitted|recorded|resolved|fixed|logged|raised)_by|作者|负责人|报告人|记录人)"
    r"(?:_name|_id)?$"
)
_RANKS = (  # whoever is not listed did the work or wrote it up, and comes second
    (0, re.compile(r"resolved|fixed")),
    (2, re.compile(r"owner|负责人")),
    (3, re.compile(r"report|created|submitted|recorded|logged|raised|报告人|记录人")),
    (4, re.compile(r"reviewer")),
)
DATE = re.compile(
    r"(?:^|_)(?:date|datetime|timestamp)(?:_|$)|^(?:created|occurred|happened|reported|opened)(?:_at|_on)?$|日期"
)
# What exports write for no value. "Na" and "Nan" are left out, being names.
_BLANKS = (
    "na",
    "n/a",
    "n.a.",
    "#n/a",
    "<na>",
    "nan",
    "null",
    "(null)",
    "none",
    "nil",
    "undefined",
    "-",
    "--",
    "–",
    "—",
)
_NOBODY = ("unknown", "unassigned", "not assigned", "not applicable", "nobody", "anonymous", "tbd", "tba", "无")
BLANKS = frozenset({*_BLANKS, *map(str.upper, _BLANKS), "NaN", "NaT", "N/a", "Null", "None", "Nil", "\\N"})


def key(header: str) -> str:
    """ "Pass Rate", "PASS_RATE" and "passRate" are all "pass_rate"."""
    return "_".join(_WORD.findall(_CAMEL.sub(" ", unicodedata.normalize("NFKC", header)).casefold()))


def credit(header: str) -> tuple[int, bool]:
    """Sorts the columns of people: who did the work before who reported it, and a name before an id."""
    return next((rank for rank, role in _RANKS if role.search(key(header))), 1), key(header).endswith("_id")


def person(value: str) -> str | None:
    """None for a placeholder, or for what is a sentence rather than a name."""
    words = value[:200].split()
    name = " ".join(words)
    if name in BLANKS or name.casefold() in _NOBODY or not any(map(str.isalnum, name)):
        return None
    is_sentence = len(words) > 2 and words[-1].islower() and name.endswith((".", "!", "?"))
    return None if is_sentence or "。" in name or len(words) > 7 or len(name) > 100 else name


def is_familiar(header: str) -> bool:
    if len(header) > 40 or len(header.split()) > 3:
        return False
    return any(pattern.search(key(header)) for pattern in (TEXT, TITLE, PRACTITIONER, DATE))
