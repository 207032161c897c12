"""Mail, with its attachments."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from itertools import count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fieldlore_schemas.passages import Block, Passage
from fieldlore_schemas.reading import Reading
from fieldlore_workers.read import Unreadable, read
from fieldlore_workers.read.documents.html import page
from fieldlore_workers.read.documents.parts import (
    Part,
    has_marker,
    one_after_another,
    passages,
    prose,
    tidy,
    title_from,
)
from fieldlore_workers.read.documents.replies import POSTSCRIPT, Voice, voices
from fieldlore_workers.read.limits import ATTACHMENT_DEPTH
from fieldlore_workers.read.writer import Piece, written

_FORWARDED = re.compile(r"(?:fwd?|wg|tr|rv|enc) ?:|转发", re.IGNORECASE)


def read_mail(path: Path, name: str, reading: Reading) -> Iterator[Passage]:
    return _mail(message_from_bytes(path.read_bytes(), policy=policy.default), name, reading, 0)


def _mail(message: EmailMessage, name: str, reading: Reading, depth: int) -> Iterator[Passage]:
    if not any(header in message for header in ("From", "To", "Subject", "Date", "Content-Type")):
        raise Unreadable(f"{name} has no mail headers. Save it again from the mail program, or publish it as text.")
    subject, body = tidy(str(message.get("Subject", ""))), message.get_body(("html", "plain"))
    heard = [] if body is None else _body(body, name, forwards=bool(_FORWARDED.match(subject)))
    said = [(_unlabelled(part), voice) for part, voice in heard]
    sender, date = _sender(message), _date(message)
    parts = [
        replace(part, practitioner=sender, happened_at=date)
        if voice.kind == "sender"
        else replace(part, aside=part.aside or voice.kind == "aside", practitioner=voice.author)
        for part, voice in [(Part(subject, "subject", "heading"), Voice("sender")), *said]
    ]
    attached = (_attachment(part, number, reading, depth + 1) for number, part in enumerate(_others(message, body), 1))
    return one_after_another([passages(parts, subject or title_from(name)), *attached])


def _sender(message: EmailMessage) -> str | None:
    addresses = getattr(message["From"], "addresses", ())
    return tidy(addresses[0].display_name or addresses[0].addr_spec) if addresses else None


def _date(message: EmailMessage) -> datetime | None:
    date: datetime | None = getattr(message["Date"], "datetime", None)
    return date and date.replace(tzinfo=date.tzinfo or UTC)


def _body(body: Any, name: str, *, forwards: bool) -> list[tuple[Part, Voice]]:
    text = _text(body)
    if body.get_content_subtype() == "plain":
        return list(_plain(text.splitlines(), forwards))
    _, parts = page(text, name, quotations_aside=not forwards)
    heard = voices((part.words for part in parts), forwards=forwards, wrapped=False)
    return list(zip(parts, heard, strict=True))


def _unlabelled(part: Part) -> Part:
    """A postscript's "P.S." would hide the verb that its advice opens with."""
    label = POSTSCRIPT.match(part.words)
    return replace(part, words=part.words[label.end() :]) if label else part


def _text(part: Any) -> str:
    """Mail that names no encoding is UTF-8 in practice, and much that names GB2312 uses its superset."""
    charset = part.get_content_charset("utf-8")
    return str(part.get_payload(decode=True), {"gb2312": "gb18030"}.get(charset, charset), "replace")


def _plain(lines: list[str], forwards: bool) -> Iterator[tuple[Part, Voice]]:
    numbers = count(1)
    heard = zip(lines, voices(lines, forwards=forwards), strict=True)
    for (voice, is_text), run in groupby(heard, lambda pair: (pair[1], bool(pair[0].strip()))):
        paragraphs: list[list[str]] = []
        for line, _ in run if is_text else ():
            if not paragraphs or has_marker(line.lstrip()) or POSTSCRIPT.match(line):
                paragraphs.append([])
            paragraphs[-1].append(line)
        yield from ((prose(tidy(" ".join(held)), f"paragraph {next(numbers)}"), voice) for held in paragraphs)


def _others(part: Any, body: Any) -> Iterator[Any]:
    """Every part but the body and its alternatives."""
    if part.get_content_maintype() == "multipart":
        children = list(part.iter_parts())
        if part.get_content_subtype() == "alternative":
            children = [child for child in children if any(inner is body for inner in child.walk())] or children[-1:]
        for child in children:
            yield from _others(child, body)
    elif part is not body:
        yield part


def _attachment(part: Any, number: int, reading: Reading, depth: int) -> Iterator[Passage]:
    ending = mimetypes.guess_extension(part.get_content_type()) or ".bin"
    name = tidy(part.get_filename() or "")[-200:] or f"{number}{ending}"
    where = f"attachment {name}"
    return one_after_another(_or_why_not(_opened(part, name, reading, depth), where, number))


def _or_why_not(attached: Iterable[Passage], where: str, number: int) -> Iterator[Iterable[Passage]]:
    yield written([Piece(f"[{where}]", Block(0, 0, "paragraph", where, aside=True), label="\n")])
    try:
        for passage in attached:
            blocks = (
                replace(block, where=f"{where}, {block.where}", case=f"attachment {number} {block.case}".strip())
                for block in passage.blocks
            )
            yield [replace(passage, blocks=tuple(blocks))]
    except (Unreadable, LookupError) as refusal:  # the second is an attached mail's unknown encoding
        yield passages([Part(f"The {where} was not read. {refusal}", where, aside=True)], "")


def _opened(part: Any, name: str, reading: Reading, depth: int) -> Iterator[Passage]:
    if depth > ATTACHMENT_DEPTH:
        raise Unreadable(f"It is attached more than {ATTACHMENT_DEPTH} mails deep. Publish it on its own.")
    if part.get_content_type() == "message/rfc822":
        yield from _mail(part.get_content(), name, reading, depth)
        return
    content = part.get_payload(decode=True) or b""
    if name.lower().endswith(".eml"):
        yield from _mail(message_from_bytes(content, policy=policy.default), name, reading, depth)
        return
    with TemporaryDirectory() as folder:
        path = Path(folder, "attachment")  # the sender's name for it never reaches the disk
        path.write_bytes(content)
        yield from read(path, name, reading)
