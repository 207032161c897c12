"""A corpus of 1,576 files, from the public records in ../shared."""

import csv
import json
import shutil
from collections import defaultdict

from python_calamine import CalamineWorkbook

from tests.conftest import SHARED

FILES, RECORDS = 1576, SHARED / "data/records"
WHOLE = {
    "ops-pagerduty": "software_engineering",
    "ops-prometheus-runbooks": "software_engineering",
    "finance-gsa-smartpay": "general",
    "health-primock57": "general",
    "zh-labour-law": "law",
}


def write_corpus(folder):
    """A folder for each field. Documents are as they are, and two tables are cut into files of a few rows."""
    for name, field in WHOLE.items():
        shutil.copytree(RECORDS / name, folder / field / name, copy_function=shutil.copyfile)
    _answers(folder / "education")
    _lessons(folder / "stem_research", FILES - sum(each.is_file() for each in folder.rglob("*")))
    return sorted(folder.iterdir())


def _answers(folder):
    """One file for each question."""
    folder.mkdir()
    answers = defaultdict(list)
    for line in (RECORDS / "teaching-stackexchange/answers.jsonl").read_text().splitlines():
        answers[json.loads(line)["question_id"]].append(line)
    for question, lines in answers.items():
        (folder / f"{question}.jsonl").write_text("\n".join(lines))


def _lessons(folder, count):
    folder.mkdir()
    workbook = CalamineWorkbook.from_path(RECORDS / "engineering-nasa-lessons/lessons_learned.xlsx")
    header, *rows = workbook.get_sheet_by_index(0).to_python()
    for number in range(count):
        with (folder / f"lessons-{number}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows[number::count]])
