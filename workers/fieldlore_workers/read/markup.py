"""Sheds inline Markdown, leaving the words that a reader of the rendered page sees."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from fieldlore_workers.read.superscripts import Raised, on_the_line

_INLINE = MarkdownIt("commonmark")
_MARKED = re.compile(r"[*_`\[<>\\&{]")
_QUOTE_MARKS = re.compile(r"(?<=[\r\n])[ \t]*>[> \t]*")
# Attribute lists, site templates, MDX comments, footnote marks and task boxes, which CommonMark leaves as text.
_EXTENSIONS = re.compile(r"\{[:#][^{}]*\}|\{\{[<%][^{}]*\}\}|\{/\*[^{}]*\}|\[\^\w+\]|^\[[ xX]\] ")
_REFERENCE_LINK = re.compile(r"\[([^\[\]]+)\]\[[^\[\]]*\]")
# Emphasis that spans several sentences leaves half a pair in each.
_HALF_EMPHASIS = re.compile(r"\*{2,3}(?=[^\W\d])|(?<=[^\s\d/])\*{2,3}(?!/)|^[*_](?=[A-Z\"])|(?<=[.!?:\"。])[*_]{1,3}$")
# Any other tag is more likely a placeholder, as in "drain <node>".
_LAYOUT_TAG = re.compile(
    r"<!--|</?(?:a|b|i|u|p|em|strong|span|div|br|hr|img|code|kbd|su[bp]|[ou]l|li|t[dhr]|table|tbody|thead|h\d"
    r"|small|center|details|summary|input|label|iframe|font)[\s/>]",
    re.IGNORECASE,
)


def plain(source: str, *, markdown: bool = True) -> str:
    if markdown and _MARKED.search(source):
        tokens = _INLINE.parseInline(_QUOTE_MARKS.sub("", source))[0].children or []
        source = on_the_line(_runs(tokens))
    return " ".join(source.split())


def _runs(tokens: list[Token]) -> Iterator[str]:
    is_raised = False
    for token in tokens:
        if token.type == "html_inline" and token.content.lower().startswith(("<sup", "</sup")):
            is_raised = token.content[1] != "/"
        yield Raised(_words(token)) if is_raised else _words(token)


def _words(token: Token) -> str:
    match token.type:
        case "text":
            return _HALF_EMPHASIS.sub("", _REFERENCE_LINK.sub(r"\1", _EXTENSIONS.sub("", token.content)))
        case "code_inline":
            return token.content
        case "html_inline" if not _LAYOUT_TAG.match(token.content):
            return token.content
        case "html_inline":
            return " " if token.content.lower().startswith(("<br", "<li", "<p", "<td")) else ""
        case "softbreak" | "hardbreak":
            return " "
    return ""
