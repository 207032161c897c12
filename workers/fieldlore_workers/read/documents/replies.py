"""Tells what a mail's sender wrote from what they quoted, forwarded or signed it with."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

POSTSCRIPT = re.compile(r"(?:P\.? ?){1,3}S(?:\.:?|:| [-–])\s*", re.IGNORECASE)
_FORWARD = re.compile(r"-{2,20} ?(?:forwarded message|转发\w*) ?-*|begin forwarded message:?", re.IGNORECASE)
_EARLIER_MAIL = re.compile(
    r"-{2,20} ?(?:original message|原始邮件)|(?:from:|发件人[:：]).{1,200}\s(?:sent:|date:|发送时间)", re.IGNORECASE
)
_SIGNATURE = re.compile(r"--$|(?:(?:best|kind|warm) )?regards,?$|sincerely,?$", re.IGNORECASE)
_NOT_SAID = re.compile(r">|on .{5,200} wrote:$|.{5,200}写道[:：]$|sent from my \w+$", re.IGNORECASE)
_RULE = re.compile(r"_{20,}|-{5}[^-]{3,40}-{5}")
_LABEL = re.compile(r"(?:^|\s)(?!mailto)(?:[^\W\d]|(?<=\w)-){1,20}\s?(?::(?!//)|：)")
_FROM = re.compile(r"(?:from|von|de|da|van|från|fra|od|от|发件人|差出人)\s?[:：]", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@dataclass(frozen=True, slots=True)
class Voice:
    kind: Literal["sender", "forwarded", "aside"]
    author: str | None = None  # of a forwarded mail


_ASIDE = Voice("aside")


def voices(lines: Iterable[str], *, forwards: bool, wrapped: bool = True) -> Iterator[Voice]:
    """One voice a line.

    `forwards` says that an earlier mail below is passed on, not answered, and `wrapped` that a paragraph runs on
    until an empty line.
    """
    said = [line.strip() for line in lines]
    voice, signed, in_postscript, ruled, header_ends = Voice("sender"), False, False, False, 0
    for number, line in enumerate(said):
        if rule := _FORWARD.match(line):
            voice, forwards, signed = Voice("forwarded"), True, False
        rule = rule or _RULE.match(line)
        ahead = [line[rule.end() if rule else 0 :].strip(), *said[number + 1 : number + 8]]
        ruled = ruled or bool(rule)
        length, author = _header(ahead, ruled=ruled) if number >= header_ends else (0, None)
        if length or (number >= header_ends and _EARLIER_MAIL.match(" ".join(said[number : number + 2]))):
            voice, signed, header_ends = Voice("forwarded", author) if forwards else _ASIDE, False, number + length
        ruled = ruled and not ahead[0]
        signed = signed or bool(_SIGNATURE.match(line))
        in_postscript = bool(POSTSCRIPT.match(line) or (in_postscript and wrapped and line and line != "--"))
        is_furniture = number < header_ends or (rule and not ahead[0]) or _NOT_SAID.match(line)
        yield _ASIDE if is_furniture or (signed and not in_postscript) else voice


def _header(lines: list[str], *, ruled: bool) -> tuple[int, str | None]:
    """How many of the lines are an earlier mail's header, and who wrote that mail.

    In any language it is labelled fields: first the sender, and among the rest a date.
    """
    labelled = list(takewhile(_LABEL.match, lines))
    if labelled and len(_LABEL.findall(labelled[0])) >= 3:  # a page's line breaks are gone
        labelled = labelled[:1]
    fields = _LABEL.split(" ".join(labelled))[1:]
    if not fields or len(fields[0]) > 200:
        return 0, None
    signs = (ruled, bool(_FROM.match(lines[0])), "@" in fields[0], any(map(_YEAR.search, fields[1:])))
    is_header = sum(signs) + (len(fields) >= 3) >= 3 and (signs[1] or signs[2]) and (ruled or len(fields) >= 3)
    return (len(labelled), _name(fields[0])) if is_header else (0, None)


def _name(address: str) -> str | None:
    name = re.split(r"[<\[]", address)[0].strip(' "*')
    return name or address.strip(" <>[]").removeprefix("mailto:") or None
