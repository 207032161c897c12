"""What a column's header says of it."""

import re
import unicodedata

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+|%")

TEXT = re.compile(
    r"(?:^|_)(?:text|body|content|note|narrative|comment|remark|lesson|recommendation|description|advice|answer"
    r"|resolution|synopsis|abstract|finding|rule|tip|guidance|action_taken|root_cause|workaround)s?(?:_s|_learn\w+)?$"
    r"|内容|描述|备注|建议|经验|教训"
)
TITLE = re.compile(r"^(?:\w+_)?(?:title|subject|headline|question|标题|主题)$")
PRACTITIONER = re.compile(
    r"^(?:author|owner|practitioner|expert|reporter|engineer|technician|clinician|analyst|assignee|reviewer"
    r"|(?:reported|written|created|submitted|recorded|resolved|logged|raised)_by|作者|负责人|报告人|记录人)"
    r"(?:_name|_id)?$"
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
BLANKS = frozenset({*_BLANKS, *map(str.upper, _BLANKS), "NaN", "NaT", "N/a", "Null", "None", "Nil", "\\N"})


def key(header: str) -> str:
    """ "Pass Rate", "PASS_RATE" and "passRate" are all "pass_rate"."""
    return "_".join(_WORD.findall(_CAMEL.sub(" ", unicodedata.normalize("NFKC", header)).casefold()))


def is_familiar(header: str) -> bool:
    if len(header) > 40 or len(header.split()) > 3:
        return False
    return any(pattern.search(key(header)) for pattern in (TEXT, TITLE, PRACTITIONER, DATE))
