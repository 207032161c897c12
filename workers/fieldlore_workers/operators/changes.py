"""Finds where a statement says something other than its source."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from fieldlore_workers.operators.marks import Gist, Mark
from fieldlore_workers.operators.swaps import is_swapped

_CONDITIONS = ("trigger", "before", "after", "exception")
_WORDS_PER_LIBERTY = 6  # a condition may have one word in so many put differently


def changes(said: Gist, used: Gist, cited: Gist) -> Iterator[str]:
    """`said` must keep all of `used`, the sentences that it restates, and add nothing to `cited`."""

    def differ(sort: str, same: Callable[[Mark, Mark], bool]) -> bool:
        return _unmatched(used.of(sort), said.of(sort), same) or _unmatched(said.of(sort), cited.of(sort), same)

    if differ("exception", _alike):
        yield "An exception was dropped, added or altered."
    if differ("negation", _overlapping) or _negation_moved(said, used):
        yield "A negation was dropped, added or moved."
    if differ("comparison", _equal):
        yield "A comparison, such as above or at most, was changed."
    if differ("amount", _equal) or _amounts_moved(said, used):
        yield "A number or its unit was changed, added or dropped."
    if differ("may", _equal) or _traded("must", "should", said, used) or _traded("should", "must", said, used):
        yield "The force of the advice (must, should or may) was changed."
    if differ("before", _equal) or differ("only", _equal):
        yield "A prerequisite was dropped, added or altered."
    if not (_conditions_are_in(used, said) and _conditions_are_in(said, cited)):
        yield "A trigger or prerequisite was dropped, added or altered."
    if is_swapped(set(used.words) - set(said.words), set(said.words) - set(cited.words)):
        yield "The action was changed, or a word was replaced by its opposite."


def is_excerpt(clause: Gist, cited: Gist) -> bool:
    """Whether a condition, given on its own, is in the source with the same negations, amounts and comparisons."""
    sorts = ("negation", "amount", "comparison", "before")
    if _unmatched(clause.of(*sorts), cited.of(*sorts), _equal) or not _kept(clause.words, set(cited.words)):
        return False
    size = len(clause.words)
    places = [at for at in range(len(cited.words)) if cited.words[at : at + size] == clause.words]
    inside = ([mark for mark in cited.of(*sorts) if at < mark.at < at + size] for at in places)
    return not places or any(not _unmatched(marks, clause.marks, _equal) for marks in inside)


def _unmatched(wanted: list[Mark], offered: list[Mark], same: Callable[[Mark, Mark], bool]) -> bool:
    """Whether some wanted mark has no offered one to itself."""
    left = list(offered)
    for mark in wanted:
        fitting = [other for other in left if same(mark, other)]
        if not fitting:
            return True
        left.remove(next((other for other in fitting if other.scope == mark.scope), fitting[0]))
    return False


def _equal(one: Mark, other: Mark) -> bool:
    return (one.sort, one.value) == (other.sort, other.value)


def _overlapping(one: Mark, other: Mark) -> bool:
    return not (one.scope and other.scope) or one.scope[0] in other.scope[:4] or other.scope[0] in one.scope[:4]


def _negation_moved(said: Gist, used: Gist) -> bool:
    """Whether the same words are there, but a "not" now governs some that it did not, and has let others go."""
    now, was = ({word for mark in text.of("negation") for word in mark.scope} for text in (said, used))
    return bool((now - was) & set(used.words) and (was - now) & set(said.words))


def _alike(one: Mark, other: Mark) -> bool:
    return _kept(one.scope, set(other.scope)) and _kept(other.scope, set(one.scope))


def _kept(words: Sequence[str], among: set[str]) -> bool:
    missing = [word for word in words if word not in among]
    return len(missing) <= len(words) // _WORDS_PER_LIBERTY and not {"or", "或"}.intersection(missing)


def _conditions_are_in(one: Gist, other: Gist) -> bool:
    words = set(other.words)
    return all(_kept(mark.scope, words) for mark in one.of(*_CONDITIONS))


def _traded(lost: str, gained: str, said: Gist, used: Gist) -> bool:
    """A plain order can stand for either "must" or "should", but neither can stand for the other."""
    return len(said.of(lost)) < len(used.of(lost)) and len(said.of(gained)) > len(used.of(gained))


def _amounts_moved(said: Gist, used: Gist) -> bool:
    """Whether the same numbers now go with other words: two were swapped, or one counts something else."""
    now, was = said.of("amount", "comparison"), used.of("amount", "comparison")
    if said.words == used.words:
        return [mark.value for mark in now] != [mark.value for mark in was]
    new, gone = Counter(said.words) - Counter(used.words), Counter(used.words) - Counter(said.words)
    return _counts(new, said) & _counts(gone, used) != set()


def _counts(nouns: Counter[str], text: Gist) -> set[str]:
    bare = (mark for mark in text.of("amount") if " " not in mark.value)
    return {mark.value for mark in bare if any(word in nouns for word in text.words[mark.at : mark.at + 1])}
