"""A nested value as the cells of one case, each under the path of its keys."""

from collections.abc import Iterator

from fieldlore_workers.read.limits import NESTING
from fieldlore_workers.read.tables.columns import LISTED, is_prose
from fieldlore_workers.read.unreadable import Unreadable


def flattened(item: object, name: str) -> dict[str, str]:
    gathered: dict[str, list[str]] = {}
    for header, value in _leaves(item, "", 0, name):
        gathered.setdefault(header or "text", []).append(value)
    return {header: _joined(values) for header, values in gathered.items()}


def too_deep(name: str) -> Unreadable:
    return Unreadable(f"{name} is nested more than {NESTING} deep. Flatten it, and publish it again.")


def _joined(values: list[str]) -> str:
    return values[0] if len(values) == 1 else ("\n\n" if any(map(is_prose, values)) else LISTED).join(values)


def _leaves(item: object, path: str, depth: int, name: str) -> Iterator[tuple[str, str]]:
    if depth > NESTING:
        raise too_deep(name)
    if isinstance(item, dict):
        for key, value in item.items():
            yield from _leaves(value, f"{path}.{key}".strip(".")[-200:], depth + 1, name)
    elif isinstance(item, list):
        for value in item:
            yield from _leaves(value, path, depth + 1, name)
    elif item is not None and (words := str(item).strip()):
        yield path, words.lower() if isinstance(item, bool) else words
