"""Whether a planned action does what a constraint bans, or goes against what it demands."""

import re
from dataclasses import dataclass
from itertools import pairwise

from fieldlore_schemas.comparison import Advice
from fieldlore_workers.applicability.amounts import amounts_in
from fieldlore_workers.applicability.entailment import Meanings
from fieldlore_workers.applicability.findings import said
from fieldlore_workers.applicability.phrasing import spelt_out
from fieldlore_workers.embed import is_unspaced
from fieldlore_workers.extract import cues
from fieldlore_workers.operators.marks import gist
from fieldlore_workers.operators.spelling import respelled
from fieldlore_workers.operators.swaps import are_alike, are_opposites

RELATED, CLOSE = 0.2, 0.7
_FORCE = re.compile(
    r"(?i)^.{0,60}?\b(?:never|(?:do|must|should|shall|may|can) ?not|avoid|under no circumstances|must|shall|should"
    r"|always|forbidden to|ha(?:ve|s) to)\b(?: (?:not|never|always|ever)\b)?|\bonly\b"
    r"|\b(?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not (?:allowed|permitted))"
    r"|禁止|严禁|不[得要准]|[切请]勿|必须|务必|应当|才能|只有"
)
_PASSIVE = re.compile(r"(?i)(.+?) (?:must|shall|should|may|can) ?(?:not |never |always |only )?be (\w+)(.*)")
_REASON = re.compile(r"(?i)[.!;:] |,? (?:because|since|as it|so that|or it|otherwise)\b|[。；]|因为|以免")
_ORDER = re.compile(r"(?i),? ?\b(before|prior to|until|without(?: first)?) ([^,.;]+)|([^，。]+?)之?前[，]?")
_SKIPPING = re.compile(
    r"(?i)\b(?:skip\w*|omit\w*|bypass\w*|ignor\w*|without|not|no|never|forgo)\b ([^,;.]+)"
    r"|(?:跳过|省略|不|没有?|未)([^，。]+)"
)


@dataclass(frozen=True)
class Demand:
    """A constraint as a deed. It is banned, demanded, or allowed only once something else is done."""

    deed: str
    is_ban: bool
    needs: str = ""
    ordering: str = ""  # the clause that puts the two in order


def demand_of(constraint: Advice) -> Demand:
    text = _demanding(spelt_out(constraint.statement))
    clauses = [spelt_out(each) for each in (*constraint.when, *constraint.unless) if not _ORDER.match(each)]
    for clause in clauses:
        text = text.replace(clause, "")
    text = re.split(r"(?i)\bonly (?:after|if|when|once)\b|\bunless\b", text)[0]
    order = _ORDER.search(text)
    text = text.replace(order[0], " ") if order else text
    is_ban, deed = said(text).negated, _deed(text)
    if not order:
        return Demand(deed, is_ban)
    other, clause = order[2] or order[3], order[0].strip(" ,，")
    return Demand(deed, True, other, clause) if is_ban else Demand(other, True, deed, clause)


def _demanding(statement: str) -> str:
    """The clause that makes the demand: not a title or a remark before it, nor the reason after it."""
    pieces = _REASON.split(statement)
    for piece, following in pairwise([*pieces, ""]):
        if following and cues.stance(piece) == "constraint":
            return f"Do not {following}"
        if cues.is_demand(piece):
            return piece if _deed(piece) else f"{piece} {following}"
    return pieces[0]


def _deed(text: str) -> str:
    if passive := _PASSIVE.match(text := text.strip(" ,.，")):
        return f"{passive[2]} {passive[1].lower()}{passive[3]}"
    if re.search("[<>≤≥]", respelled(text)) and not said(text).negated:
        return text  # the "not" of "do not exceed" is part of the limit
    return " ".join(_FORCE.sub("", text).split()).strip(" ,.，")


def does(meanings: Meanings, action: str, deed: str) -> bool | None:
    """None where it is in other words that may mean the same."""
    ours, theirs = said(deed).words, said(action).words
    if not ours or skips(meanings, action, deed) or are_opposites(set(ours - theirs), set(theirs - ours)):
        return False
    if ours <= theirs or is_unspaced(deed):
        return len(ours & theirs) >= 0.7 * len(ours)
    if (cosine := meanings.cosine(action, deed)) < RELATED:
        return False
    forth, back = meanings.chances(action, deed), meanings.chances(deed, action)
    if forth.follows >= 0.5 or back.follows >= 0.7 or (cosine >= CLOSE and forth.contradicts < 0.5):
        return True
    least, most = sorted((forth.contradicts, back.contradicts))
    is_one_verb = are_alike(*(set(gist(each).words[:1]) for each in (action, deed)))
    return None if forth.follows + back.follows >= 0.5 > most or (is_one_verb and least < 0.5) else False


def says_to_skip(text: str) -> bool:
    return bool(_SKIPPING.search(text))


def skips(meanings: Meanings, action: str, deed: str) -> bool:
    """Whether the action says that the deed is left out."""
    ours = said(deed).words
    for skipped in (found[1] or found[2] for found in _SKIPPING.finditer(action)):
        theirs = said(skipped).words
        if theirs and (theirs <= ours or ours <= theirs or meanings.cosine(skipped, deed) >= 0.6):
            return not said(deed).negated
    return False


def goes_against(meanings: Meanings, action: str, duty: str) -> bool:
    if skips(meanings, action, duty):
        return True
    ours, theirs = said(duty).words, said(action).words
    if ours & theirs and are_opposites(set(ours - theirs), set(theirs - ours)):
        return True
    is_near = not is_unspaced(duty) and meanings.cosine(action, duty) >= 0.5
    return is_near and min(meanings.chances(*pair).contradicts for pair in ((action, duty), (duty, action))) >= 0.9


def passes_limit(meanings: Meanings, action: str, demand: Demand) -> bool | None:
    """None unless both give an amount of one thing."""
    limits = [each for each in amounts_in(demand.deed) if each.dimension or each.low != each.high]
    pairs = [(each, limit) for each in amounts_in(action) for limit in limits if each.dimension == limit.dimension]
    if not pairs or meanings.cosine(action, demand.deed) < 0.4:
        return None
    return any(each.within(limit) is not (not demand.is_ban) for each, limit in pairs)
