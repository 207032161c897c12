"""The library fold: candidates, comparisons, reviews and results in, asset versions and records' fates out."""

from collections.abc import Iterable, Iterator, Mapping

from fieldlore_schemas.codec import One, Run
from fieldlore_schemas.envelope import Event
from fieldlore_schemas.events.glossary import TermDefined
from fieldlore_schemas.events.library import (
    AnswerScored,
    AssetChanged,
    AssetsCompared,
    Policy,
    PolicySet,
    ReviewDecided,
)
from fieldlore_schemas.events.records import (
    PassageExtracted,
    RecordExtracted,
    RecordFailed,
    RecordRepeated,
    RecordsWithdrawn,
)
from fieldlore_schemas.fold import Output
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.corpus.consolidation import consolidate
from fieldlore_streams.corpus.glossary import Glossary
from fieldlore_streams.corpus.holdings import Cause, Holdings
from fieldlore_streams.corpus.intake import Intake
from fieldlore_streams.corpus.results import Results
from fieldlore_streams.corpus.review import by_policy, decide
from fieldlore_streams.corpus.shelf import Shelf


class Library:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.held, self.shelf, self.policies = Holdings(entries), Shelf(entries), Ledger(Policy, entries)
        self.intake, self.glossary, self.results = Intake(self.held, self.shelf), Glossary(entries), Results(entries)

    def apply(self, fact: One | Run) -> list[Output]:
        outputs: list[Output] = []
        for output in self._apply(Cause(fact.event, fact.offset)) if isinstance(fact, One) else ():
            outputs.append(output)
            if isinstance(output, AssetChanged) and output.change in ("approved", "approved_by_policy"):
                self.results.begin(output.asset)
        return outputs

    def take_changes(self) -> dict[str, bytes]:
        parts = self.held, self.shelf, self.policies, self.glossary.terms, self.results.tracks
        return {name: entry for part in parts for name, entry in part.take_changes().items()}

    def _apply(self, cause: Cause) -> Iterator[Event]:
        match cause.fact:
            case PassageExtracted() | RecordExtracted() | RecordRepeated() as late if self.shelf.is_withdrawn(
                late.record_id
            ):
                pass
            case RecordsWithdrawn() as withdrawn:
                yield from self._approving(cause, self.intake.withdraw(cause, withdrawn))
            case PassageExtracted() as passage if self.shelf.holds(passage.record_id) == passage.again:
                yield from self._approving(cause, self.intake.take(cause, passage))
                yield from self.glossary.align(cause.offset, passage)
            case RecordExtracted() as record:
                yield from self._approving(cause, self.intake.complete(cause, record))
            case RecordRepeated() as record:
                yield from self._approving(cause, self.intake.move_on(cause, record, "duplicate"))
            case RecordFailed() as record:
                yield from self.intake.settle(cause, record, "failed")
            case AssetsCompared() as compared:
                yield from self._consolidate(cause, compared)
            case ReviewDecided() as review:
                yield from (decided := list(decide(self.held, cause, review, self._policy(review.field))))
                yield from self.held.fall_due(cause, (e.asset.asset_id for e in decided if isinstance(e, AssetChanged)))
            case AnswerScored() as scored:
                yield from self.results.count(self.held, cause, scored)
            case PolicySet() as setting:
                self.policies[setting.field] = setting.policy
            case TermDefined() as entry:
                yield from self.glossary.define(cause.offset, entry)

    def _consolidate(self, cause: Cause, compared: AssetsCompared) -> Iterator[Event]:
        *changes, done = consolidate(self.held, cause, compared)
        yield from changes
        known = (each.asset_id for each in compared.comparisons if each.asset_id in self.held.assets)
        heirs = [heir.asset_id for asset_id in known for heir in self.held.heirs(asset_id)]
        for asset_id in heirs:
            yield from self.results.compare(self.held, cause, asset_id)
        yield from self._by_policy(cause, heirs)
        yield done

    def _approving(self, cause: Cause, events: Iterable[Event]) -> Iterator[Event]:
        """The changes of supports, then what the policy makes of them, then the rest."""
        found = list(events)
        yield from (changes := [each for each in found if isinstance(each, AssetChanged)])
        yield from self._by_policy(cause, [each.asset.asset_id for each in changes])
        yield from (each for each in found if not isinstance(each, AssetChanged))

    def _by_policy(self, cause: Cause, asset_ids: list[str]) -> Iterator[Event]:
        for asset_id in asset_ids:
            yield from by_policy(self.held, cause, self.held[asset_id], self._policy(self.held[asset_id].field))

    def _policy(self, field: str) -> Policy:
        return self.policies.get(field) or Policy()
