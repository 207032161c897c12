import json
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook
from pydantic import TypeAdapter

from fieldlore.scores.door import Score
from fieldlore.scores.files import rows_of, tidied
from fieldlore_workers.read import Unreadable

CLEAN = "agent,field,pass_rate,novel,at\nbot,ops,0.85,true,2024-03-02\nbot,ops,0.5,,2024-03-25\n"
ROWS = [
    {"agent": "bot", "field": "ops", "pass_rate": 0.85, "novel": True, "at": "2024-03-02T00:00:00Z"},
    {"agent": "bot", "field": "ops", "Pass Rate": "50%", "at": "25/03/2024"},
]
BOTH = [(0.85, True, datetime(2024, 3, 2, tzinfo=UTC)), (0.5, None, datetime(2024, 3, 25, tzinfo=UTC))]


@pytest.fixture
def sent(tmp_path):
    def sent(content):
        (tmp_path / "upload").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "upload"

    return sent


def scores(rows):
    checked = (TypeAdapter(Score).validate_python(row) for _, row in rows)
    return [(score["pass_rate"], score["novel"], score["at"]) for score in checked]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "```csv\n" + CLEAN.replace("0.85", "０．８５") + "```\n",
        CLEAN.replace("pass_rate", "PASS_RATE").replace(",", "\t").encode("utf-16"),
        "Scores\n\nAgent;Field;Pass Rate;Novel;At;\nbot;ops;0,85;yes;02.03.2024;\n;;;\nbot;ops;50 %; ;25.03.2024;\n",
        "\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=1),
    ],
)
def test_scores_read_the_same_however_they_were_saved(sent, content):
    assert scores(rows_of(sent(content))) == BOTH


def test_a_workbook_is_known_by_its_content(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Scores")
    sheet.append(["Agent", "Field", "Pass rate", "Novel", "At"])
    for rate, novel, at in BOTH:
        sheet.append(["bot", "ops", rate, novel, at.date()])
    book.save(tmp_path / "upload")
    assert scores(rows_of(tmp_path / "upload")) == BOTH


def test_a_bad_row_is_refused_alone_under_its_line(sent):
    split = dict(rows_of(sent(CLEAN + "bot,ops,0,5,,\n")))
    broken = dict(rows_of(sent('{"agent": \n' + json.dumps(ROWS[0]))))
    assert [isinstance(row, ValueError) for row in (split[3], split[4], broken[1], broken[2])] == [
        False,
        True,
        True,
        False,
    ]


def test_a_missing_column_is_named_before_any_row(sent):
    with pytest.raises(Unreadable, match=r"no column pass_rate.*agent, field, score"):
        next(rows_of(sent(CLEAN.replace("pass_rate", "score"))))


def test_an_ambiguous_date_at_the_end_stops_the_file_before_its_first_row(sent):
    file = sent(CLEAN + "bot,ops,1,,2024-03-02\n" * 500 + "bot,ops,1,,02/03/2024\n")
    with pytest.raises(Unreadable, match=r'line 504: "02/03/2024".*--date-order'):
        next(rows_of(file))
    assert scores(list(rows_of(file, "day_first"))[-1:]) == [(1, None, BOTH[0][2])]


@pytest.mark.parametrize("at", ["1/2/24", "01.02.2024", "1. 12. 2024", "10:30 1-02-2024", r"01\/02\/2024"])
def test_no_spelling_of_an_ambiguous_date_slips_through(sent, at):
    with pytest.raises(Unreadable, match="--date-order"):
        next(rows_of(sent(json.dumps(ROWS[0]).replace("2024-03-02T00:00:00Z", at))))


def test_a_json_row_gets_its_keys_spelled_and_a_standard_one_is_left_alone():
    standard = {"agent": "bot", "pass_rate": 0.85, "contradiction_penalty": 1}
    assert tidied(standard) is standard
    for name, value in (("passRate", 0.85), ("Pass Rate", 0.85), ("Pass rate (%)", 85)):
        assert tidied({"Agent": "bot", name: value, "contradictionPenalty": 1}) == standard


@pytest.mark.parametrize("blank", ["NA", "N/A", "null", "NaN", "-"])
def test_a_placeholder_is_blank_where_a_value_is_optional(sent, blank):
    ((_, row),) = rows_of(sent(f"id,agent,field,pass_rate,baseline_ratio,at\n{blank},NA,ops,0.5,{blank},{blank}\n"))
    score = TypeAdapter(Score).validate_python(row)
    assert (score["id"], score["agent"], score["baseline_ratio"], score["at"]) == (None, "NA", None, None)


def test_a_draft_with_percentages_and_flags_written_as_decimals_is_read(sent):
    draft = "[DRAFT] Results\nagent,field,Pass rate (%),novel\nbot,ops,85,1.0\nbot,ops,1,0.0\nbot,ops,50%,\n"
    assert scores(rows_of(sent(draft))) == [(0.85, True, None), (0.01, False, None), (0.5, None, None)]


def test_a_sheet_whose_percentages_may_be_shares_is_refused(tmp_path):
    book = Workbook()
    book.active.append(["agent", "field", "Pass rate (%)"])
    book.active.append(["bot", "ops", 0.85])
    book.save(tmp_path / "upload")
    with pytest.raises(Unreadable, match="shares or percentages"):
        rows_of(tmp_path / "upload")
    book.active["C2"] = 85
    book.save(tmp_path / "upload")
    assert scores(rows_of(tmp_path / "upload")) == [(0.85, None, None)]
