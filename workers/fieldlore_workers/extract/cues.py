"""The labelling step: what kind of advice a sentence is, and its conditions, judged from cue words alone."""

import re
from functools import cache
from importlib.resources import files

from fieldlore_schemas.passages import Kind


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['’]"), re.IGNORECASE)


_CLAUSE = r"(?:^|[,;:] |\s[-–—] )(?:(?:and|but|so|also|please|just|then) )?"
_NOISE = _cue(
    r"\bcookies\b.{0,80}\b(?:accept|consent|experience)|\b(?:accept|uses?) (?:all )?cookies|all rights reserved|©"
    r"|privacy policy|terms of (?:use|service)|\b(?:un)?subscribe\b|\bnewsletter|\bclick here"
    r"|\bthanks? (?:you|for)|\bthis (?:page|guide|documentation|site|slide|course|section|episode|e-?mail)\b"
    r"|intended recipient"
    r"|\b(?:you know,|(?:I mean|I think|I guess|I feel|yeah|let me|let us know|let's|never mind|unintelligible)\b)"
    r"|, like,|\b(?:it|you|we|they|was|is|just|and|to|can) (?:sort|kind) of\b|^maybe\b| -- .{0,200} -- "
    r"|\bdon't (?:worry|get me wrong|know)|\btake care\b(?! (?:to|not|when))|\bfor more (?:info|detail)"
    r"|^(?:see|read (?:more|the rest|up)|check out"
    r"|look,|wait,|talk (?:soon|to you)|keep in touch|say h|tell (?:me|us)\b)|\.\.\.|版权所有|谢谢"
)
_FIRST_PERSON = _cue(r"\bI(?:'\w+)?\b(?! (?:always|never|recommend|learned|learnt)\b|/)")
_BAN = _cue(
    rf"{_CLAUSE}(?:never|do not|don't|avoid|refrain from|under no circumstances)\b"
    r"(?! (?:seem|appear|have|need|want|hesitate|forget|be afraid)\b)"
    r"|\b(?:(?:must|should|shall) (?:never|not)|mustn't|shouldn't(?! need| have to)"
    r"|(?:you|we|I) never (?!know|did|had|got|thought|really|\w+ed\b)"
    r"|(?:is|are) (?:strictly )?(?:forbidden|prohibited|not (?:allowed|permitted))|(?:should|must) avoid"
    r"|(?:try|careful|sure|important) not to|(?:no one|nobody) (?:may|should))"
    r"|不得|禁止|严禁|切勿|请勿|不要|不准|不应"
)
_DUTY = _cue(r"\b(?:must(?! have been)|shall|(?:is|are) (?:mandatory|required (?:to|before)))\b|必须|务必")
_MISHAP = _cue(
    r"\b(?:(?:was|is) a (?:\w+ )?mistake|(?:common|our|my) mistake|made the mistake|the hard way|backfired"
    r"|went wrong when|(?:we|I) (?:once|mistakenly|accidentally)"
    r"|should(?: not|n't)? have (?:\w+ed|been|done|taken|run)"
    r"|made (?:it|things|the \w+) worse|is an anti-?pattern)\b|教训|误操作|错误的?做法|曾经.{0,40}导致"
)
_UNUSUAL = _cue(
    r"\b(?:in (?:the |some |very )?(?:rare|unusual|exceptional|unlikely|extreme) \w+|on rare occasions"
    r"|(?:edge|corner|special) case|(?:usual|normal|standard) \w+ (?:\w+ )?(?:does not|doesn't) (?:apply|work|hold))"
    r"|特殊情[况形]|极少数|罕见|例外情[况形]"
)
_ADVICE = _cue(
    rf"{_CLAUSE}(?:make sure|be sure to|(?:do not|don't) (?:hesitate|forget|be afraid))"
    r"|\b(?:should(?! (?:it|any|you|they|the)\b)|ought to|(?<!if )(?<!when )you(?:'ll| will)? need to"
    r"|(?:we|I) (?:\w+ly )?(?:recommend|always(?! \w+ed\b))|is recommended|want to make sure"
    r"|it(?:'s| is) (?:\w+ )?(?:best|better|important|essential|critical|vital|a good idea) (?:to|that)"
    r"|best practice|is better than|works (?:best|well)|we(?:'ve| have)? found that)\b"
    r"|应当|应该|建议|最好|确保|(?:^|，)(?:应|请(?!求)|先)"
)
_OPENING = _cue(
    r"^\W*(?:[\w' -]{1,30}: )?(?:(?:please|always|first|then|next|finally|also|instead|so|now|just|only|otherwise),? )*"
)
_NOUN_FOLLOWS = _cue(r"[,.]|: |\s(?:to:|(?:is|are|was|were|has|have|does|of|can|will|may|would|means|\w{3,}ed by)\b)")
_FRONTED = _cue(r"(?:if|when|whenever|once|before|after|while|during|until|unless|in|on|for|to|as|at|below|above)\b")
_CLAUSE_END = (
    r"(?:[^,;:()]|(?<=\d)[,:](?=\d)){1,300}?"
    r"(?=[,;:](?!\d)| ?[()]|[.!?](?:\s|$)|$| (?:then|unless|except|because)\b| [-–—] )"
)
_WHEN = _cue(
    rf"(?<!even )(?<!except )(?<!check )(?<!see )(?<!ask )(?<!as )"
    r"\b(?:(?:only )?(?:if|when|whenever|while|until|before|after|during|as soon as)"
    rf"|^(?:once|below|above|in (?:the )?rare)) {_CLAUSE_END}"
    r"|(?:如果|若(?!干)|一旦|(?<![应适正不相])当(?![事地年月日]))[^，。；]{2,60}"
    r"|(?<![^，。；：])[^，。；：]{2,60}[的时](?=，)"
)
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
_HAN = re.compile(r"[一-鿿]")
_HAN_STEP = re.compile(r"首先|先|再|然后|最后|将|把|检查|确认|打开|关闭|停止|启动|重启|通知|记录|执行|切换|备份|提交")


def label(words: str) -> Kind | None:
    if is_noise(words) or is_chat(words):
        return None
    if _MISHAP.search(words):
        return "negative_example"
    if _UNUSUAL.search(words):
        return "corner_case"
    if is_ban(words) or _DUTY.search(words):
        return "constraint"
    if _ADVICE.search(words) or is_action(words):
        return "rule" if when(words) or unless(words) else "best_practice"
    return None


def is_chat(words: str) -> bool:
    return bool(_FIRST_PERSON.search(words) and not _MISHAP.search(words))


def is_noise(words: str) -> bool:
    """Questions, lines of example dialogue, small talk and boilerplate."""
    is_speech = words.startswith(('"', "“")) and words.endswith(('"', "”"))
    return is_speech or words.rstrip('"”)').endswith(("?", "？")) or bool(_NOISE.search(words))


def is_ban(words: str) -> bool:
    return bool(_BAN.search(words))


def is_action(words: str) -> bool:
    """Whether the sentence tells the reader to do something, at once or after an opening condition."""
    clauses = re.split(r", | then ", words)[:4] if _FRONTED.match(words) else [words]
    return any(map(_is_imperative, clauses))


def is_step(words: str) -> bool:
    return is_action(words) or bool(_HAN_STEP.match(words))


def is_substantial(words: str) -> bool:
    return len(words.split()) >= 3 or len(_HAN.findall(words)) >= 5


def stance(heading: str) -> Kind | None:
    """What a heading or lead-in such as "Don't" makes of the items under it."""
    if _BAN_HEADING.fullmatch(heading):
        return "constraint"
    return "negative_example" if _MISHAP_HEADING.fullmatch(heading) else None


def is_negative(heading: str) -> bool:
    return bool(_NEGATIVE.search(heading))


def when(words: str) -> list[str]:
    """Conditions, with their opening word, since "before" and "after" differ."""
    return [found.group() for found in _WHEN.finditer(_UNLESS.sub(";", words))]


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
