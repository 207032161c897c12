"""What a block's place on the page says about it: its lead-in, its heading, the list that it is in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from fieldlore_schemas.passages import Block, Kind, Passage
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.sentences import Sentence, qualifies, sentences

_ENUMERATED = re.compile(r"[(（](?:[一二三四五六七八九十]{1,3}|[a-z]|[ivx]{2,4}|\d{1,2})[)）]|(?:[a-z]|\d{1,2})\) ")
_OPEN_ENDS = (":", "：", ",")


@dataclass(slots=True)
class Placed:
    block: Block
    sentences: list[Sentence]
    lead_in: list[Sentence] = field(default_factory=list)
    headings: dict[str, Sentence] = field(default_factory=dict)  # those above it that lie in this passage
    steps: list[Placed] = field(default_factory=list)  # the ordered list that it is in
    leads: bool = False  # whether other blocks are nested in it
    before: list[Sentence] = field(default_factory=list)  # the block before, which its first words may point to
    shown: Sentence | None = None  # the command or words that its closing colon points to

    @property
    def is_listed(self) -> bool:
        return self.block.role in ("item", "step")

    @property
    def context(self) -> str:
        """The words that it stands directly under."""
        return self.lead_in[-1].words if self.lead_in else "".join(self.block.headings[-1:])

    @property
    def subject(self) -> str:
        """In a runbook's working sections, the title above them."""
        return next((above for above, heading in pairwise(self.block.headings) if cues.is_working(heading)), "")

    @property
    def warning(self) -> bool:
        return bool(self.warning_heading or self.warning_lead_in)

    @property
    def warning_heading(self) -> str | None:
        return next((heading for heading in reversed(self.block.headings) if cues.stance(heading)), None)

    @property
    def warning_lead_in(self) -> Kind | None:
        for lead in self.lead_in:
            if kind := cues.stance(lead.words):
                return kind
            if cues.is_ban(lead.words) and (is_open(self.lead_in[-1]) or "following" in lead.words):
                return "constraint"
        return None


def is_open(sentence: Sentence) -> bool:
    return sentence.words.endswith(_OPEN_ENDS)


def closing_words(said: list[Sentence]) -> list[Sentence]:
    """The last sentence, with whatever it is an exception to."""
    return said[max((at for at, sentence in enumerate(said) if not qualifies(sentence)), default=0) :]


def lay_out(passage: Passage) -> list[Placed]:
    """Each case, and each speaker's turn, is laid out as if it stood alone. Asides are left out."""
    comments_last = sorted(passage.blocks, key=lambda block: block.role == "comment")  # so that none breaks up a list
    voices = groupby(comments_last, lambda block: (block.case, block.practitioner, block.aside))
    return [here for (_, _, aside), blocks in voices if not aside for here in _lay_out(passage, blocks)]


def _lay_out(passage: Passage, blocks: Iterable[Block]) -> list[Placed]:
    page: list[Placed] = []
    headings: dict[str, Sentence] = {}
    path: list[Placed] = []  # the latest block at each depth
    for block in blocks:
        if block.role == "paragraph" and _ENUMERATED.match(passage.text, block.start - passage.start):
            block = replace(block, role="item")  # as statutes and contracts write a list
        here = Placed(block, sentences(passage, block))
        if not here.sentences or (page and _joins(page[-1], here)):
            continue
        here.headings = {words: headings[words] for words in block.headings if words in headings}
        if block.role == "heading":
            headings[here.sentences[0].words] = here.sentences[0]
        _link(here, path)
        if page and page[-1].block.role not in ("heading", "code") and page[-1].block.headings == block.headings:
            here.before = page[-1].sentences
        path[block.depth :] = [here]
        page.append(here)
    return page


def _joins(before: Placed, here: Placed) -> bool:
    """Adds an exception that has a block to itself to the block before, and notes what a colon points to."""
    if before.block.role in ("heading", "code") or here.block.role in ("heading", "cell"):
        return False
    if qualifies(here.sentences[0]) and here.block.role != "code" and here.block.depth >= before.block.depth:
        before.sentences.extend(here.sentences)
        return True
    if is_open(before.sentences[-1]) and not here.is_listed and len(here.sentences) == 1:
        before.shown = here.sentences[0]
    return False


def _link(here: Placed, path: list[Placed]) -> None:
    depth = here.block.depth
    sibling = path[depth] if depth < len(path) else None
    if here.block.role == "step":
        here.steps = sibling.steps if sibling and sibling.steps else []
        here.steps.append(here)
    if here.is_listed and sibling and sibling.is_listed:
        here.lead_in = sibling.lead_in
    elif here.is_listed and sibling and sibling.block.role != "heading" and _introduces(sibling.sentences[-1]):
        here.lead_in = closing_words(sibling.sentences)
    elif 0 < depth <= len(path):
        parent = path[depth - 1]
        parent.leads = True
        introduction = closing_words(parent.sentences) if is_open(parent.sentences[-1]) else parent.sentences[:1]
        inherited = [lead for lead in parent.lead_in if cues.stance(lead.words) or cues.is_ban(lead.words)]
        here.lead_in = [*inherited, *introduction]


def _introduces(sentence: Sentence) -> bool:
    words = sentence.words
    return is_open(sentence) or "following" in words or "these steps" in words or bool(cues.stance(words))
