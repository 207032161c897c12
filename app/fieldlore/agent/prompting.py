"""The system prompt, and which corrections go into it."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Template

MOST_CORRECTIONS, WEIGHED_CORRECTIONS, NEAR_A_CORRECTION = 8, 500, 0.35
NEWEST, NEW_FOR = 3, timedelta(hours=1)


def bearing_on[Row: Mapping[str, Any]](
    turns: Sequence[str], known: list[Row], vectors_of: Callable[..., Any]
) -> list[Row]:
    """The newest whatever they are about, and then those near the conversation in meaning."""
    new = [each for each in known[:NEWEST] if each["recorded_at"] > datetime.now(UTC) - NEW_FOR]
    older, asked = known[len(new) : WEIGHED_CORRECTIONS], vectors_of(*turns)
    nearness = [float((vectors_of(each["subject"], each["against"]) @ asked.T).max(initial=0)) for each in older]
    ranked = sorted(zip(nearness, older, strict=True), key=lambda each: -each[0])
    return [*new, *(each for near, each in ranked if near >= NEAR_A_CORRECTION)][:MOST_CORRECTIONS]


def prompt_of(
    assets: Sequence[Mapping[str, Any]],
    corrections: Sequence[Mapping[str, Any]],
    manner: Sequence[str],
    only_these: bool,
) -> str:
    numbered = [
        {"n": number} | {name: asset[name] for name in ("kind", "topic", "statement", "holds")}
        for number, asset in enumerate(assets, 1)
    ]
    quoted = json.dumps({"assets": numbered, "corrections": [each["text"] for each in corrections]}, ensure_ascii=False)
    prompt = _template().render(only_these=only_these, manner=manner, quoted=quoted)
    return prompt if assets or corrections or manner else ""


@cache
def _template() -> Template:
    template: Template = Template(files(__package__).joinpath("prompt.md").read_text("utf-8"), trim_blocks=True)
    return template
