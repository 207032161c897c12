"""The topic catalogue."""

import zlib
from dataclasses import dataclass, field
from typing import Literal

from fieldlore_schemas.envelope import Event, Record, Sealable
from fieldlore_schemas.events.assertions import (
    AnswerParsed,
    ContradictionFound,
    ResultOverturned,
    ResultParsed,
    SubjectNamed,
    WordsSubmitted,
)
from fieldlore_schemas.events.calibrations import (
    AdapterDeployed,
    CalibrationEnded,
    CalibrationProgressed,
    CalibrationRequested,
    PairFormed,
)
from fieldlore_schemas.events.confidence import (
    ConfidenceStepped,
    Drifted,
    EngagementReported,
    FellSilent,
    FieldDefined,
    GateChanged,
    ScoreGiven,
)
from fieldlore_schemas.events.escalations import ConductObserved, Escalated, ExpertReplied, ExpertVerified
from fieldlore_schemas.events.evaluations import EvaluationStarted, QuestionEvaluated
from fieldlore_schemas.events.glossary import TermAligned, TermDefined
from fieldlore_schemas.events.governance import TokenIssued, TokenRevoked, Withdrawn
from fieldlore_schemas.events.interactions import AnswerStreamed, QuestionAnswered
from fieldlore_schemas.events.library import (
    AnswerScored,
    AssetChanged,
    AssetsCompared,
    ComparisonsMoved,
    PolicySet,
    ReviewDecided,
)
from fieldlore_schemas.events.pipeline import DeadLetter, Folded, RefoldRequested, Refused
from fieldlore_schemas.events.records import (
    GapAnswered,
    PassageExtracted,
    RecordExtracted,
    RecordFailed,
    RecordPublished,
    RecordRepeated,
    RecordSettled,
    RecordsWithdrawn,
)
from fieldlore_schemas.events.releases import ReleasePinned, ReleaseTagged
from fieldlore_schemas.events.runs import RunMoved
from fieldlore_schemas.submissions import RecordSubmitted, ScoreSubmitted


@dataclass(frozen=True)
class Topic:
    """Facts are the truth and derived events follow from them: both are kept for ever.

    A changelog and the keys are compacted. An intake topic is trimmed once its messages are copied, never by age.
    """

    name: str
    role: Literal["fact", "derived", "changelog", "keys", "intake"] = field(compare=False)
    events: tuple[type[Event], ...] = field(default=(), compare=False, repr=False)
    submission: type[Record] | None = field(default=None, compare=False, repr=False)

    @property
    def holds_words(self) -> bool:
        return any(issubclass(event, Sealable) for event in self.events)


RECORDS = Topic("records", "fact", (RecordPublished,))
LIBRARY = Topic(
    "library",
    "fact",
    (
        PassageExtracted,
        RecordExtracted,
        RecordRepeated,
        RecordFailed,
        RecordsWithdrawn,
        ReviewDecided,
        PolicySet,
        AssetsCompared,
        AnswerScored,
        TermDefined,
        GapAnswered,
        RefoldRequested,
    ),
)
SCORES = Topic(
    "scores", "fact", (ScoreGiven, EngagementReported, AnswerParsed, ResultParsed, FieldDefined, RefoldRequested)
)
WORDS = Topic("words", "fact", (WordsSubmitted,))
SUBJECTS = Topic("subjects", "fact", (SubjectNamed,))
ALERTS = Topic("alerts", "fact", (FellSilent,))
INTERACTIONS = Topic("interactions", "fact", (QuestionAnswered, AnswerStreamed, EvaluationStarted, QuestionEvaluated))
RUNS = Topic("runs", "fact", (RunMoved,))
ESCALATIONS = Topic("escalations", "fact", (Escalated, ExpertReplied, ExpertVerified, ConductObserved))
RELEASES = Topic("releases", "fact", (ReleaseTagged, ReleasePinned))
CALIBRATIONS = Topic(
    "calibrations", "fact", (PairFormed, CalibrationRequested, CalibrationProgressed, CalibrationEnded, AdapterDeployed)
)
GOVERNANCE = Topic("governance", "fact", (TokenIssued, TokenRevoked, Withdrawn))
DEAD_LETTERS = Topic("dead-letters", "fact", (DeadLetter,))
ASSETS = Topic("assets", "derived", (AssetChanged, ComparisonsMoved, RecordSettled, TermAligned, Refused, Folded))
CONFIDENCE = Topic(
    "confidence",
    "derived",
    (ConfidenceStepped, GateChanged, Drifted, ContradictionFound, ResultOverturned, Refused, Folded),
)
LIBRARY_STATE = Topic("library-state", "changelog")
CONFIDENCE_STATE = Topic("confidence-state", "changelog")
KEYS = Topic("keys", "keys")
RECORD_INTAKE = Topic("record-intake", "intake", submission=RecordSubmitted)
SCORE_INTAKE = Topic("score-intake", "intake", submission=ScoreSubmitted)

INTAKE = (RECORD_INTAKE, SCORE_INTAKE)
FACTS = (
    RECORDS,
    LIBRARY,
    SCORES,
    WORDS,
    SUBJECTS,
    ALERTS,
    INTERACTIONS,
    RUNS,
    ESCALATIONS,
    RELEASES,
    CALIBRATIONS,
    GOVERNANCE,
    DEAD_LETTERS,
)
SOURCE_OF = {ASSETS: LIBRARY, CONFIDENCE: SCORES}
PERMANENT = (*FACTS, *SOURCE_OF)
TOPICS = (*PERMANENT, *INTAKE, LIBRARY_STATE, CONFIDENCE_STATE, KEYS)
EVENTS = {event.__name__: event for topic in TOPICS for event in topic.events}
SCHEMAS: dict[str, type[Record]] = {**EVENTS, **{t.submission.__name__: t.submission for t in INTAKE if t.submission}}

Place = tuple[Topic, int]
Positions = dict[Place, int]  # for each partition, the offset of the first message not yet covered


def partition_of(key: str, partitions: int) -> int:
    return zlib.crc32(key.encode()) % partitions
