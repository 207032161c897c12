"""Turns a test into a question, and an answered question back into a statement."""

import re

from fieldlore_schemas.conditions import Criterion
from fieldlore_workers.embed import is_unspaced
from fieldlore_workers.extract.cues import is_action

AUXILIARY = r"(?:is|are|am|was|were|has|have|had|does|do|did|can|could|will|would|must|should)"
_PRONOUN = r"(?:you|i|we|they|he|she|it|there|this(?= an? )|that(?= an? ))"
_INVERTIBLE = re.compile(rf"(?P<subject>.+?) (?P<verb>{AUXILIARY})\b(?P<rest>.*)", re.IGNORECASE)
_INVERTED = re.compile(rf"(?P<verb>{AUXILIARY}) (?P<rest>.+)", re.IGNORECASE)
_OPENER = re.compile(
    r"^(?:(?:if|when|whenever|while|once|after|before|until|unless|only|and|or|that) )+", re.IGNORECASE
)
_PLACE = re.compile(r"(?:during|in|on|at|under|over|within|outside|inside|near|for|with|from|between) ", re.IGNORECASE)
_NOUN_PHRASE = re.compile(r"(?:the|an?|your|any|this|its|their|no) ", re.IGNORECASE)
_PARTICIPLE = re.compile(
    r" (?:(?:not|never|already|ever|just|also) )?(?:\w+(?:ed|en)|got|had|lost|run|made|paid|left|gone|done|built"
    r"|sent|set|held|kept|put|told|sold|bought|come|become|begun|met|found|spent|grown|shut|hit|read)\b"
)
_PREDICATE = re.compile(r" (?:an?|the|not|in|on|at|under|over|above|below|for|more|less|still|\d\S*|\w+(?:ed|ing))\b")
_QUANTITIES = (
    r"(?:lag|delay|latency|temperature|pressure|speed|rate|level|load|usage|size|age|weight|height|depth|length|time"
    r"|voltage|current|torque|amount|cost|price|income|value|dose|humidity|distance|duration|space|total|balance)"
)
_MEASURES = {  # for a threshold that leaves unsaid what it measures
    "kelvin^1": ("What is the temperature?", "温度是多少？"),
    "kilogram^1": ("What is the weight?", "重量是多少？"),
    "kilogram^1 meter^-1 second^-2": ("What is the pressure?", "压力是多少？"),
    "meter^1 second^-1": ("What is the speed?", "速度是多少？"),
}
_SHORTENED = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will", "'m": " am"}


def follow_up(test: Criterion) -> str:
    """It asks about the test's words, whether or not the test is negated."""
    words, amount = test.words.strip(" .,;:，。；"), test.quantity
    measured = amount.measured if amount and amount.dimension else ""
    if amount and not measured and amount.dimension in _MEASURES:
        return _MEASURES[amount.dimension][is_unspaced(words)]
    if is_unspaced(words):
        return f"{measured}是多少？" if measured else f"是否{words}？" if len(words) < 5 else f"{words}吗？"
    if re.search(rf"^(?:the |your )?(?:[\w'’-]+ ){{0,3}}{_QUANTITIES}$", measured, re.IGNORECASE):
        return f"What is {_lowered(measured) if _NOUN_PHRASE.match(measured) else f'the {_lowered(measured)}'}?"
    asked = _asked(_lowered(spelt_out(_OPENER.sub("", words) or words)))
    return f"{asked[:1].upper()}{asked[1:]}?"


def spelt_out(text: str) -> str:
    text = re.sub(r"\b([Cc]an)(?:'t|not)", r"\1 not", text.replace("’", "'")).replace("won't", "will not")
    text = re.sub(r"(?i)\b(it|there|that|he|she)'s\b", r"\1 is", text)
    return re.sub("|".join(_SHORTENED), lambda found: _SHORTENED[found[0]], text)


def subject_of(clause: str) -> str | None:
    found = _INVERTIBLE.match(spelt_out(clause))
    return found["subject"] if found else None


def stated(question: str) -> str:
    """What a yes to the question says."""
    question = question.strip(" ?？")
    if not (found := _INVERTED.match(question)):
        return re.sub("是否|吗$", "", question)
    verb, rest = found["verb"].lower(), found["rest"]
    if verb in ("do", "does"):
        return rest
    pronoun, predicate = re.match(rf"{_PRONOUN}\b", rest, re.IGNORECASE), _PREDICATE.search(rest)
    at = pronoun.end() if pronoun else predicate.start() if predicate else rest.rfind(" ")
    return f"{rest[:at]} {verb}{rest[at:]}" if at > 0 else rest


def in_second_person(text: str) -> str:
    """Advice speaks to "you", and a caller of "I"."""
    for ours, theirs in (
        ("(?:I am|we are)", "you are"),
        ("I was", "you were"),
        ("(?:I|we|me)", "you"),
        ("(?:my|our)", "your"),
    ):
        text = re.sub(rf"(?i)\b{ours}\b(?![/-])", theirs, text)
    return text


def _asked(words: str) -> str:
    first, _, rest = words.partition(" ")
    if re.fullmatch(AUXILIARY, first):
        return _asked(f"you {'are' if first == 'is' else first} {rest}")
    if first == "be":
        return f"are you {rest}"
    found = _INVERTIBLE.match(words)
    if found and not re.search(r"\b(?:who|that|which|if|when|where|to|and)\b|^(?:you|they|we) ", found["subject"]):
        return _inverted(*found.groups())
    if re.fullmatch("you|they|we", first):
        return f"have {words}" if re.match(r"\w+[^e]ed\b", rest) else f"do {words}"
    if _PLACE.match(words):
        return f"is this {words}"
    if first.endswith("ing") and rest:
        return f"are you {words}"
    if not _NOUN_PHRASE.match(words) and is_action(words):
        return f"do you {words}"
    is_clause = re.search(r"\w \w+(?:[^su']s|ed)\b(?! of\b)", _NOUN_PHRASE.sub("", words, count=1)) or first == "it"
    return f"is it true that {words}" if is_clause or found else f"does this apply: {words}"


def _inverted(subject: str, verb: str, rest: str) -> str:
    if verb in ("has", "have") and not _PARTICIPLE.match(rest):
        return f"{'does' if verb == 'has' else 'do'} {subject} have{rest}"
    return f"{verb} {subject}{rest}"


def _lowered(words: str) -> str:
    is_name = words[1:2].isupper() or (re.match(r"\w+ [A-Z]", words) and not _NOUN_PHRASE.match(words))
    return words if is_name else words[:1].lower() + words[1:]
