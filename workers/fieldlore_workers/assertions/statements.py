"""The grammar: finds the subject, value and conditions in a clause. A new pattern is one function in `statements`."""

import re
from dataclasses import dataclass, replace

from fieldlore_workers.assertions.conditions import OPENER, apart
from fieldlore_workers.assertions.numerals import in_digits
from fieldlore_workers.assertions.quantities import BOUND, quantity
from fieldlore_workers.assertions.values import COMPLEXITY
from fieldlore_workers.assertions.words import stems

_BE = r"(?:is|are|(?:should|must|will) be|equals)"
_ADVICE = r"(?:you (?:should|must|need to) )?(?:always )?"
_VERBS = (
    r"takes?|lasts?|has|have|contains?|holds?|weighs?|costs?|needs?|requires?|uses?|supports?|allows?|boils?|melts?"
    r"|freezes?|expires?|times? out|listens?|runs?|retries|waits?|travels?|accepts?|stores?"
)
_MEASURED = re.compile(
    rf"(?P<subject>.+?)(?: {_BE}(?: set to| equal to)?| (?P<default>defaults) to| (?P<cap>(?:must|should) not exceed)"
    rf"| (?P<verb>(?:{_VERBS})(?: (?:at|after|for|in|on|every))?(?: port)?)"
    rf"| {_BE} (?P<done>\w+ed|kept)(?: (?:to|at|for|after|every))?)"
    rf" (?P<value>(?:{BOUND}|[-$€£.\d]|between|from|exactly|only"
    r"|just|an? |half|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twe|thir|fif|forty).*)"
)
_SET = re.compile(
    rf"{_ADVICE}(?:set|keep|configure|(?P<verb>torque|tighten|limit|cap|preheat|heat|inflate|store|bake|cook))"
    r" (?P<subject>.+?) (?:(?:to|at) |(?=below|under|above|between|for \d))(?:for )?(?P<value>.+)",
    re.IGNORECASE,
)
_USE = re.compile(rf"{_ADVICE}use (?P<subject>an? .+?) of (?P<value>.+)", re.IGNORECASE)
_DOSE = re.compile(rf"{_ADVICE}(?:take|give|administer) (?P<value>.+?) of (?P<subject>\S+)(?P<rest>.*)", re.IGNORECASE)
_COST_WORDS = re.compile(
    rf"\b(?:{_BE}|runs? in|takes?|has|have|needs?|requires?|uses?|costs?|(?:time|space|memory)(?: complexity)?"
    r"|complexity|usage|running|runtime|extra|auxiliary|additional)\b|:",
    re.IGNORECASE,
)
_CASE = re.compile(r"(?:\b(?:in the|on) )?\b(worst|best|average|amorti[sz]ed|expected)\b(?:[- ]case)?", re.IGNORECASE)
_ELLIPSIS = re.compile(rf"(?:,| and|, and) (?=(?:(?:uses|needs|takes) )?[OΘ]\(|\d\S* (?:\S+ )?{OPENER})")
_STANCE = re.compile(
    r"(?:you (?=should|must))?(?:(?P<no>never|do not|don['’]t|avoid|(?:should|must)(?: not| never|n['’]t))"
    r"|always|(?:should|must)(?: always)?|(?=(?:enable|disable|use|turn o(?:n|ff)) )) ?\b(?P<act>.+)",
    re.IGNORECASE,
)
_SWITCHES = {"disable": False, "disabling": False, "enable": True, "enabling": True}
_COPULA = re.compile(r"(?P<subject>.+?) (?:is|are)(?P<no> not| never|n['’]t)?(?: always)? (?P<value>.+)")
_ABILITY = re.compile(
    r"(?P<subject>.+?) (?:(?P<no>do(?:es)?(?: not|n['’]t)) )?"
    r"(?P<verb>support|require|allow|guarantee|preserve|contain)s? (?P<value>.+)"
)
_OPPOSITES = {"unsafe": "safe", "unstable": "stable", "immutable": "mutable", "disabled": "enabled"}
_OPPOSITES |= {"case-insensitive": "case-sensitive", "unsupported": "supported", "optional": "required"}
_ONE_OF_A_KIND = re.compile(r"^the .+ (?:of|for) |['’]s |\b(?:default|best|recommended|\w{3,}est)\b", re.IGNORECASE)
_NAME = re.compile(r"[A-Z/][\w.+#/-]*(?: [A-Z\d][\w.+#-]*){0,3}|\w+[\d_./][\w./-]*")
_DESCRIPTION = re.compile(r"(?:ed|ing|ble|ful|ous|ive|al|ent|ant|ic|y)$|^(?:fine|good|bad|safe|fast|slow|high|low)$")


@dataclass(frozen=True, slots=True)
class Statement:
    sort: str
    subject: str
    value: str
    conditions: tuple[str, ...] = ()
    advised: bool = False


def statements(clause: str) -> list[Statement]:
    """What a clause states. In "it is 30 s on Linux and 60 s on Windows", the second value borrows the subject."""
    first, *others = _ELLIPSIS.split(clause) if "between" not in clause else [clause]
    value = re.search(r"[OΘ]\(|(?<= )\d(?!.* (?:is|are|to) )", first)
    filled = [first, *(first[: value.start()] + other for other in others)] if value else [clause]
    found = (_complexity(each) or _amount(each) or _stance(each) or _property(each) for each in filled)
    return [each for each in found if each]


def _stated(sort: str, subject: str, aspect: str, value: str, *conditions: str) -> Statement:
    head, within = apart(subject)
    trailing = [each.strip(" ,") for each in (*within, *conditions)]
    if "by default" in trailing:
        head = f"default {head}"
    kept = tuple(each for each in trailing if each and each != "by default")
    return Statement(sort, f"{head} {aspect}".strip(), value, kept)


def _complexity(clause: str) -> Statement | None:
    if not (found := COMPLEXITY.search(clause)) or re.search(r"\b(?:not|never|than)\b|n['’]t", clause):
        return None
    before, after = (_CASE.sub("", part) for part in (clause[: found.start()], clause[found.end() :]))
    if not _COST_WORDS.search(before):
        return None
    spatial = re.search(
        r"\b(?:space|memory) (?:complexity|usage|use|cost|requirement|needed)", before, re.I
    ) or re.search(r"space|memory", after + found[0])
    words = " ".join(_COST_WORDS.sub("", before).split())
    subject = re.sub(r"^(?:the )?(?:of|for) |(?: (?:an?|of|in))+$", "", words, flags=re.IGNORECASE)
    cases = [f"{case.lower()} case" for case in _CASE.findall(clause)]
    aspect = f"{'space' if spatial else 'time'} complexity"
    return _stated("complexity", subject, aspect, found[0], *cases, " ".join(_COST_WORDS.sub("", after).split()))


def _amount(clause: str) -> Statement | None:
    found = _SET.match(clause) or _USE.match(clause) or _DOSE.match(clause) or _MEASURED.match(clause)
    if not found or _STANCE.match(found["subject"]) or re.search(r"\b(?:not|never)\b|n['’]t", found["subject"]):
        return None
    parts = found.groupdict()
    value = in_digits(re.sub(r" \((?:about |or )?[\d.,]+ ?[^\s()]+\)", "", found["value"]))
    if not (amount := quantity(f"at most {value}" if parts.get("cap") else value)) or amount.rest.startswith("or "):
        return None
    verb = (parts.get("verb") or parts.get("done") or "").lower()
    if found.re is _DOSE:
        dose = _stated("quantity", found["subject"], "dose", amount.said, amount.rest, found["rest"])
        return replace(dose, advised=True)
    advised = found.re is not _MEASURED or bool(re.match(r" (?:should|must) ", clause[found.end("subject") :]))
    aspect = amount.counted if verb in ("has", "have", "contains") and amount.counted else verb
    subject = f"default {found['subject']}" if parts.get("default") else found["subject"]
    stated = _stated("quantity", subject, "torque" if verb.startswith("tighten") else aspect, amount.said, amount.rest)
    return replace(stated, advised=advised)


def _stance(clause: str) -> Statement | None:
    if not (found := _STANCE.match(clause)):
        return None
    act, conditions = apart(
        re.sub(r"^turn (on|off)\b", lambda m: "enable" if m[1] == "on" else "disable", found["act"], flags=re.I)
    )
    verb, _, rest = act.partition(" ")
    wanted = not found["no"]
    if verb.lower() in _SWITCHES:
        act, wanted = f"enable {rest}", wanted == _SWITCHES[verb.lower()]
    elif (found["no"] or "").lower() == "avoid" and not verb.endswith("ing"):
        act = f"use {act}"
    return Statement("stance", act, "do" if wanted else "avoid", tuple(conditions)) if rest or act != verb else None


def _property(clause: str) -> Statement | None:
    if not (found := _COPULA.match(clause) or _ABILITY.match(clause)):
        return None
    value, conditions = apart(found["value"])
    subject, denied, verb = found["subject"], bool(found["no"]), found.groupdict().get("verb", "")
    if not verb and _ONE_OF_A_KIND.search(subject) and _is_a_name(subject, value):
        return _stated("choice", subject, "", f"not {value}" if denied else value, *conditions)
    if len(stems(value)) > 4 or value[:1].isdigit():
        return None
    answer = "yes" if denied == (value in _OPPOSITES) else "no"
    return _stated("stance", subject, f"{verb} {_OPPOSITES.get(value, value)}".strip(), answer, *conditions)


def _is_a_name(subject: str, value: str) -> bool:
    """A capital can be only one city, but it can be both small and quiet."""
    setting = re.search(r"\bdefault \w", subject) and re.fullmatch(r"[\w-]+", value) and not _DESCRIPTION.search(value)
    return bool(_NAME.fullmatch(value.removeprefix("the ")) or setting)
