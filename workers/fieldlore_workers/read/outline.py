"""Finds the blocks of a text, and the headings that each stands under."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from pathlib import PurePath

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from fieldlore_schemas.passages import Block, Role
from fieldlore_schemas.reading import DateOrder
from fieldlore_workers.read.cut import pieces
from fieldlore_workers.read.markup import plain
from fieldlore_workers.read.tables.dates import moment, settled

# Every block and topic repeats its headings, so a page mistaken for one must not be copied whole.
_LONGEST_HEADING = 200
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline").use(front_matter_plugin).use(admon_plugin)
# In plain text an indent is only an indent.
_PLAIN = MarkdownIt("commonmark").disable(["inline", "code", "html_block", "reference"]).use(front_matter_plugin)
# The parser takes many times the memory of its text, so plain text, which may be a huge log, is parsed in stretches.
_STRETCH = 1_000_000
_BETWEEN_PARAGRAPHS = [re.compile(rf".*{place}", re.DOTALL) for place in (r"\n\r?\n(?=\w)", r"\n", r"\s")]
# The parser would take seconds over a picture that is embedded as a reference. Without it, lines keep their numbers.
_PICTURE = re.compile(r"(?m)^(\[[^\]\n]{1,100}\]: <?data:image/)[^\s>]+")
_NEW_LINE = re.compile(r"\r\n?|\n")
_NOT_PROSE = re.compile(r"\s*<(?:!|\?|script|style|pre)", re.IGNORECASE)


def outline(text: str, name: str, *, markdown: bool, date_order: DateOrder = "unstated") -> Iterator[Block]:
    walk = None
    for start, end in [(0, len(text))] if markdown else pieces(text, 0, len(text), _STRETCH, _BETWEEN_PARAGRAPHS):
        tokens = (_MARKDOWN if markdown else _PLAIN).parse(_PICTURE.sub(r"\1", text[start:end]))
        walk = walk or _begin(text, tokens, name, date_order)
        walk.turn_to(start, end)
        for token in tokens:
            yield from walk.visit(token)


def _begin(text: str, tokens: list[Token], name: str, date_order: DateOrder) -> _Walk:
    matter = _front_matter(tokens)
    # YAML lets an emoji be escaped as two surrogates, which Python keeps apart.
    named = (matter.get("title") or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    title = named or _first_h1(tokens) or _in_words(PurePath(name).stem)
    date = matter.get("date", "")
    return _Walk(text, title[:_LONGEST_HEADING], moment(date, settled([(f"{name}, front matter", date)], date_order)))


def _front_matter(tokens: list[Token]) -> dict[str, str]:
    if not tokens or tokens[0].type != "front_matter":
        return {}
    try:
        matter = yaml.load(tokens[0].content, yaml.BaseLoader)  # this loader builds only strings, lists and dicts
    except yaml.YAMLError, RecursionError:
        return {}
    entries = matter.items() if isinstance(matter, dict) else ()
    return {key.lower(): " ".join(value.split()) for key, value in entries if isinstance(value, str)}


def _first_h1(tokens: list[Token]) -> str:
    return next((_heading(inline) for opener, inline in pairwise(tokens) if opener.tag == "h1"), "")


def _in_words(stem: str) -> str:
    words = re.sub(r"[-_\s]+", " ", stem).strip()
    return words[:1].upper() + words[1:]


def _heading(inline: Token) -> str:
    return plain(inline.content[: 5 * _LONGEST_HEADING])[:_LONGEST_HEADING]


def _letters(heading: str) -> str:
    return re.sub(r"\W", "", heading).casefold()


@dataclass
class _Walk:
    """The parser gives lines, not offsets, so each block's words are looked up in its lines, left to right."""

    text: str
    title: str
    happened_at: datetime | None
    lines: list[int] = field(default_factory=list)  # where those of this stretch start, and then its end
    lines_before: int = 0
    cursor: int = 0
    inside: list[Token] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)  # by tag: h1 to h6
    columns: list[str] = field(default_factory=list)
    column: int = 0
    item_begins: bool = False

    def turn_to(self, start: int, end: int) -> None:
        self.lines_before += len(self.lines[1:-1])
        self.lines = [start, *(found.end() for found in _NEW_LINE.finditer(self.text, start, end)), end]

    def visit(self, token: Token) -> Iterator[Block]:
        if token.nesting == 1:
            self._enter(token)
        elif token.nesting == -1:
            self.inside.pop()
        elif token.type == "inline":
            yield from self._prose(token)
        elif token.type in ("fence", "code_block", "html_block"):
            is_prose = token.type == "html_block" and not _NOT_PROSE.match(token.content)
            yield from self._blocks(token, "paragraph" if is_prose else "code")

    def _enter(self, token: Token) -> None:
        self.inside.append(token)
        match token.type:
            case "list_item_open":
                self.item_begins = True
            case "table_open":
                self.columns = []
            case "tr_open":
                self.column = 0

    def _prose(self, token: Token) -> Iterator[Block]:
        tag = self.inside[-1].tag
        if self.inside[-1].type == "heading_open":
            self.sections = {above: words for above, words in self.sections.items() if above < tag}
            yield from self._blocks(token, "heading")
            if _letters(words := _heading(token)) not in ("", _letters(self.title)):
                self.sections[tag] = words
        elif tag == "th":
            self.columns.append(_heading(token))
        elif tag == "td":
            yield from self._blocks(token, "cell", self.columns[self.column])
            self.column += 1
        else:
            yield from self._blocks(token, self._role())

    def _role(self) -> Role:
        if self.item_begins and (lists := [token.tag for token in self.inside if token.tag in ("ol", "ul")]):
            return "step" if lists[-1] == "ol" else "item"
        return "note" if any(token.type == "admonition_open" for token in self.inside) else "paragraph"

    def _blocks(self, token: Token, role: Role, column: str = "") -> Iterator[Block]:
        self.item_begins = False
        headings = tuple(filter(None, (self.title, *self.sections.values(), column)))
        depth = sum(opener.tag == "li" for opener in self.inside) - (role in ("item", "step"))
        for start, end in pieces(self.text, *self._locate(token, role)):
            where = f"line {self.lines_before + bisect_right(self.lines, start)}"
            yield Block(start, end, role, where, headings, depth, happened_at=self.happened_at)

    def _locate(self, token: Token, role: Role) -> tuple[int, int]:
        content = token.content.replace("|", r"\|") if role == "cell" else token.content
        rows = [row.strip() for row in content.split("\n") if row.strip()]
        if not rows or not token.map:
            return 0, 0
        first, limit = self.lines[token.map[0] + (token.type == "fence")], self.lines[token.map[1]]
        start = self.text.find(rows[0], max(first, self.cursor), limit)
        if start < 0:  # words that the parser supplied, such as an admonition's default title
            return 0, 0
        last = start if len(rows) == 1 else self.text.rfind(rows[-1], start, limit)
        self.cursor = last + len(rows[-1]) if last >= 0 else limit
        return start, self.cursor
