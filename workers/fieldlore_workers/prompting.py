"""The system prompt, as a model is given it when it answers and when it trains."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, Template

Row = Mapping[str, Any]


def prompt_of(
    assets: Sequence[Row] = (),
    corrections: Sequence[Row] = (),
    manner: Sequence[str] = (),
    only_these: bool = False,
    verdict: str | None = None,
) -> str:
    """Users' words go in as JSON strings, so that they cannot start a line of the prompt's own."""
    numbered = [
        {"n": number} | {name: asset[name] for name in ("kind", "topic", "statement", "holds")}
        for number, asset in enumerate(assets, 1)
    ]
    terms = {"manner": manner, "only_these": only_these, "verdict": verdict}
    return _template().render(assets=numbered, corrections=corrections, **terms).strip()


@cache
def _template() -> Template:
    environment = Environment(trim_blocks=True)
    environment.filters["quoted"] = partial(json.dumps, ensure_ascii=False)
    return environment.from_string(files(__package__).joinpath("prompt.md").read_text("utf-8"))
