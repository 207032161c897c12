"""What a caller has said, cut into facts that each say one thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from fieldlore_workers.applicability.phrasing import AUXILIARY, in_second_person, spelt_out, stated
from fieldlore_workers.operators.marks import gist
from fieldlore_workers.operators.spelling import respelled

_MOST_FACTS, _LONGEST = 64, 600
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_ANSWERED = re.compile(r"([^?？]++[?？])\s*+[-:–]?\s*+([^?？]++)")
_YES = re.compile(r"(?i)(?:yes|yeah|yep|y|true|correct|it is(?=\.?$))\b|是(?!否)|对|有$")
_NO = re.compile(r"(?i)(?:no|nope|n|false|not yet|it is not(?=\.?$))\b(?!/)|不是|否|没有|不$|还没")
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|might|may (?:be|have)|whether|unknown|unsure|unclear|no idea"
    r"|not (?:sure|know|certain))\b|不知道|不确定|不清楚|可能|也许"
)
_JOINT = re.compile(
    rf",? (?:but|although|though|because|while) |[，,](?!\d)(?= ?(?:\S+ ){{1,4}}(?:{AUXILIARY}\b|=|\d))|，|但是?"
    rf"|,? and (?=(?:\S+ ){{1,4}}(?:{AUXILIARY}\b|=)|no |\d)"
)
_ASIDE = re.compile(
    r"(?i)\b(?:with|when|while|if|although|though|because|since|now that|given(?: that)?|after"
    r"|(?=(?:without|during) ))\b ?"
)
_ASKING = re.compile(rf"(?i)(?:(?:and|but|so) )?(?:{AUXILIARY}|may|shall|what|how|when|why|which|who|where)\b")
_HAN_ASKING = re.compile("[吗么呢]|是否|能否|可否|如何|多少|能不能|可不可以")
_BOUND = re.compile(r"[<>≤≥\d]")
_SETTING = re.compile(r"(?i)([^=:]+?) ?[=:] ?(?:(true|yes)|false|no)\.?")


@dataclass(frozen=True)
class Fact:
    words: str
    denied: bool = False
    asked: str = ""  # the question that it answers with a yes or a no


@dataclass(frozen=True)
class Situation:
    facts: Sequence[str]
    question: str = ""
    history: Sequence[tuple[str, str]] = ()

    @cached_property
    def known(self) -> list[Fact]:
        """Latest first, since a later fact may correct an earlier one."""
        found = [*_in_text(self.question, is_question=True), *(fact for text in self.facts for fact in _in_fact(text))]
        found += [fact for question, answer in self.history for fact in _answered(question, answer)]
        return [*dict.fromkeys(reversed(found))][:_MOST_FACTS]

    def doing(self, action: str) -> Situation:
        """An action may state facts as a question does: "Fail over with 90 s of lag"."""
        return Situation(self.facts, f"{self.question}\n{action.rstrip('.。!')}?", self.history)


def apart(facts: Sequence[str]) -> tuple[str, list[dict[str, str]]]:
    """The scenario, and the follow-up questions that were answered."""
    read = [(each, _ANSWERED.fullmatch(each.strip())) for each in facts]
    history = [{"question": answered[1], "answer": answered[2]} for _, answered in read if answered]
    return "\n".join(each for each, answered in read if not answered), history


def _in_fact(text: str) -> Iterator[Fact]:
    if answered := _ANSWERED.fullmatch(text.strip()):
        return _answered(answered[1], answered[2])
    return _in_text(text)


def _answered(question: str, answer: str) -> Iterator[Fact]:
    question, answer = question.strip()[:_LONGEST], spelt_out(answer.strip()[:_LONGEST])
    if _DOUBT.search(answer):
        return
    if wanted := re.fullmatch(r"(?i)what(?: is|['’]s| are) (.+)\?|(.+)是多少[?？]", question):
        yield Fact(f"{wanted[1]} is {answer}" if wanted[1] else f"{wanted[2]}为{answer}")
    elif said := _NO.match(answer) or _YES.match(answer):
        yield from _in_text(answer[said.end() :].lstrip(" ,.，。的"))
        yield Fact(stated(question), denied=said.re is _NO, asked=question)
    else:
        yield from _in_text(
            answer if gist(answer).words else f"{_BOUND.split(respelled(stated(question)))[0]} {answer}"
        )


def sentences_of(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(text) if each.strip()]


def _in_text(text: str, *, is_question: bool = False) -> Iterator[Fact]:
    for sentence in (each.strip()[:_LONGEST] for each in sentences_of(text)):
        asks = sentence[-1] in "?？" or (is_question and (_ASKING.match(sentence) or _HAN_ASKING.search(sentence)))
        for part in _asides(sentence) if asks else [sentence]:
            clauses = (each.strip(" .,;。；") for each in _JOINT.split(in_second_person(spelt_out(part))))
            yield from (_fact(clause) for clause in clauses if clause and not _DOUBT.search(clause))


def _asides(question: str) -> list[str]:
    """What a question takes for granted."""
    *leading, last = re.split(r", |，", question.strip(" ?？"))
    told = [each for each in leading if not (_ASKING.match(each) or _HAN_ASKING.search(each))]
    asked = [
        each
        for each in (*leading, last)
        if each not in told and not re.search(r"(?i)\b(?:know|check|tell|see) if", each)
    ]
    told += [aside for each in asked for aside in _ASIDE.split(each)[1:] if not _ASKING.match(aside)]
    return [re.sub(r"(?i)^(?:if|when) |^如果", "", each) for each in told if each.strip()]


def _fact(clause: str) -> Fact:
    if setting := _SETTING.fullmatch(clause):
        return Fact(setting[1].replace("_", " "), denied=not setting[2])
    return Fact(re.sub(r" ?(?<![<>!])=+ ?", " is ", clause.replace("_", " ")))
