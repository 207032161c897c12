"""People's words in Markdown, where they stay words."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|^[-+#>=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def text(words: str, code: Sequence[str] = ()) -> str:
    """On one line. Whichever of `code` it holds is set as code."""
    spans = "|".join(re.escape(each) for each in sorted(code, key=len, reverse=True) if each and "`" not in each)
    pieces = re.split(f"({spans or '(?!)'})", " ".join(words.split()))
    return "".join(f"`{each}`" if at % 2 else _MARKUP.sub(r"\\\g<0>", each) for at, each in enumerate(pieces))


def lines(words: str, code: Sequence[str] = ()) -> str:
    """A step or statement, with its indented lines as a block of code and its listed items as a list."""
    shown = []
    for at, piece in enumerate(re.split(r"((?:\n    .*)+)", words)):
        if at % 2:
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", piece)))
            shown += [fence, *(line[4:] for line in piece[1:].split("\n")), fence]
        else:
            parted = (re.match(r"(?: *(- |\d+\. ))?(.*)", line) for line in piece.splitlines() if line.strip())
            shown += [f"{each[1] or ''}{text(each[2], code)}" for each in parted if each]
    return "\n".join(shown)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"text": text, "lines": lines}
    return environment
