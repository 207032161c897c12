"""What queries need of each event, as rows of their tables."""

from collections.abc import Iterator

from fieldlore_schemas.claims import Assertion
from fieldlore_schemas.conditions import Conditions
from fieldlore_schemas.envelope import Event, Record
from fieldlore_schemas.events.assertions import AnswerParsed, ContradictionFound, ResultOverturned, ResultParsed
from fieldlore_schemas.events.calibrations import CalibrationProgressed, PairFormed
from fieldlore_schemas.events.confidence import FieldDefined
from fieldlore_schemas.events.escalations import ConductObserved, Escalated, ExpertReplied, ExpertVerified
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
from fieldlore_schemas.events.pipeline import DeadLetter, Refused
from fieldlore_schemas.events.records import (
    GapAnswered,
    PassageExtracted,
    RecordFailed,
    RecordPublished,
    RecordRepeated,
    RecordSettled,
    Wording,
)
from fieldlore_schemas.events.releases import ReleasePinned, ReleaseTagged
from fieldlore_schemas.events.runs import RunMoved
from fieldlore_streams.views.alerts import alert_of
from fieldlore_streams.views.history import Row

UNWRITTEN = {"model": "", "writing": "null"}
WITHDRAWN = "[withdrawn]"
ALL_WORDS = (
    AnswerParsed,
    DeadLetter,
    Escalated,
    ExpertVerified,
    GapAnswered,
    PairFormed,
    ResultParsed,
    TermDefined,
)  # erased, they leave no row


def projected(event: Event) -> Iterator[tuple[str, Row]]:
    if isinstance(event, ALL_WORDS) and event.is_erased:
        return
    if isinstance(event, RecordRepeated) or (isinstance(event, RecordPublished) and not event.again):
        yield "sources", _pick(event, "source record_id consent visible_to recorded_at")
    match event:
        case RecordPublished():
            yield (
                "publications",
                event.model_dump(exclude={"cause", "seal", "sieve"}) | {"reading": event.reading.model_dump_json()},
            )
        case PassageExtracted():
            yield from _passage(event)
        case RecordFailed():
            yield (
                "failures",
                _pick(event, "record_id reason by_language_model recorded_at")
                | {"publication": event.cause or event.id},
            )
        case RecordSettled():
            yield "fates", _pick(event, "record_id publication fate version replaces assets source_offset")
        case ReviewDecided():
            yield "reviews", _pick(event, "id asset_id version verdict reviewer reason actor recorded_at")
            if event.wording:
                yield "wordings", _wording(event.id, event.wording, event.readers)
            yield from (
                ("wordings", _wording(event.piece_id(n), each, event.readers)) for n, each in enumerate(event.pieces)
            )
        case PolicySet():
            yield "policies", _pick(event, "field recorded_at") | {"policy": event.policy.model_dump_json()}
        case ComparisonsMoved():
            moved = _pick(event, "publication done source_offset")
            yield from (("comparisons", moved | {"asset_id": each}) for each in event.asset_ids)
        case AssetsCompared():
            yield from (("judgments", row) for row in _judgments(event))
        case AnswerScored():
            scored = _pick(event, "interaction_id pass_rate recorded_at")
            yield from (("asset_results", scored | each.model_dump()) for each in event.used)
        case ReleaseTagged():
            yield "releases", _pick(event, "name id positions actor recorded_at")
        case ReleasePinned():
            yield "pins", _pick(event, "agent release recorded_at")
        case AssetChanged():
            change = _pick(event, "change source_offset recorded_at") | {"cause": event.cause or ""}
            yield "asset_versions", event.asset.model_dump() | change
        case TermDefined():
            yield "term_definitions", _pick(event, "field id term aliases unit meaning retired reviewer")
        case TermAligned():
            yield "term_versions", event.term.model_dump() | _pick(event, "left_open record_id start end recorded_at")
        case GapAnswered():
            names = "gap_id case_id asset_id element question answer practitioner record_id recorded_at"
            yield "gap_answers", _pick(event, names)
        case QuestionAnswered():
            writing = (
                {"model": event.writing.model, "writing": event.writing.model_dump_json()}
                if event.writing
                else UNWRITTEN
            )
            yield "interactions", event.model_dump(exclude={"cause", "happened_at", "seal"}) | writing
        case AnswerStreamed():
            yield "streamed", _pick(event, "interaction_id text")
        case RunMoved():
            whole = {"event": event.model_dump_json(exclude={"seal"}), "erased": event.is_erased}
            cited = [
                each.model_dump() for each in (*event.citations, *(event.check.constraints if event.check else ()))
            ]
            yield "run_moves", _pick(event, "run_id turn id agent recorded_at") | whole | {"citations": cited}
        case PairFormed():
            yield "pairs", _pick(event, "id origin field task prompt chosen rejected weight rests_on recorded_at")
        case CalibrationProgressed():
            yield "training_steps", _pick(event, "run_id step steps loss")
        case TokenIssued():
            yield "tokens", _pick(event, "id name roles fields digest actor recorded_at")
        case TokenRevoked():
            yield "revocations", _pick(event, "token_id recorded_at")
        case Withdrawn():
            yield "withdrawals", _pick(event, "id records owners actor recorded_at")
        case Escalated():
            yield (
                "escalations",
                _pick(event, "id field agent question draft reason experts restricted quotes rests_on recorded_at"),
            )
        case ExpertReplied():
            yield "replies", _pick(event, "escalation_id id expert pass_rate answer record_id recorded_at")
        case ExpertVerified():
            yield "experts", _pick(event, "name field expertise credentials actor recorded_at")
        case ConductObserved():
            yield "conduct", _pick(event, "id name conduct recorded_at")
        case FieldDefined():
            yield (
                "fields",
                _pick(event, "version id") | {"name": event.terms.name, "terms": event.terms.model_dump_json()},
            )
        case AnswerParsed() | ResultParsed():
            yield from (("assertions", row) for row in _assertions(event))
        case ContradictionFound():
            names = "id agent field kind severity verified answer number against against_number recorded_at"
            yield "contradictions", _pick(event, names)
        case ResultOverturned():
            yield "overturned", _pick(event, "result number")
        case _ if alert := alert_of(event):
            yield "alerts", alert
        case Refused():
            yield "refusals", _pick(event, "source_offset reason recorded_at") | {"cause": event.cause or ""}
        case DeadLetter():
            yield "dead_letters", _pick(event, "topic partition offset reason message recorded_at")


def _passage(passage: PassageExtracted) -> Iterator[tuple[str, Row]]:
    extraction = passage.extraction
    place = {"publication": passage.cause or "", "end": passage.start + len(passage.text)}
    work = _pick(extraction, "extractor refused") | extraction.usage.model_dump()
    if not passage.is_erased:
        yield "passages", _pick(passage, "record_id start text recorded_at") | place | work
    origin = _pick(passage, "record_id visible_to recorded_at") | {
        "extraction": passage.id,
        "extractor": extraction.extractor,
    }
    for candidate in extraction.candidates:
        yield "wordings", _wording(candidate.candidate_id, candidate.wording, passage.visible_to)
        found = _pick(candidate, "candidate_id case_id practitioner happened_at evidence") | origin
        yield "candidates", found | ({"evidence": []} if passage.is_erased else {})
    for case in () if passage.is_erased else extraction.cases:
        whose = _pick(passage, "field record_id") | _pick(case, "case_id title practitioner")
        for remark in case.remarks:
            quote = passage.text[remark.start - passage.start : remark.end - passage.start]
            yield "remarks", whose | remark.model_dump() | {"publication": passage.cause or "", "quote": quote}


def _judgments(compared: AssetsCompared) -> Iterator[Row]:
    for each in compared.comparisons:
        own = _pick(compared, "id recorded_at") | _pick(each, "asset_id wording_id")
        for judgment in each.judgments:
            other = {"other": judgment.asset_id, "other_wording_id": judgment.wording_id}
            yield own | other | _pick(judgment, "relation reason judge")


def _wording(wording_id: str, wording: Wording, readers: list[str]) -> Row:
    blank = {"statement": WITHDRAWN, "when": [], "unless": [], "parts": [], "conditions": Conditions()}
    wording = wording if wording.vector else wording.model_copy(update=blank)
    return wording.model_dump() | {
        "wording_id": wording_id,
        "readers": readers,
        "conditions": wording.conditions.model_dump_json(),
    }


def _assertions(parsed: AnswerParsed | ResultParsed) -> Iterator[Row]:
    shared = {"event": parsed.id, "cause": parsed.cause or "", "agent": None, "conversation": None} | _pick(
        parsed, "agent conversation field rests_on recorded_at"
    )
    said: list[tuple[Assertion, str | None, int | None]] = [(each, None, None) for each in parsed.assertions]
    if isinstance(parsed, AnswerParsed):
        said += [(each.assertion, each.asset_id, each.version) for each in parsed.references]
    for number, (assertion, asset_id, version) in enumerate(said):
        own = {
            "number": number,
            "subject_id": assertion.claim.subject_id,
            "asset_id": asset_id,
            "asset_version": version,
        }
        yield shared | own | _pick(assertion, "type subject value conditions quote disproof")


def _pick(record: Record, names: str) -> Row:
    return record.model_dump(include=set(names.split()))
