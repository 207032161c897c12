import docx
import pytest

from fieldlore_workers.read import markup, read
from fieldlore_workers.read.tables import paragraphs


@pytest.mark.parametrize("plain", [markup.plain, paragraphs.plain])
def test_a_power_in_markdown_or_a_cell_is_not_run_into_its_base(plain):
    assert plain("Stay under 10<sup>5</sup> Pa on the 1<sup>st</sup> pass") == "Stay under 10^5 Pa on the 1st pass"


def test_what_is_struck_out_in_a_cell_is_left_out():
    assert paragraphs.plain("Go <del>fast</del>slowly") == "Go slowly"
    assert paragraphs.plain("<p>Wait <s> seconds, then go.</p>").endswith("then go.")


def test_text_in_word_whose_hiding_is_switched_off_is_read(tmp_path):
    document = docx.Document()
    run = document.add_paragraph().add_run("Vent the tank first.")
    run.font.hidden = False
    run.element.rPr.vanish.set(docx.oxml.ns.qn("w:val"), "false")
    document.save(tmp_path / "notes.docx")
    assert "Vent the tank first." in next(read(tmp_path / "notes.docx", "notes.docx")).text
