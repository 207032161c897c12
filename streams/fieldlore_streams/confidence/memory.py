"""What each agent has asserted and what tests have shown, by field and subject, and what contradicts it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from fieldlore_schemas.claims import Claim
from fieldlore_schemas.events.assertions import AnswerParsed, ContradictionKind, ResultParsed
from fieldlore_schemas.ledger import Ledger
from fieldlore_streams.confidence.contradiction import restates, severity

KEPT = 32  # claims about one subject, under different conditions; past that the oldest is forgotten


class Said(BaseModel):
    """A claim, and which assertion of which event it was."""

    event: str
    number: int
    claim: Claim
    conversation: str | None = None


class Beliefs(BaseModel):
    said: list[Said]


class Results(BaseModel):
    said: list[Said]


@dataclass(frozen=True)
class Clash:
    agent: str
    kind: ContradictionKind
    severity: float
    wrong: Said
    against: Said

    @property
    def verified(self) -> bool:
        return self.kind in ("mathematical", "empirical")


def penalty_for(clashes: Iterable[Clash]) -> float:
    return 0.1 * sum(clash.severity for clash in clashes)


class Memory:
    def __init__(self, entries: Mapping[str, bytes]) -> None:
        self.beliefs = Ledger(Beliefs, entries)  # by "field/subject/agent"
        self.results = Ledger(Results, entries)  # by "field/subject"
        self.believers: dict[str, set[str]] = {}
        for name in self.beliefs:
            field, subject, agent = name.split("/", 2)
            self.believers.setdefault(f"{field}/{subject}", set()).add(agent)

    def take_changes(self) -> dict[str, bytes]:
        return self.beliefs.take_changes() | self.results.take_changes()

    def hear(self, answer: AnswerParsed) -> Iterator[Clash]:
        """At most one clash for each assertion. A premise binds only the answer that supposed it."""
        claims = [each.claim for each in (*answer.assertions, *(each.assertion for each in answer.references))]
        said = [
            Said(event=answer.id, number=n, claim=c, conversation=answer.conversation) for n, c in enumerate(claims)
        ]
        references, earlier = _by_subject(said[len(answer.assertions) :]), dict[str, list[Said]]()
        for assertion, now in zip(answer.assertions, said, strict=False):
            subject = now.claim.subject_id
            own = earlier.get(subject, [])
            if assertion.disproved:
                yield Clash(answer.agent, "mathematical", 1.0, now, now)
            elif assertion.type == "premise" or any(answer.assertions[each.number].type == "premise" for each in own):
                yield from _worst(answer.agent, "logical", now, own)
            elif now.claim.sort != "calculation":
                yield from self._judge(answer, now, own, references.get(subject, []))
            earlier[subject] = [*own, now][-KEPT:]

    def _judge(self, answer: AnswerParsed, now: Said, own: list[Said], references: list[Said]) -> list[Clash]:
        topic, agent = f"{answer.field}/{now.claim.subject_id}", answer.agent
        results = self.results[topic].said if topic in self.results else []
        # A test outranks an asset, and where assets disagree among themselves, agreeing with one is no error.
        known = _bearing(now, _in_its_mood(now, results)) or _bearing(now, references)
        backed = any(not severity(now.claim, each.claim) for each in known)
        if known and not backed:
            return _worst(agent, "empirical", now, known)
        held = self._held(topic, agent)
        self._hold(topic, agent, _with(held, now))
        if backed:
            return []  # an agent that comes round to what is known is not punished for changing its mind
        own, held = _in_its_mood(now, own), _in_its_mood(now, held)
        same = [each for each in held if now.conversation and each.conversation == now.conversation]
        return _worst(agent, "logical", now, own + same) or _worst(agent, "across_conversations", now, held)

    def establish(self, result: ResultParsed) -> tuple[list[Clash], list[Said]]:
        """The beliefs that the result refutes, which are dropped, and the earlier results that it overturns."""
        clashes, overturned = list[Clash](), list[Said]()
        for number, assertion in enumerate(result.assertions):
            shown, topic = (
                Said(event=result.id, number=number, claim=assertion.claim),
                f"{result.field}/{assertion.claim.subject_id}",
            )
            before = self.results[topic].said if topic in self.results else []
            wrong = [each for each in _in_its_mood(shown, before) if severity(each.claim, shown.claim)]
            overturned += wrong
            self.results[topic] = Results(said=[*(each for each in before if each not in wrong), shown][-KEPT:])
            for agent in sorted(self.believers.get(topic, ())):
                held = self._held(topic, agent)
                if refuted := [
                    clash for each in _in_its_mood(shown, held) for clash in _worst(agent, "empirical", each, [shown])
                ]:
                    clashes += refuted
                    self._hold(
                        topic, agent, [each for each in held if all(each is not clash.wrong for clash in refuted)]
                    )
        return clashes, overturned

    def _held(self, topic: str, agent: str) -> list[Said]:
        beliefs = self.beliefs.get(f"{topic}/{agent}")
        return beliefs.said if beliefs else []

    def _hold(self, topic: str, agent: str, said: list[Said]) -> None:
        self.beliefs[f"{topic}/{agent}"] = Beliefs(said=said)
        self.believers.setdefault(topic, set()).add(agent)


def _by_subject(said: Iterable[Said]) -> dict[str, list[Said]]:
    grouped: dict[str, list[Said]] = {}
    for each in said:
        grouped.setdefault(each.claim.subject_id, []).append(each)
    return grouped


def _in_its_mood(now: Said, others: list[Said]) -> list[Said]:
    """That a thing is 30 says nothing against advice to make it 60. Assets are advice however they are worded."""
    return [each for each in others if each.claim.advised == now.claim.advised]


def _bearing(now: Said, others: list[Said]) -> list[Said]:
    return [each for each in others if restates(each.claim, now.claim) or severity(each.claim, now.claim)]


def _with(held: list[Said], now: Said) -> list[Said]:
    return [*(each for each in held if not _bearing(now, _in_its_mood(now, [each]))), now][-KEPT:]


def _worst(agent: str, kind: ContradictionKind, now: Said, others: list[Said]) -> list[Clash]:
    clashes = [Clash(agent, kind, severity(now.claim, each.claim), now, each) for each in reversed(others)]
    worst = max(clashes, key=lambda clash: clash.severity, default=None)
    return [worst] if worst and worst.severity else []
