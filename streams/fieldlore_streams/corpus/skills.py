"""A callable skill: a procedure's steps, with its inputs and checks, and the assets that bear on it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Any, Literal

Row = Mapping[str, Any]

NAME_LENGTH, DESCRIPTION_LENGTH = 64, 1024
_PLACEHOLDER = re.compile(r"\$\{?([A-Z][A-Z0-9_]+)|<([A-Za-z][\w -]{1,48})>")
_ASSIGNED = re.compile(r"\b([A-Z][A-Z0-9_]+)=(['\"]?<[^<>\n]+>)?")
_COUNTED = re.compile(r"(?:^|_)(?:port|count|replicas|number|pid)$")
_OF_THE_SHELL = {"home", "path", "pwd", "user", "shell"}
_CHECK = re.compile(
    r"(?:^|[,:.] |\band )(?:check|verify|confirm|ensure|make sure|validate|test)\b|检查|确认|核对", re.I
)
_STOP = re.compile(
    r"[^.。\n]*(?:\b(?:escalate|abort|roll back|do not (?:proceed|continue))\b|, stop\b|中止|上报)[^.。\n]*", re.I
)
_CODE = re.compile(r"(?:\n    .*)+")


@dataclass(frozen=True)
class Input:
    name: str
    type: Literal["string", "integer", "number", "boolean"]
    description: str
    unit: str | None = None


@dataclass(frozen=True)
class Step:
    number: int
    text: str
    commands: list[str]  # to be shown. fieldlore never runs them
    depends_on: list[int]
    is_check: bool


@dataclass(frozen=True)
class Skill:
    name: str
    asset_id: str
    version: int
    field: str
    status: str
    title: str
    description: str
    when: list[str]
    conditions: Row
    inputs: list[Input]
    steps: list[Step]
    checks: list[str]
    stop_conditions: list[str]
    outputs: list[str]
    bearing: list[Row]
    practitioners: list[str]
    evidence: list[Row]
    rests_on: list[str]  # the records that any of its words come from


def skill_of(procedure: Row, name: str, bearing: Sequence[Row] = ()) -> Skill:
    held, title = procedure["structure"], title_of(procedure)
    inline = [code for span in procedure["evidence"] for code in re.findall(r"`([^`\n]+)`", span["quote"])]
    steps = list(_steps(held["steps"], inline))
    stops = (found.strip() for step in steps for found in _STOP.findall(_CODE.sub("", step.text)))
    return Skill(
        name=name,
        **{
            key: procedure[key]
            for key in ("asset_id", "version", "field", "status", "when", "conditions", "practitioners", "evidence")
        },
        rests_on=sorted(
            {each["worded_from"] for each in (procedure, *bearing)}
            | {span["record_id"] for span in procedure["evidence"]}
        ),
        title=title,
        description=_description(title, procedure, steps),
        inputs=list(
            {each.name: each for each in (*_conditions(procedure), *_placeholders(procedure["statement"]))}.values()
        ),
        steps=steps,
        checks=[step.text.splitlines()[0] for step in steps if step.is_check],
        stop_conditions=list(dict.fromkeys([*held["stop_conditions"], *stops])),
        outputs=held["outputs"],
        bearing=[
            {key: each[key] for key in ("asset_id", "version", "kind", "statement", "when", "unless")}
            for each in bearing
        ],
    )


def title_of(procedure: Row) -> str:
    opening = procedure["statement"].split("\n")[0]
    has_opening = procedure["structure"]["steps"][0].split("\n")[0] not in opening
    return str((opening if has_opening else procedure["topic"].split(" > ")[-1]).rstrip(":： ") or "Procedure")


def names_of(procedures: Sequence[Row]) -> dict[str, str]:
    """Lower-case ASCII. Part of the id tells apart those that would share a name, or have none."""
    slugs = {each["asset_id"]: _slug(title_of(each), "-")[: NAME_LENGTH - 9].strip("-") for each in procedures}
    shared = {slug for slug, count in Counter(slugs.values()).items() if count > 1 or not slug}
    return {
        asset_id: f"{slug or 'skill'}-{asset_id[2:10]}" if slug in shared else slug for asset_id, slug in slugs.items()
    }


def _slug(words: str, joint: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", unicodedata.normalize("NFKD", words))
    return joint.join(re.findall("[a-z0-9]+", spaced.encode("ascii", "ignore").decode().lower()))


def _description(title: str, procedure: Row, steps: list[Step]) -> str:
    use = "; ".join(procedure["when"]) or procedure["topic"] or title
    said = " ".join(f"{title}. {len(steps)} steps, from: {steps[0].text.splitlines()[0][:200]} Use for: {use}".split())
    return said[:DESCRIPTION_LENGTH]


def _steps(texts: list[str], inline: list[str]) -> Iterator[Step]:
    """A step depends on the one before it, and on any that sets a variable that it uses."""
    set_in: dict[str, int] = {}
    for number, text in enumerate(texts, 1):
        needed = {set_in[variable] for variable, _ in _PLACEHOLDER.findall(text) if variable in set_in}
        blocks = [dedent(block).strip() for block in _CODE.findall(text)]
        spans = [code for code in dict.fromkeys(inline) if " " in code and code in _CODE.sub("", text)]
        is_check = bool(_CHECK.search(_CODE.sub("", text)))
        yield Step(number, text, [*spans, *blocks], sorted(needed | {number - 1} - {0}), is_check)
        set_in |= {variable: number for variable, _ in _ASSIGNED.findall(text)}


def _placeholders(statement: str) -> Iterator[Input]:
    assigned = dict(_ASSIGNED.findall(statement))
    for variable, words in _PLACEHOLDER.findall(_ASSIGNED.sub(lambda found: f"${found[1]}", statement)):
        name = _slug(variable or words, "_")
        if assigned.get(variable, "unset") and name not in _OF_THE_SHELL:
            meaning = assigned.get(variable, "").strip("'\"<>") or words or f"${variable}"
            yield Input(name, "integer" if _COUNTED.search(name) else "string", meaning)


def _conditions(procedure: Row) -> Iterator[Input]:
    tests = [test for ways in procedure["conditions"].values() for way in ways for test in way["tests"]]
    for number, test in enumerate(tests, 1):
        amount = test["quantity"]
        name = (
            _slug((amount and amount["measured"]) or test["words"], "_").removeprefix("the_")[:48]
            or f"condition_{number}"
        )
        yield Input(name, "number", test["words"], amount["unit"]) if amount else Input(name, "boolean", test["words"])
