"""Reduces a text to its content words and to the marks that a rewording must keep: each "not", "must" and amount."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fieldlore_workers.assertions.units import unit
from fieldlore_workers.assertions.words import stem
from fieldlore_workers.operators.spelling import HAN, respelled

_UNIT = r"°[CF]|%|[A-Za-zµμ][A-Za-z/·]{0,24}(?:-(?:m|lbs?|ft|met\w+)\b)?"
_CUES = {
    "filler": r"\b(?:make sure|be sure|(?:do )?not forget|in order to|1st|2nd)\b|'(?:s|re|ll|ve|d|m)\b"
    r"|的话|[的了请时则就都也把]",
    "exception": r"\b(?:unless|except(?:ing)?|(?:apart|aside) from|other than|exception)\b(?: (?:when|if|for|where)\b)?"
    r"|除非|除外|(?<![解扣删排清消免拆废开切去])除|但是?",
    "negation": r"\b(?:(?:may|can) ?not|under no circumstances|not|never|no|none|nobody|nothing|neither|without"
    r"|avoid(?:s|ed|ing)?|refrain|forbidden|prohibited|do ?nts?)\b"
    r"|不[得要准应可能许]?[当该以]?|禁止|严禁|[切请]?勿|避免|没有?|[未无非]",
    "must": r"\b(?:must|shall|ha(?:ve|s) to|needs? to|required to|mandatory)\b|必须|务必|应当|须",
    "should": r"\b(?:should|ought to|recommend(?:ed|s)?)\b|应该|建议|最好",
    "may": r"\b(?:may|can|could|might|optional(?:ly)?|(?<!not )(?:allowed|permitted) to)\b|可以",
    "before": r"\b(?:before|prior to|until|till)\b|[之以]?前",
    "after": r"\bafter\b|[之以]?后",
    "only": r"\bonly\b|只有|仅",
    "trigger": r"\b(?:if|when|whenever|once|while|during|as soon as|as long as|provided that|in case)\b"
    r"|如果|假如|若|一旦|当",
    "comparison": r"[<>≤≥]",
}
_TOKEN = re.compile(
    "|".join(f"(?P<{sort}>{pattern})" for sort, pattern in _CUES.items())
    + r"|(?P<amount>(?P<money>[$€£¥])?(?P<number>(?:(?<![\w.%])-)?(?:\d{1,30}(?:\.\d{1,30})?|(?<![\w.])\.\d{1,30})))"
    + rf"(?:(?=(?:(?: to | and | or | ?[-–~至到] ?)\d[\d.]{{0,30}})?[ -]?(?P<unit>{_UNIT})))?"
    + rf"|(?P<stop>[,;:.!?。()]|\b(?:then|because|but)\b)|(?P<word>[{HAN}]|[^\W\d_{HAN}]+)",
    re.IGNORECASE,
)
_FILLERS = frozenset(
    "a an the be is are was were been being am do does did to of in at for by with from as and that this these those "  # noqa: SIM905
    "it its you your we our they their them there here please always ever also just will would have has had so any "
    "which who where get gets ensure remember allowed permitted between about 应 要 需 先 再 是 在 和 与 并 且".split()
)
_LONGEST_SCOPE = 60


@dataclass(frozen=True, slots=True)
class Mark:
    sort: str
    value: str  # an amount in SI, or which comparison
    at: int  # how many content words come before it
    scope: tuple[str, ...]  # the content words that it governs


@dataclass(frozen=True, slots=True)
class Gist:
    words: list[str]
    marks: list[Mark]

    def of(self, *sorts: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.sort in sorts]


def gist(text: str) -> Gist:
    tokens = list(_tokens(respelled(text)))
    words: list[str] = []
    marks = []
    for index, (sort, value) in enumerate(tokens):
        if sort == "word":
            words.append(value)
        elif sort != "stop":
            scope = _scope(tokens[index + 1 : index + _LONGEST_SCOPE])
            # "Smoking is forbidden." and "…的除外" govern what comes before them.
            behind = () if scope else _scope(tokens[max(0, index - _LONGEST_SCOPE) : index][::-1])[::-1]
            marks.append(Mark(sort, value, len(words), scope or behind))
    return Gist(words, marks)


def _scope(tokens: list[tuple[str, str]]) -> tuple[str, ...]:
    scope: list[str] = []
    for sort, value in tokens:
        if sort == "stop" and (scope or value != ":"):
            break
        if sort == "word":
            scope.append(value)
    return tuple(scope)


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    unit_end = 0
    for found in _TOKEN.finditer(text):
        if found["amount"]:
            amount, is_measured = _amount(found)
            unit_end = found.end("unit") if is_measured else unit_end
            # A bare "one" is mostly a pronoun or an article. Any other number in its place is still noticed.
            yield from [("amount", amount)] if amount != "1" else []
        elif found.end() <= unit_end or found["filler"]:
            continue
        elif word := (found["word"] or "").casefold():
            yield from [] if word in _FILLERS else [("word", stem(word))]
        else:
            yield str(found.lastgroup), found["comparison"] or found["stop"] or ""


def _amount(found: re.Match[str]) -> tuple[str, bool]:
    number, written = float(found["number"]), found["unit"] or ""
    if found["money"]:
        return f"{number:.12g} {found['money']}", False
    if written not in ("a", "am", "as", "in", "at", "us") and (measure := unit(written)):
        return f"{round(measure.in_si(number), 12):.12g} {measure.dimension}", True
    return (f"{number:.12g} {written}", True) if written in ("workday", "yuan") else (f"{number:.12g}", False)
