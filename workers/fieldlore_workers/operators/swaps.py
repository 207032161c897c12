"""Notices a word that was replaced by its opposite, and an action that was replaced by another."""

from functools import cache
from importlib.resources import files

from fieldlore_workers.assertions.words import stem


def is_swapped(gone: set[str], new: set[str]) -> bool:
    """Takes the stems that a statement lost from its source, and those that it brought in."""
    if not (gone and new):
        return False
    if are_opposites(gone, new):
        return True
    alike = {word for sides in _lines() for side in sides if side & gone and side & new for word in side}
    return bool((gone - alike) & _verbs() and (new - alike) & _verbs())


def are_alike(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours & theirs) or any(side & ours and side & theirs for sides in _lines() for side in sides)


def are_opposites(ours: set[str], theirs: set[str]) -> bool:
    """Whether some stem of one is the opposite of some stem of the other."""
    if any(ours & one and theirs & other for sides in _lines() for one in sides for other in sides if one is not other):
        return True
    both_ways = (ours, theirs), (theirs, ours)
    return any(prefix + word in other for one, other in both_ways for word in one for prefix in ("un", "dis"))


@cache
def _lines() -> list[list[set[str]]]:
    lines = files(__package__).joinpath("swaps.txt").read_text("utf-8").splitlines()
    return [[set(map(stem, side.split())) for side in line.split("|")] for line in lines if not line.startswith("#")]


@cache
def _verbs() -> set[str]:
    return set(map(stem, files("fieldlore_workers.extract").joinpath("verbs.txt").read_text("utf-8").split()))
