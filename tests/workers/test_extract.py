from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldlore_schemas.passages import Kind
from fieldlore_workers.read import read
from tests.extracting import extract


@pytest.mark.parametrize(
    ("sentence", "kind", "when", "unless"),
    [
        ("Below 5 °C, use the winter mix.", "rule", ("Below 5 °C",), ()),
        ("Torque the flange bolts to 40 Nm.", "best_practice", (), ()),
        ("Never vent it while it is hot, unless it leaks.", "constraint", ("while it is hot",), ("it leaks",)),
        ("Unless it leaks, do not vent the tank.", "constraint", (), ("it leaks",)),
        ("Never vent the tank. The only exception is a fire.", "constraint", (), ("a fire",)),
        ("Skipping the purge was a mistake.", "negative_example", (), ()),
        ("On rare occasions the gauge sticks.", "corner_case", (), ()),
        ("不得在高峰期重启数据库，除非主库已经宕机。", "constraint", (), ("主库已经宕机",)),
        ("如果磁盘已满，建议先检查复制槽。", "rule", ("如果磁盘已满",), ()),
    ],
)
def test_advice_keeps_its_words_conditions_and_exceptions(advice_in, sentence, kind, when, unless):
    [found] = advice_in(sentence)
    assert (found.statement, found.kind, found.when, found.unless) == (sentence, kind, when, unless)


def test_a_statement_sheds_markup_and_its_quotation_keeps_it(advice_in):
    source = "Do **not** run `rm *_old` on [the primary](a.md){:target=_blank}\r\n> or <node>."
    [found] = advice_in(f"> It is late.\r\n> {source}\r\n")
    assert found.statement == "Do not run rm *_old on the primary or <node>."
    assert [(part.quote, part.where) for part in found.evidence] == [(source, "line 2")]


def test_a_sentence_brings_along_the_one_that_it_refers_to(advice_in):
    [found] = advice_in("It is late.\n\n# Disks\n\nThe old primary keeps its disk. You must wipe it.")
    assert [part.quote for part in found.evidence[-2:]] == ["The old primary keeps its disk.", "You must wipe it."]


def test_an_exception_in_its_own_paragraph_is_kept(advice_in):
    [found] = advice_in("Never vent the tank.\n\nUnless it is on fire.")
    assert found.unless == ("it is on fire",)


@pytest.mark.parametrize(
    ("above", "kind", "opening"),
    [
        ("## Don't", "constraint", "Don't:"),
        ("## Don'ts\n### Databases", "constraint", "Don'ts:"),
        ("## Anti-patterns", "negative_example", "Anti-patterns:"),
        ("Never do the following:", "constraint", "Never do the following:"),
        ("**Things to avoid:**", "constraint", "Things to avoid:"),
    ],
)
@pytest.mark.parametrize("marker", ["-", "1."])
def test_an_item_under_a_warning_never_becomes_advice_to_do_it(advice_in, above, kind, opening, marker):
    items = ["Restart the primary.", "Delete the logs. Drop the slot."]
    found = advice_in(above + "\n\n" + "".join(f"{marker} {item}\n" for item in items))
    assert [(each.kind, each.statement) for each in found] == [(kind, f"{opening} {item}") for item in items]
    assert all(len(each.evidence) >= 2 for each in found)


def test_listed_exceptions_are_never_cut_from_their_ban(advice_in):
    [found] = advice_in("Never vent the tank. Except in these cases:\n\n- The shed is on fire.")
    assert found.statement == "Never vent the tank. Except in these cases: The shed is on fire."
    assert found.kind == "constraint"


def test_items_that_end_in_commas_are_all_kept(advice_in):
    assert len(advice_in("- Never vent the tank,\n- never drain the sump.")) == 2


def test_a_pronoun_brings_along_the_end_of_the_paragraph_before(advice_in):
    [found] = advice_in("Some valves are red.\n\nThese must stay shut.")
    assert found.statement == "Some valves are red. These must stay shut."


def test_a_dont_column_bans_its_cells(advice_in):
    found = advice_in("| Do | Don't |\n|---|---|\n| Drain the node. | Reboot the node. |")
    assert [each.statement for each in found] == ["Drain the node.", "Don't: Reboot the node."]


def test_an_ordered_list_of_actions_is_one_skill(advice_in):
    [skill] = advice_in("# Pumps\nIf the pump stalls:\n\n1. Close the valve.\n1. Run:\n   ```\n   purge\n   ```\n")
    assert (skill.kind, skill.topic, skill.when) == ("skill", "Pumps", ("If the pump stalls",))
    assert skill.statement == "If the pump stalls:\n1. Close the valve.\n2. Run:\n    purge"


@pytest.mark.parametrize(
    "text",
    [
        "Hi all! How was the weekend? I think we should get lunch. Take care, and talk soon.",
        "We use cookies to improve your experience. Accept all cookies. All rights reserved.",
        "---\nnote: Never vent the tank.\n---\n",
        "```\nNever vent the tank.\n```\n\n    Never vent the tank.",
        "<!--\nNever vent the tank.\n\nNever vent the tank.\n-->",
        "The tank is red. <!-- A draft. Never vent the tank. --> The pump is blue.",
        "~~Never vent the tank.~~",
        "Hi all, hope you're well. Don't forget the cake on Friday! Have a great weekend. Don't work too hard!",
        "If you are not the intended recipient, delete it.\n\nPlease consider the environment before printing.",
        "Do not reply to this email. Never miss a post: subscribe now. You must be joking!",
    ],
)
def test_small_talk_boilerplate_code_and_comments_give_nothing(advice_in, text):
    assert advice_in(text) == []


FRAGMENTS = st.sampled_from(
    [
        *("\n", "\r\n", "\r", "\n\n", "\r\n\r\n", " ", "\t", "    ", "\u2028", "\u00a0", "🙂", "👩‍🔧", "cafe\u0301"),
        *("- ", "1. ", "> ", "# ", "## Don't\n", "!!! tip\n    ", "```", "**", "`", "<!--", "-->", "---", ":", "\\|"),
        *("| a | b |\n|-|-|\n", "|", "Check the seal. ", "Never vent it, unless it leaks. ", "必须先关闭阀门。"),
    ]
)
BAN = "Do not vent the 🙂 cafe\u0301 油罐 unless it leaks."


def assert_exact(passages):
    text = "".join(passage.text for passage in passages)
    for passage in passages:
        assert text[passage.start :].startswith(passage.text)
        assert all(passage.start <= b.start < b.end <= passage.start + len(passage.text) for b in passage.blocks)
        for found in extract(passage):
            assert found.evidence
            assert all(part.quote and text[part.start : part.end] == part.quote for part in found.evidence)
    return text


@given(st.lists(FRAGMENTS, min_size=10, max_size=80), st.sampled_from(["a.md", "a.txt"]), st.sampled_from([0, 19_950]))
def test_every_quotation_is_an_exact_span(passages_of, advice_in, fragments, name, padding):
    text = "\n" * padding + f"{BAN}\r\n\r\n" + "".join(fragments)
    assert assert_exact(passages_of("\ufeff" + text, name)) == text
    assert any(BAN in found.statement for found in advice_in("\ufeff" + text, name))


@pytest.mark.parametrize("corpus", ["ops-pagerduty", "ops-prometheus-runbooks", "zh-labour-law"])
def test_real_records_are_quoted_exactly(shared, corpus):
    paths = sorted((shared / "data/records" / corpus).rglob("*.md"))[::4]
    assert paths
    for path in paths:
        assert assert_exact(list(read(path, path.name))) == path.read_bytes().decode("utf-8-sig")


def test_the_examples_give_every_kind_and_one_rule_from_two_people():
    kinds, said_by = set(), defaultdict(set)
    for path in Path(str(files("fieldlore") / "examples/records")).glob("*/*.md"):
        for found in (found for passage in read(path, path.name) for found in extract(passage)):
            kinds.add(found.kind)
            said_by[found.kind, found.statement].add(path.parent.name)
    assert kinds == set(get_args(Kind))
    assert [(kind, people) for (kind, _), people in said_by.items() if len(people) > 1] == [("rule", {"ana", "bo"})]
