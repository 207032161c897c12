"""The few wordings that are not left to a model, because missing one turns advice into its opposite."""

import re
from functools import cache
from importlib.resources import files

from fieldlore_schemas.passages import Kind


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['’]"), re.IGNORECASE)


_CLAUSE = r"(?:^|[,;:] |\s[-–—] )(?:(?:and|but|so|also|please|just|then) )?"
_BAN = _cue(
    rf"{_CLAUSE}(?:never|do not|don't|avoid|refrain from|under no circumstances)\b"
    r"(?! (?:seem|appear|have|need|want|hesitate|forget|be afraid)\b)"
    r"|\b(?:(?:must|should|shall) (?:never|not)|mustn't|shouldn't(?! need| have to)"
    r"|(?:you|we|I) never (?!know|did|had|got|thought|really|\w+ed\b)"
    r"|(?:is|are) (?:strictly )?(?:forbidden|prohibited|not (?:allowed|permitted))|(?:should|must) avoid"
    r"|(?:try|careful|sure|important) not to|(?:no one|nobody) (?:may|should))"
    r"|不得|禁止|严禁|切勿|请勿|不要|不准|不应"
)
_DUTY = _cue(r"\b(?:must(?! have)|shall)\b|必须|务必")
_FORMULA = _cue(
    r"intended recipient|environment before printing|received this (?:e-?mail|message) in error|all rights reserved"
    r"|\b(?:accept|reject|uses?|use of) (?:all )?cookies|cookie (?:settings|preferences)|\bunsubscribe\b"
    r"|our (?:privacy policy|terms|newsletter)|reply to this (?:e-?mail|message)"
    r"|^(?:don't|do not) (?:worry|work too hard)|hesitate to (?:contact|reach out|get in touch)"
)
_OPENING = _cue(r"^\W*(?:(?:please|always|first|then|next|finally|also|instead|so|now|just|only|otherwise),? )*")
_NOUN_FOLLOWS = _cue(r"[,.]|: |\s(?:to:|(?:is|are|was|were|has|have|does|of|can|will|may|would|means|\w{3,}ed by)\b)")
_FRONTED = _cue(r"(?:if|when|whenever|once|before|after|while|during|until|unless|in|on|for|to|as|at|below|above)\b")
# An exception runs to the end of its sentence unless it comes first: a comma may only be joining its parts.
_UNLESS = _cue(
    r"(?:^|(?<=[.!?] ))unless ([^,;]+)(?=,)"
    r"|\b(?:unless|except(?: when| if| for)?|(?:the|only|one) exception is(?: when| if)?)"
    r" ((?:\([^()]*\)|[^)])+?)(?=[;)]|[.!?](?:\s|$)|$)"
    r"|除非([^，。；]+)|(?<![^，。；])但?是?([^，。；]{2,80}?)的?除外|除([^，。；]{2,60}?)[以之]?外，"
)
_BAN_HEADING = _cue(
    r"(?:don'?ts?|do nots?|never|avoid|(?:\w+ ){1,3}(?:to avoid|not to do)|not responsibilities|prohibited(?: \w+)?"
    r"|(?:\S+ ){0,5}(?:never|not|\w+n'?t)(?: ever| to)? (?:do|be done)"
    r"(?: (?:any of )?(?:this|these|the following)(?: \w+)?)?"
    r"|(?:\S+ ){0,4}avoid(?: doing)?(?: (?:this|these|the following)(?: \w+)?)?"
    r"|forbidden|禁止(?:事项|行为)?|严禁|不要)\W*"
)
_MISHAP_HEADING = _cue(
    r"(?:\w+ ){0,2}(?:anti[- ]?patterns?|mistakes|bad (?:practices?|examples?)|what went wrong)\W*"
    r"|常见错误|反面案例|错误做法"
)
_NEGATIVE = _cue(r"\b(?:never|not|no|avoid\w*|\w+n'ts?|donts?|forbidden|prohibited|banned|wrong|bad)\b|禁|不")
_WORKING_HEADING = _cue(
    r"(?:diagnos\w+|mitigations?|remediation|resolution|troubleshooting|investigation|triage|workaround|fix|solution"
    r"|procedure|steps|what to do|how to (?:fix|resolve|investigate)(?: it)?"
    r"|排查(?:步骤)?|处理(?:步骤|方法)|操作步骤|解决[方办]法)\W*"
)
_HAN = re.compile(r"[一-鿿]")


def is_ban(words: str) -> bool:
    return bool(_BAN.search(words))


def is_formula(words: str) -> bool:
    """Stock phrases of footers, banners and greetings. They are worded as orders, which misleads the encoder."""
    return bool(_FORMULA.search(words))


def is_demand(words: str) -> bool:
    return is_ban(words) or bool(_DUTY.search(words))


def is_action(words: str) -> bool:
    """Whether the sentence tells the reader to do something, at once or after an opening condition."""
    clauses = re.split(r", | then ", words)[:4] if _FRONTED.match(words) else [words]
    return any(map(_is_imperative, clauses))


def is_substantial(words: str) -> bool:
    return len(words.split()) >= 3 or len(_HAN.findall(words)) >= 5


def stance(heading: str) -> Kind | None:
    """What a heading or lead-in such as "Don't" makes of the items under it."""
    if _BAN_HEADING.fullmatch(heading):
        return "constraint"
    return "negative_example" if _MISHAP_HEADING.fullmatch(heading) else None


def is_working(heading: str) -> bool:
    """Whether it is a runbook's "Diagnosis" or the like, which says nothing without the title above it."""
    return bool(_WORKING_HEADING.fullmatch(heading))


def is_negative(heading: str) -> bool:
    return bool(_NEGATIVE.search(heading))


def unless(words: str) -> list[str]:
    return ["".join(groups) for groups in _UNLESS.findall(words)]


def _is_imperative(clause: str) -> bool:
    verb = re.match(r"([\w-]+)(.*)", _OPENING.sub("", clause))
    if verb and verb[1].lower() in _verbs():
        return not _NOUN_FOLLOWS.match(verb[2])
    return clause.lower().startswith("always ")


@cache
def _verbs() -> frozenset[str]:
    return frozenset(files("fieldlore_workers.extract").joinpath("verbs.txt").read_text("utf-8").split())
