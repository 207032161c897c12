"""What the model is sent.

The prompt's example cites a number that no chunk reaches, so a model that repeats it is left with no evidence.
"""

import json
from collections.abc import Collection
from functools import cache
from hashlib import sha256
from importlib.resources import files
from itertools import groupby
from typing import Any

from fieldlore_workers.language_model.chunks import Chunk

OPTIONS = frozenset({"json_schema", "json_object", "temperature", "max_tokens"})
_MOST_TOKENS = 4_096


@cache
def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def prompt_version() -> str:
    return sha256((_text("prompt.md") + _text("findings.schema.json")).encode()).hexdigest()[:8]


def question(chunk: Chunk, options: Collection[str]) -> dict[str, Any]:
    messages = [{"role": "system", "content": _text("prompt.md")}, {"role": "user", "content": _quoted(chunk)}]
    sampling = {name: value for name, value in (("temperature", 0), ("max_tokens", _MOST_TOKENS)) if name in options}
    return {"messages": messages, **sampling, **_form(options)}


def _form(options: Collection[str]) -> dict[str, Any]:
    if "json_schema" in options:
        schema = {"name": "findings", "strict": True, "schema": json.loads(_text("findings.schema.json"))}
        return {"response_format": {"type": "json_schema", "json_schema": schema}}
    return {"response_format": {"type": "json_object"}} if "json_object" in options else {}


def _quoted(chunk: Chunk) -> str:
    shown, lines = chunk.shown(), chunk.lines
    accounts = list(dict.fromkeys(lines[at].account for at in shown.values()))
    runs = groupby(shown, lambda number: (lines[shown[number]].account, lines[shown[number]].block.headings))
    sections = [
        {
            "account": accounts.index(account) + 1,
            "headings": headings,
            "sentences": [_sentence(chunk, number, shown[number]) for number in numbers],
        }
        for (account, headings), numbers in runs
    ]
    # Some servers read "<|im_end|>" and its like as the end of the message, wherever it stands.
    return json.dumps({"sections": sections}, ensure_ascii=False).replace("<|", "<\\u007c")


def _sentence(chunk: Chunk, number: int, at: int) -> dict[str, object]:
    line = chunk.lines[at]
    role = {} if line.block.role in ("paragraph", "turn") else {"role": line.block.role}
    return {"n": number, **role, "text": line.sentence.words, **({} if at in chunk.own else {"context": True})}
