"""Tells what a mail's sender wrote from what they quoted, forwarded or signed it with."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

Voice = Literal["sender", "forwarded", "aside"]
_FORWARD = re.compile(r"-{2,20} ?(?:forwarded message|转发)|begin forwarded message", re.IGNORECASE)
_EARLIER_MAIL = re.compile(
    r"-{2,20} ?(?:original message|原始邮件)|(?:from:|发件人[:：]).{1,200}\s(?:sent:|date:|发送时间)", re.IGNORECASE
)
_SIGNATURE = re.compile(r"--$|(?:(?:best|kind|warm) )?regards,?$|sincerely,?$", re.IGNORECASE)
_NOT_SAID = re.compile(r">|on .{5,200} wrote:$|.{5,200}写道[:：]$|sent from my \w+$", re.IGNORECASE)


def voices(lines: Iterable[str], *, forwards: bool) -> Iterator[Voice]:
    """One voice a line. `forwards` says that an earlier mail below is passed on, not answered."""
    said = [line.strip() for line in lines]
    voice: Voice = "sender"
    for line, following in zip(said, [*said[1:], ""], strict=False):
        if _FORWARD.match(line):
            voice, forwards = "forwarded", True
        elif _EARLIER_MAIL.match(f"{line} {following}"):
            voice = "forwarded" if forwards else "aside"
        elif _SIGNATURE.match(line):
            voice = "aside"
        yield "aside" if _NOT_SAID.match(line) else voice
