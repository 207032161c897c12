import pytest

from fieldlore_workers.read import Unreadable

PAGE = """---
title: Pump care
---
## Start-up

Open the valve.

1. Prime the pump.
    - Use clean water.

!!! tip
    Listen for rattling.

```sh
pump start
```

<!-- Never publish this. -->

| Part | Check |
|---|---|
| Seal | Look for drips. |
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blocks_say_what_they_are_and_where(passages_of, newline):
    [passage] = passages_of(PAGE.replace("\n", newline))
    assert [(passage.slice(b.start, b.end), b.role, b.where, b.depth) for b in passage.blocks] == [
        ("Start-up", "heading", "line 4", 0),
        ("Open the valve.", "paragraph", "line 6", 0),
        ("Prime the pump.", "step", "line 8", 0),
        ("Use clean water.", "item", "line 9", 1),
        ("Listen for rattling.", "note", "line 12", 0),
        ("pump start", "code", "line 15", 0),
        ("<!-- Never publish this. -->", "code", "line 18", 0),
        ("Seal", "cell", "line 22", 0),
        ("Look for drips.", "cell", "line 22", 0),
    ]
    assert passage.blocks[-1].headings == ("Pump care", "Start-up", "Check")


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("# The **pump**\n## Old\n### Deep\n## Seals\nText", ("The pump", "Seals")),
        ("Text", ("Pump care notes",)),
        ("---\ntitle: [broken\n---\nText", ("Pump care notes",)),
    ],
)
def test_the_title_is_the_first_h1_or_else_the_file_name(passages_of, text, headings):
    assert passages_of(text, "pump_care-notes.MD")[0].blocks[-1].headings == headings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_the_text_is_the_decoded_file_without_its_byte_order_mark(passages_of, encoding):
    text = "不得在高峰期重启数据库，除非主库已经宕机。\r\n"
    assert passages_of(text.encode(encoding), "README")[0].text == text


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.md", "a.md is empty"),
        (b"\xef\xbb\xbf \r\n", "a.txt", "a.txt is empty"),
        (bytes(range(256)) * 4, "a.md", "binary"),
        (b"\0\1\2" * 50, "a", "binary"),
        (b"text", "a.xyz", "not supported.*md"),
    ],
)
def test_an_unreadable_file_says_why(passages_of, content, name, cause):
    with pytest.raises(Unreadable, match=cause):
        passages_of(content, name)


@pytest.mark.parametrize("unit", ["Check the seal. ", "a line\n", "必须检查密封。", "x"])
def test_a_long_block_is_cut_between_sentences_or_lines(passages_of, unit):
    text = unit * (70_000 // len(unit))
    passages = passages_of(text, "log.txt")
    assert "".join(passage.text for passage in passages) == text
    assert all(len(passage.text) <= 20_001 and passage.text.startswith(unit) for passage in passages)


def test_a_list_stays_with_its_lead_in(passages_of):
    text = "Words. " * 2_850 + "\n\nNever do these:\n\n" + "- Restart the primary.\n" * 10 + "\nThe end.\n"
    first, second = passages_of(text)
    assert "Never do these" in first.text and first.text.count("Restart") == 10
    assert second.text == "The end.\n"
