"""Cuts an answer into the clauses that assert something, each with the conditions that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fieldlore_schemas.passages import Block, Passage
from fieldlore_workers.assertions.conditions import OPENER
from fieldlore_workers.extract.sentences import sentences
from fieldlore_workers.read.outline import outline

_LONGEST_SENTENCE = 400
# Markdown would take the stars of 2*3*4 for emphasis, and leave 234. And "5!" would end a sentence.
_MATHEMATICS = [
    (r"(?<=\d)! = ", "! equals "),
    (r"(?<=\d)! (?=[-+*/×≈])", "!"),
    (r"(?<=[\d)])\*\*(?=[\d(])|(?<=\b[a-z])\*\*(?=\d)|(?<=\d)\*\*(?=[a-z]\b)", "^"),
    (r"(?<=[\w)])(?<!log)\*(?=[\w(])|\\times\b|\\cdot\b", "×"),
    (r"\\[()\[\]]|\$\$|\\(?=log|sqrt)", ""),
    (r"\$(?=\S)([^$\n]{0,200}[=(][^$\n]{0,200})(?<=\S)\$(?!\d)", r"\1"),
]
_UNCOMMITTED = re.compile(
    r"\?\W*$|\b(?:might|may|maybe|perhaps|possibly|probably|likely|could|would|sometimes|often|not always|not sure"
    r"|not necessarily|I think|I believe|I guess|seems?|whether|depend(?:s|ing)|for example|for instance|e\.g|imagine"
    r"|said|says?|wrote|claim(?:s|ed)|according to|myth|misconception|wrong|incorrect(?:ly)?|mistaken?|untrue"
    r"|(?:false|not true) that|is false|used to|previously|formerly|either)\b",
    re.IGNORECASE,
)
_PREMISE = re.compile(
    r"(?:let['’]?s |let us |we |I )?(?:assume|assuming|suppose|supposing|given that)(?: that)? ", re.I
)
_FILLER = re.compile(
    r"(?:(?:so|thus|therefore|hence|however|also|yes|no(?=,)|sure|actually|in fact|of course|in short|please|but|and"
    r"|since|because|as a result|(?:note|remember)(?: that|(?=[:,]))|(?:answer|tip|important|warning)(?=:))[,:!]? )+",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"(then|next|first|finally|afterwards|later|now|initially|otherwise|alternatively),? ", re.I)
_LEADING = re.compile(rf"({OPENER}.*?)(?:[,:] (?:then )?| then )", re.IGNORECASE)
_JOINT = re.compile(r"; | [—–] (?=\D)|, (?:and|but|so|while|whereas|because|since) | (?:but|whereas|because) ")
_AND = re.compile(r" and (?=(?:(?!and )\S+ ){1,5}(?:is|are|=) )")
_ASIDE = re.compile(r", (?:which|not|rather than) .*| (?:so that|to avoid|to prevent|rather than|instead of) .*")
_BOLD_LINE = re.compile(r"^\*\*([^*\n]*[^*\n.:!])\*\*$")
_OPTION = re.compile(r"^((?:Option|Approach|Plan|Scenario|Case) \w{1,3})[:.)]")
_EXCEPTION = re.compile(r"(?:only|not) (?:on|in|for|when|if|with)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Clause:
    words: str
    conditions: tuple[str, ...]
    sentence: str
    premise: bool
    step: str  # where it stands, if in a numbered list


def clauses(answer: str) -> Iterator[Clause]:
    text = answer.encode(errors="replace").decode()
    for written, plain in _MATHEMATICS:
        text = re.sub(written, plain, text)
    passage = Passage(0, text, (), markdown=True)
    blocks = [block for block in outline(text, "", markdown=True) if block.role not in ("code", "cell")]
    option: list[str] = []
    for block, setting in _settings(passage, blocks):
        for sentence in sentences(passage, block):
            option = _OPTION.findall(sentence.words) or option
            # Orders in running prose are steps too: "Set replicas to 0. Migrate. Set replicas to 3."
            order = f"{block.where}, character {sentence.source.start}" if sentence.words.startswith("Set ") else ""
            if len(sentence.words) <= _LONGEST_SENTENCE and not _UNCOMMITTED.search(sentence.words):
                yield from _in_sentence(
                    sentence.words, (*setting, *option), block.where if block.role == "step" else order
                )


def _settings(passage: Passage, blocks: list[Block]) -> Iterator[tuple[Block, tuple[str, ...]]]:
    """Headings and the lines that lead into lists are conditions, where an answer has several to tell apart."""
    prose = [block for block in blocks if block.role != "heading"]
    written = (passage.slice(block.start, block.end).strip()[-_LONGEST_SENTENCE:] for block in prose)
    lines = [_BOLD_LINE.sub(r"\1:", line).strip("*_ ") for line in written]
    sectioned = len({block.headings for block in prose}) > 1
    several = sum(line.endswith(":") for line in lines) > 1
    leads: dict[int, str] = {}
    for block, line in zip(prose, lines, strict=True):
        depth = block.depth + (block.role in ("item", "step"))
        above = [lead for level, lead in leads.items() if level < depth or (level == depth == 0 and lead)]
        leads = {level: lead for level, lead in leads.items() if level < depth}
        if not any(map(_UNCOMMITTED.search, above)):
            yield block, (*(block.headings if sectioned else ()), *above)
        telling = several or re.match(OPENER, line, re.IGNORECASE) or _UNCOMMITTED.search(line)
        if line.endswith(":") and telling:
            leads[depth] = line.rstrip(":*_")


def _in_sentence(sentence: str, setting: tuple[str, ...], step: str) -> Iterator[Clause]:
    parts = [part for joined in _JOINT.split(re.sub(r"(?<!\d)!$|\.$", "", sentence)) for part in _conjuncts(joined)]
    exceptions = [part for part in parts if _EXCEPTION.match(part)]
    standing: list[str] = []
    for part in parts:
        words = _without(_FILLER, part)
        if premise := _PREMISE.match(words):
            assumed, _, words = words[premise.end() :].partition(", ")
            yield Clause(assumed, setting, sentence, True, step)
        words, own = _leading(words)
        standing = own or standing
        yield Clause(_ASIDE.sub("", words), (*setting, *standing, *exceptions), sentence, False, step)


def _conjuncts(words: str) -> list[str]:
    """Splits at "and" only between whole clauses, and so not in "salt and pepper are cheap"."""
    first, *others = _AND.split(words)
    return [first, *others] if re.search(r" (?:is|are|=) ", first) and not _LEADING.match(words) else [words]


def _leading(words: str) -> tuple[str, list[str]]:
    conditions = []
    while found := _SEQUENCE.match(words) or _LEADING.match(words):
        conditions.append(found[1])
        words = _without(_FILLER, words[found.end() :])
    return words, conditions


def _without(opening: re.Pattern[str], words: str) -> str:
    return words[found.end() :] if (found := opening.match(words)) else words
