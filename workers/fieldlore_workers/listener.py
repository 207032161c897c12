"""The Ray actor that parses words into assertions, and knows each field's subjects."""

from collections import defaultdict
from dataclasses import dataclass

from fieldlore_schemas.claims import Assertion
from fieldlore_schemas.envelope import derive_id, originating
from fieldlore_schemas.events.assertions import AssetAssertion, SubjectNamed, WordsSubmitted


@dataclass(frozen=True)
class Heard:
    parser: str
    assertions: list[Assertion]
    references: list[AssetAssertion]
    subjects: list[SubjectNamed]


class Listener:
    def __init__(self) -> None:
        from fieldlore_workers.assertions import PARSER, Parser, Subjects
        from fieldlore_workers.embed import Embedder

        embedder = Embedder()
        self.name, self.parser = PARSER, Parser()
        self.subjects: dict[str, Subjects] = defaultdict(lambda: Subjects(embedder))
        self.positions: dict[int, int] = {}
        self.logged: set[tuple[str, str]] = set()

    def position(self, partition: int) -> int:
        return self.positions.get(partition, 0)

    def learn(self, partition: int, position: int, named: list[SubjectNamed]) -> None:
        for each in (each for each in named if not each.is_erased):
            self.subjects[each.field].learn(each.subject_id, each.subject)
            self.logged.add((each.field, each.subject_id))
        self.positions[partition] = position

    def hear(self, submitted: list[WordsSubmitted]) -> list[Heard]:
        return [self._hear(words) for words in submitted]

    def _hear(self, words: WordsSubmitted) -> Heard:
        ready = [self.parser.accept(each.subject, each.value, each.conditions, each.type) for each in words.stated]
        own = [self._aligned(words, each) for each in (*self.parser.parse(words.text), *ready)]
        cited = [
            AssetAssertion(asset_id=asset.asset_id, version=asset.version, assertion=self._aligned(words, each))
            for asset in (words.assets if own else ())
            for each in self.parser.parse(asset.statement)
            if each.type != "premise"
        ]
        used = {
            each.claim.subject_id: each.subject
            for each in reversed((*own, *(each.assertion for each in cited)))
            if each.claim.sort != "calculation"
        }
        named = [_named(words, *subject) for subject in used.items() if (words.field, subject[0]) not in self.logged]
        return Heard(self.name, own, cited, named)

    def _aligned(self, words: WordsSubmitted, assertion: Assertion) -> Assertion:
        return self.subjects[words.field].align(assertion)[0]


def _named(words: WordsSubmitted, subject_id: str, subject: str) -> SubjectNamed:
    envelope = originating("fieldlore", id=derive_id("n", words.field, subject_id), cause=words.id)
    return SubjectNamed(**envelope, rests_on=words.rests_on, field=words.field, subject_id=subject_id, subject=subject)
