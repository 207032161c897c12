"""Tells the interviewers of a transcript from the people whose knowledge it records."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from fieldlore_schemas.passages import Block
from fieldlore_schemas.reading import Reading

_ASKS = r"interviewer|(?:co-?)?host|q|faq|question|moderator|问|提问|记者|主持人|采访者"
_ANSWERS = r"a|answer|interviewee|guest|respondent|答|回答|受访者|嘉宾"
_NUMBERED = r"speaker|spk|participant|unknown(?: speaker)?|说话人|发言人"
_NUMBER = r"(?:[ _#-]*\d+|[ _][a-z])?"
_INTERVIEWER = re.compile(rf"(?:{_ASKS}){_NUMBER}(?: ?\(.*\))?|.+\((?:{_ASKS})\)", re.IGNORECASE)
_PART = re.compile(rf"(?:{_ASKS}|{_ANSWERS}|{_NUMBERED}){_NUMBER}", re.IGNORECASE)
_INITIAL = re.compile(r"[A-Za-z]\d*")
_WELCOME = re.compile(r"\bwelcome (?:back )?to\b|\byour host\b|欢迎收[听看]", re.IGNORECASE)
_SHOW = re.compile(r"\b(?:podcast|episode|listeners|the show|interview|guests?)\b|节目|播客|采访|嘉宾", re.IGNORECASE)
_ENDING = 150  # the characters at the end of a turn in which a question hands it over


@dataclass(slots=True)
class _Share:
    turns: int = 0
    questions: int = 0
    characters: int = 0

    @property
    def asking(self) -> float:
        return self.questions / self.turns


def credit(blocks_with_words: list[tuple[Block, str]], reading: Reading) -> list[Block]:
    """The same blocks, with interviewers' set aside, and with no practitioner where the label names nobody."""
    said = [(block.practitioner, words) for block, words in blocks_with_words if block.practitioner]
    asking = {name.strip().casefold() for name in reading.interviewers} or _interviewers(said)
    return [_credited(block, asking) for block, _ in blocks_with_words]


def is_part(label: str) -> bool:
    """Whether the label, such as "Host" or "Speaker 1", is a part in a conversation rather than a name."""
    return bool(_PART.fullmatch(label))


def _credited(block: Block, asking: set[str]) -> Block:
    if not (label := block.practitioner):
        return block
    block = replace(block, aside=block.aside or label.casefold() in asking)
    if is_part(label) or _INITIAL.fullmatch(label):
        # With no name left, only the case keeps one speaker's words from running into the next one's.
        return replace(block, practitioner=None, case=f"{block.case} {label}".strip())
    return block


def _interviewers(said: list[tuple[str, str]]) -> set[str]:
    shares = _shares(said)
    if labelled := set(filter(_INTERVIEWER.fullmatch, shares)):
        return labelled
    # Setting an expert aside loses advice, so it takes somebody who plainly answers.
    opener, opening = said[0][0].casefold() if said else "", [words for _, words in said[:20]]
    is_show = any(map(_SHOW.search, opening)) and bool(_WELCOME.search(opening[0][:500]))
    total = sum(share.characters for share in shares.values())
    others = [share for name, share in shares.items() if not (is_show and name == opener)]
    answering = [share for share in others if share.characters * 2 * len(shares) >= total]
    if not answering:
        return set()
    guest = min(answering, key=lambda share: share.asking)
    return {
        name
        for name, share in shares.items()
        if share is not guest
        and (_mostly_asks(share, guest) or (is_show and _hosts(share, guest, opens=name == opener)))
    }


def _mostly_asks(share: _Share, guest: _Share) -> bool:
    return share.questions >= 2 and share.asking >= max(0.5, 2 * guest.asking)


def _hosts(share: _Share, guest: _Share, *, opens: bool) -> bool:
    return share.questions >= 1 if opens else share.questions >= 5 and share.asking >= max(0.2, 3 * guest.asking)


def _shares(said: list[tuple[str, str]]) -> dict[str, _Share]:
    shares: dict[str, _Share] = {}
    for name, turn in groupby(said, lambda pair: pair[0].casefold()):
        words = " ".join(words for _, words in turn)
        share = shares.setdefault(name, _Share())
        share.turns += 1
        share.questions += any(mark in words[-_ENDING:] for mark in "?？")
        share.characters += len(words)
    return shares
