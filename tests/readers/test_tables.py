import json
import zipfile
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read import Unreadable, read

VALVE = "Close the valve before you open the café's pump."
SEAL = "Never reuse a seal that has been compressed."
LOG = f"ID,Author,Date,Note\n1,Ana,2024-03-02,{VALVE}\n2,Bo,2024-03-25,{SEAL}\n"
MARCH_2, MARCH_25 = datetime(2024, 3, 2, tzinfo=UTC), datetime(2024, 3, 25, tzinfo=UTC)
BOTH = [(VALVE, "Ana", MARCH_2), (SEAL, "Bo", MARCH_25)]


@pytest.fixture
def reading(tmp_path):
    def reading(content, name="log.csv", **options):
        path = tmp_path / name
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read(path, name, Reading(**options)))

    return reading


def sources(passages):
    return [
        (each.slice(block.start, block.end), block) for each in passages for block in each.blocks if not block.aside
    ]


def advice(passages):
    return [(words, block.practitioner, block.happened_at) for words, block in sources(passages)]


def text(passages):
    return "".join(passage.text for passage in passages)


def test_each_row_is_a_case_and_only_its_prose_is_advice(reading):
    passages = reading(LOG)
    assert advice(passages) == BOTH
    assert [(block.case, block.where) for _, block in sources(passages)] == [
        ("row 2", "row 2, Note"),
        ("row 3", "row 3, Note"),
    ]
    assert "Author: Ana" in text(passages)


@pytest.mark.parametrize(
    "saved",
    [
        LOG.replace(",", ";"),
        LOG.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "sep=^\n" + LOG.replace(",", "^"),
        LOG.encode("utf-8-sig"),
        LOG.encode("cp1252"),
        "Pump log\nExported,2024-04-01\n\n" + LOG,
        "Who,Who,When,What\n" + LOG,
        "," + LOG.replace("\n", ",\n,") + ",,,,\n",
        LOG.replace("2024-03-02", "02/03/2024").replace("2024-03-25", "25/03/2024"),
        LOG.replace("2024-03-02", "3/2/24").replace("2024-03-25", "3/25/24"),
        LOG.replace("2024-03-02", "2 March 2024").replace("2024-03-25", "2024年3月25日"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(reading, saved):
    assert advice(reading(saved)) == BOTH


def test_a_table_with_no_header_loses_no_row(reading):
    assert [words for words, _ in sources(reading(LOG.partition("\n")[2]))] == [VALVE, SEAL]


def test_a_single_column_is_not_split_at_its_commas(reading):
    lines = ["If it leaks, stop the pump at once.", SEAL, VALVE]
    assert [words for words, _ in sources(reading("\n".join(["Note", *lines])))] == lines


def test_dates_that_could_go_either_way_need_the_option(reading):
    log = LOG.replace("2024-03-02", "02/03/2024")
    with pytest.raises(Unreadable, match=r'row 2: "02/03/2024".*--date-order day-first\|month-first'):
        reading(log)
    assert advice(reading(log, date_order="day_first")) == BOTH


def test_a_date_against_the_stated_order_is_refused(reading):
    with pytest.raises(Unreadable, match="not month-first"):
        reading(LOG.replace("2024-03-25", "25/03/2024"), date_order="month_first")


def test_columns_are_named_in_any_case_and_a_wrong_name_lists_them(reading):
    assert advice(reading(LOG, text_columns=["AUTHOR"], practitioner_column="id"))[0] == ("Ana", "1", MARCH_2)
    with pytest.raises(Unreadable, match=r'no column "Story".*ID, Author, Date, Note'):
        reading(LOG, text_columns=["Story"])


@pytest.mark.parametrize(
    ("row", "cause"), [('3,Cy,,"Open\n4,Di,,x\n', "never closed"), ("3,Cy,,If so, stop\n", "5 cells")]
)
def test_a_broken_row_is_named_rather_than_misread(reading, row, cause):
    with pytest.raises(Unreadable, match=cause):
        reading(LOG + row)


def test_a_huge_cell_is_cut_to_fit_passages(reading):
    passages = reading(f"ID,Note\n1,{(SEAL + ' ') * 10_000}")
    assert max(len(passage.text) for passage in passages) < 41_000
    assert text(passages).count(SEAL) == 10_000


def test_a_workbook_keeps_its_title_merged_names_comments_and_addresses(reading):
    book = Workbook()
    sheet = book.active
    sheet.title = "Pumps"
    sheet["B2"] = "Lessons of the spring"
    for row in (
        [None, "Owner", "Date", "Lesson"],
        [None, "Ana", "2024-03-02", VALVE],
        [None, None, MARCH_25.date(), SEAL],
    ):
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    sheet["D5"].comment = Comment("Copper ones may be annealed.", "Bo")
    passages = reading(book, "log.xlsx")
    assert advice(passages)[:2] == [(VALVE, "Ana", MARCH_2), (SEAL, "Ana", MARCH_25)]
    assert [block.where for _, block in sources(passages)] == ["Pumps!D4", "Pumps!D5", "Pumps!D5"]
    assert "Lessons of the spring" in text(passages) and "annealed" in text(passages)


def test_a_stray_far_cell_is_refused_but_far_formatting_is_not(reading):
    book = Workbook()
    book.active.append([SEAL])
    book.active["XFD1048576"].number_format = "0.0"
    assert SEAL in text(reading(book, "log.xlsx"))
    book.active["XFD1048576"] = "x"
    with pytest.raises(Unreadable, match="column XFD"):
        reading(book, "log.xlsx")


def test_an_opendocument_sheet_is_read_with_its_comments(tmp_path):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    note = "<office:annotation><text:p>Checked twice</text:p></office:annotation>"
    cell = f'<table:table-cell office:value-type="string">{note}<text:p>{SEAL}</text:p></table:table-cell>'
    table = f'<table:table table:name="Pumps"><table:table-row>{cell}</table:table-row></table:table>'
    with zipfile.ZipFile(tmp_path / "log", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{table}</office:document-content>")
    assert [words for words, _ in sources(read(tmp_path / "log", "log.ods"))] == [SEAL, "Checked twice"]


REPORTS = [{"author": who, "date": when.isoformat(), "note": words} for words, who, when in BOTH]
ELEMENTS = "".join(
    f'<report author="{who}"><date>{when}</date><note>{words}</note></report>' for words, who, when in BOTH
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.json", json.dumps(REPORTS, indent=2)),
        ("log.json", json.dumps({"count": 2, "data": {"reports": REPORTS}}).encode("utf-16")),
        ("log.jsonl", "\n\n".join(map(json.dumps, REPORTS))),
        ("log.xml", f"<export><site>North</site><reports>{ELEMENTS}</reports></export>"),
    ],
)
def test_each_element_is_a_case(reading, name, content):
    passages = reading(content, name)
    assert advice(passages) == BOTH
    assert len({block.case for _, block in sources(passages)}) == 2


def test_html_in_a_value_becomes_paragraphs_and_steps(reading):
    answer = "<p>Do it <em>in order</em> &amp; slowly:</p><ol><li>Drain <node></li><li><p>Reboot</p></li></ol>"
    assert [(words, block.role) for words, block in sources(reading(json.dumps([{"answer": answer}]), "a.json"))] == [
        ("Do it in order & slowly:", "paragraph"),
        ("Drain <node>", "step"),
        ("Reboot", "step"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", "[" * 5000 + "]" * 5000), ("a.xml", "<a>" * 5000 + "</a>" * 5000)],
    ids=["json", "xml"],
)
def test_deep_nesting_is_refused(reading, name, content):
    with pytest.raises(Unreadable, match="nested more than"):
        reading(content, name)


def test_an_entity_does_not_bring_in_another_file(reading, tmp_path):
    (tmp_path / "private").write_text("kept apart")
    xml = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]><a><note>{SEAL} &x;</note></a>'
    words = text(reading(xml, "a.xml"))
    assert SEAL in words and "kept apart" not in words


@pytest.mark.parametrize(
    ("file", "cases", "column"),
    [
        ("aviation-asrs/ASRS_DBOnline.csv", 1646, "Report 1 / Narrative"),
        ("engineering-nasa-lessons/lessons_learned.xlsx", 2101, "Recommendation(s)"),
        ("maintenance-maintie/gold_release.json", 1076, "text"),
        ("teaching-stackexchange/answers.jsonl", 1502, "answer"),
    ],
)
def test_real_tables_yield_every_case(shared, file, cases, column):
    blocks = [block for _, block in sources(read(shared / "data/records" / file, file))]
    assert len({block.case for block in blocks}) == cases
    assert column in {block.headings[-1] for block in blocks}


@pytest.mark.parametrize(
    ("who", "encoding"),
    [("Laë Béfî-Giç", "utf-8"), ("Lemo 👩‍🔧 ✅", "utf-8"), ("淀盯方赴", "utf-8"), ("José Müller", "cp1252")],
)
def test_one_foreign_name_among_plain_rows_keeps_its_letters(reading, who, encoding):
    assert advice(reading(LOG.replace("é", "e").replace("Ana", who).encode(encoding)))[0][1] == who


def test_a_cover_sheet_is_kept_but_gives_no_advice(reading):
    book = Workbook()
    book.active.append(["Exported on 2024-04-01"])
    sheet = book.create_sheet("Log")
    for line in LOG.splitlines():
        sheet.append(line.split(","))
    passages = reading(book, "log.xlsx")
    assert advice(passages) == BOTH and "Exported on" in text(passages)


@pytest.mark.parametrize(
    "people", ["Reporter,Assignee\nCustomer,Ana", "Author ID,Author\n17,Ana", "Owner,Resolved by\nBo,Ana"]
)
def test_advice_is_credited_by_name_to_whoever_did_the_work(reading, people):
    header, row = people.split("\n")
    assert advice(reading(f"{header},Resolution\n{row},{SEAL}\n")) == [(SEAL, "Ana", None)]


def test_a_placeholder_or_a_sentence_is_nobody(reading):
    names = ["Dr. Ana Maria de Souza", "Na", "N/A", "-", "Unassigned", "Ask the night shift."]
    passages = reading("Technician,Notes\n" + "".join(f"{name},{SEAL}\n" for name in names))
    assert [who for _, who, _ in advice(passages)] == [*names[:2], None, None, None, None]


def test_a_short_sentence_is_advice_under_any_header(reading):
    assert advice(reading("ID,Firm,Takeaway\n1,Acme Tools Inc.,Do not fail over.\n")) == [
        ("Do not fail over.", None, None)
    ]


def test_a_condition_leads_in_to_its_action(reading):
    passages = reading("Action,Condition\nDo not fail over.,If the replica lags\nPage the owner.,\n")
    assert [(words, block.role) for words, block in sources(passages)] == [
        ("If the replica lags:", "paragraph"),
        ("Do not fail over.", "item"),
        ("Page the owner.", "cell"),
    ]


def test_a_second_table_has_its_own_header_and_a_comment_its_own_author(reading):
    book = Workbook()
    first = [["Author", "Date", "Lesson"], ["Ana", "2024-03-02", VALVE], [], ["Engineer", None, "Quick fix applied"]]
    for row in (*first, [], ["Tip", "Author", "Date"], [SEAL, "Bo", "2024-03-25"]):
        book.active.append(row)
    book.active["C2"].comment = Comment("Open it slowly.", "Cy")
    assert advice(reading(book, "log.xlsx")) == [
        BOTH[0],
        ("Quick fix applied", "Engineer", None),
        BOTH[1],
        ("Open it slowly.", "Cy", None),
    ]
