"""Turns pages into passages: sets running headers aside, and mends sentences that cross a column or a page."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from fieldlore_schemas.passages import Passage
from fieldlore_workers.read.documents.lines import Line, as_part, ends_sentence, joined, nested, paragraphs, sizes
from fieldlore_workers.read.documents.parts import Outline, Part, one_after_another
from fieldlore_workers.read.writer import written

_MARGIN = 0.16  # of the page's height
_AHEAD = 2  # left and right pages may have different headers
# A scanned page takes seconds, and whoever waits for passages must see that reading goes on.
_PAGES_A_STRETCH, _COST_OF_A_SCAN = 40, 10
_FULL_STOP = re.compile(
    r"(?<!\b[A-Za-z]\.[a-z])(?<!\b(?:Dr|Mr|Ms|No|St|vs|cf))(?<!\b(?:Mrs|Fig))[.!?][\"”’)]?(?= [\"“(]?(?P<next>\w))"
)
_PAGE_NUMBER = re.compile(r"[-– ]{0,2}(?:page |第 ?)?#(?: ?(?:of|/) ?#)?(?: ?页)?[-– ]{0,2}")


@dataclass(frozen=True, slots=True)
class Page:
    where: str
    height: float
    lines: Sequence[Line]
    tables: Sequence[tuple[float, Sequence[Part]]] = ()  # each with its distance from the top
    scanned: bool = False


def paged(pages: Iterable[Page], title: str) -> Iterator[Passage]:
    outline = Outline(title)
    return one_after_another(written(outline.pieces(parts)) for parts in _stretches(pages))


def _stretches(pages: Iterable[Page]) -> Iterator[list[Part]]:
    habits, parts, cost = _Habits(), list[Part](), 0
    for page in habits.learning(pages):
        parts += habits.parts(page)
        cost += _COST_OF_A_SCAN if page.scanned else 1
        if cost >= _PAGES_A_STRETCH:
            yield _mended(parts)
            parts, cost = [], 0
    yield _mended(parts)


def _mended(parts: list[Part]) -> list[Part]:
    mended: list[Part] = []
    unfinished = None
    for part in parts:
        if unfinished is not None and part.role == "paragraph" and not part.aside and _resumes(part.words):
            begun = mended[unfinished]
            end = _sentence_end(part.words) if part.where != begun.where else len(part.words)
            mended[unfinished] = replace(begun, words=joined(begun.words, part.words[:end]))
            if end == len(part.words):
                unfinished = unfinished if _breaks_off(mended[unfinished]) else None
                continue
            part = replace(part, words=part.words[end:].lstrip())  # the rest is cited by its own page
        mended.append(part)
        if not part.aside:
            unfinished = len(mended) - 1 if _breaks_off(part) else None
    return mended


def _sentence_end(words: str) -> int:
    ends = (found.end() for found in _FULL_STOP.finditer(words) if found["next"].isupper())
    return next(ends, len(words))


def _breaks_off(part: Part) -> bool:
    is_prose = part.role in ("paragraph", "item", "step")
    return is_prose and 30 < len(part.words) < 5000 and not ends_sentence(part.words)


def _resumes(words: str) -> bool:
    return words[:1].islower() and not words.startswith(("http", "www."))


def _pattern(line: Line, page: Page) -> str:
    """What a line in the top or bottom margin says, apart from its numbers."""
    in_margin = line.bottom < page.height * _MARGIN or line.top > page.height * (1 - _MARGIN)
    return re.sub(r"\d+", "#", line.words.casefold()) if in_margin else ""


def _line_numbers(page: Page) -> set[Line]:
    """Transcripts and contracts count their lines, left of all else."""
    edge = min((line.left for line in page.lines if not line.words.isdecimal()), default=0)
    numbers = {line for line in page.lines if line.words.isdecimal() and line.right <= edge}
    return numbers if len(numbers) >= 10 else set()


@dataclass
class _Habits:
    """What a document does on page after page."""

    margins: Counter[str] = field(default_factory=Counter)
    sizes: Counter[int] = field(default_factory=Counter)

    def learning(self, pages: Iterable[Page]) -> Iterator[Page]:
        ahead = deque[Page]()
        for page in pages:
            self.margins.update({_pattern(line, page) for line in page.lines} - {""})
            self.sizes += sizes(page.lines)
            ahead.append(page)
            if len(ahead) > _AHEAD:
                yield ahead.popleft()
        yield from ahead

    def parts(self, page: Page) -> Iterator[Part]:
        body_size = max(self.sizes, key=self.sizes.__getitem__, default=0)
        furniture = _line_numbers(page) | {line for line in page.lines if self._is_running(line, page, body_size)}
        found = paragraphs(line for line in page.lines if line not in furniture)
        parts = nested([as_part(paragraph, page.where, body_size) for paragraph in found], found)
        tables = deque(sorted(page.tables, key=lambda placed: placed[0]))
        for part, paragraph in zip(parts, found, strict=True):
            while tables and tables[0][0] < paragraph[0].top:
                yield from tables.popleft()[1]
            yield part
        yield from (part for _, cells in tables for part in cells)
        yield Part(" ".join(line.words for line in page.lines if line in furniture), page.where, aside=True)

    def _is_running(self, line: Line, page: Page, body_size: int) -> bool:
        pattern = _pattern(line, page)
        if "#" in pattern and not line.scanned and line.size > 1.15 * body_size and not _PAGE_NUMBER.fullmatch(pattern):
            return False  # "Step 1" and "Step 2" may each begin a page
        return (self.margins[pattern] > 1 and not ends_sentence(pattern)) or bool(_PAGE_NUMBER.fullmatch(pattern))
