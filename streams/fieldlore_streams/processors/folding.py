"""The processors, and one step of any of them: drop repeated ids, then fold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from fieldlore_schemas.codec import Decoded, One, Run, Undecodable
from fieldlore_schemas.fold import Fold, Output
from fieldlore_schemas.topics import ASSETS, CONFIDENCE, CONFIDENCE_STATE, LIBRARY, LIBRARY_STATE, SCORES, Topic
from fieldlore_streams.confidence.fold import Confidence
from fieldlore_streams.corpus.fold import Library
from fieldlore_streams.processors.seen import Seen


@dataclass(frozen=True)
class Processor:
    source: Topic
    output: Topic
    changelog: Topic
    fold: type[Fold]


PROCESSORS = (
    Processor(LIBRARY, ASSETS, LIBRARY_STATE, Library),
    Processor(SCORES, CONFIDENCE, CONFIDENCE_STATE, Confidence),
)
FOLDS = {processor.source: processor.fold for processor in PROCESSORS}


def first_sent(seen: Seen, decoded: Iterable[Decoded], end: int) -> list[One | Run]:
    """The facts whose ids are new. Undecodable messages are skipped here; the history makes their dead letters."""
    facts = [each for each in decoded if not isinstance(each, Undecodable)]
    ids: list[bytes] = []
    for fact in facts:
        ids += _ids(fact)
    new, start, kept = seen.admit(ids, end), 0, list[One | Run]()
    for fact in facts:
        wanted = new[start : start + (len(fact.offsets) if isinstance(fact, Run) else 1)]
        start += len(wanted)
        if wanted.any():
            kept.append(fact.keep(wanted) if isinstance(fact, Run) else fact)
    return kept


def outputs_of(fold: Fold, facts: Iterable[One | Run]) -> Iterator[Output]:
    for fact in facts:
        yield from fold.apply(fact)


def _ids(fact: One | Run) -> list[bytes]:
    """An id counts once for its key, since only one key's events are sure to share a partition."""
    if isinstance(fact, One):
        return [f"{type(fact.event).__name__}:{fact.event.key}:{fact.event.id}".encode()]
    return list(fact.columns.joined("agent", "field", "id").cast(pa.binary()).to_pylist())
