"""What the record says around a quotation, so that a quotation cut short of its "not" or its "unless" hides nothing."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import takewhile

from fieldlore_schemas.passages import Block, Passage, Quotation
from fieldlore_workers.extract import cues
from fieldlore_workers.extract.sentences import Sentence, qualifies, sentences
from fieldlore_workers.read.markup import plain

_REACH = 2_000
_RUN_ON_REACH = 40
_LISTED = ("item", "step")


@dataclass(frozen=True, slots=True)
class Surroundings:
    sentences: list[Sentence]  # those that the quotations touch, whole, and the exceptions that follow them
    headings: list[str]
    ban: str  # an unquoted heading or lead-in, such as "Don't", that turns the quoted item into a ban


def surroundings(evidence: tuple[Quotation, ...], passage: Passage) -> Surroundings:
    blocks = sorted(passage.blocks, key=lambda block: block.start)
    starts = [block.start for block in blocks]
    found: dict[int, Sentence] = {}
    headings: dict[str, None] = {}
    ban = ""
    for quotation in evidence:
        first, last = max(0, bisect_right(starts, quotation.start) - 1), bisect_right(starts, quotation.end - 1)
        whole = [sentence for block in blocks[first:last] for sentence in _touched(quotation, block, passage)]
        found |= {sentence.source.start: sentence for sentence in whole or [_run_on(quotation, passage)]}
        headings |= dict.fromkeys(heading for block in blocks[first:last] for heading in block.headings)
        if whole and quotation is evidence[0] and not cues.is_ban(whole[0].words):
            ban = _ban_over(blocks, first, passage, is_action=cues.is_action(whole[0].words))
    return Surroundings([found[start] for start in sorted(found)], list(headings), ban)


def _touched(quotation: Quotation, block: Block, passage: Passage) -> list[Sentence]:
    start, end = max(block.start, quotation.start - _REACH), min(block.end, quotation.end + _REACH)
    near = sentences(passage, replace(block, start=start, end=end)) if start < end else []
    touched = [each for each in near if each.source.start < quotation.end and quotation.start < each.source.end]
    later = (each for each in near if each.source.start >= quotation.end)
    return [*touched, *takewhile(qualifies, later)] if touched else []


def _run_on(quotation: Quotation, passage: Passage) -> Sentence:
    """Where the text has no sentences, the words on either side stand in for the rest of one."""
    text = passage.slice(max(passage.start, quotation.start - _RUN_ON_REACH), quotation.end + _RUN_ON_REACH)
    return Sentence(plain(text, markdown=passage.markdown), quotation)


def _ban_over(blocks: list[Block], index: int, passage: Passage, *, is_action: bool) -> str:
    block = blocks[index]
    before = (blocks[each] for each in range(index - 1, -1, -1))
    lead = next((each for each in before if each.role not in _LISTED or each.depth < block.depth), None)
    said = sentences(passage, lead) if lead and lead.case == block.case and block.role in _LISTED else []
    if said and _introduces_bans(said[-1].words):
        return said[-1].words
    if not (is_action or (block.role in _LISTED and not block.depth)):
        return ""  # an explanation under the heading, not one of the things that it bans
    return next((heading for heading in block.headings[-1:] if cues.stance(heading) == "constraint"), "")


def _introduces_bans(words: str) -> bool:
    return cues.stance(words) == "constraint" or (words.endswith((":", "：")) and cues.is_ban(words))
