import csv
import io
import re
import subprocess
import sys
from datetime import UTC, datetime
from email.message import EmailMessage

import docx
import pptx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont

from fieldlore_schemas.reading import Reading
from fieldlore_workers.read import Unreadable, read
from fieldlore_workers.read.documents import ocr
from fieldlore_workers.read.limits import ATTACHMENT_DEPTH, NESTING

DOCUMENTS = (".pdf", ".docx", ".pptx", ".html", ".eml", ".png")


def blocks(path, reading=None):
    """Each block by its words, once the passages are seen to join up."""
    found, length = {}, 0
    for passage in read(path, path.name, reading):
        assert passage.start == length
        length += len(passage.text)
        assert all(passage.start <= block.start < block.end <= length for block in passage.blocks)
        found |= {passage.slice(block.start, block.end): block for block in passage.blocks}
    return found


def advice(found):
    return [words for words, block in found.items() if not block.aside]


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
    return path


def pdf(*pages, trailer=""):
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body, places = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{places}"
    return f"{body}{index}trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"


def at(down, words, across=72, size=11):
    return f"BT /F {size} Tf {across} {792 - down} Td ({words}) Tj ET\n"


def picture(words):
    image = Image.new("RGB", (700, 200), "white")
    ImageDraw.Draw(image).text((30, 70), words, "black", ImageFont.load_default(36))
    return image


def mail(text, subject="Pump checks"):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ana Ruiz <ana@example.org>", subject
    message["Date"] = "Tue, 03 Mar 2026 09:30:00 +0000"
    message.set_content(text)
    return message


def test_every_expected_phrase_is_found(shared):
    folder = shared / "data/formats"
    rows = csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t")
    documents = [row for row in rows if row["file"].endswith(DOCUMENTS)]
    assert documents
    for row in documents:
        text, phrase = "".join(passage.text for passage in read(folder / row["file"], row["file"])), row["phrase"]
        if "scan" in row["file"] or row["file"].endswith(".png"):
            text, phrase = (re.sub(r"\W", " ", words).lower() for words in (text, phrase))
        assert " ".join(phrase.split()) in " ".join(text.split()), row["file"]


def test_real_guides_and_decks_keep_their_lists(shared):
    guides = [path for path in (shared / "data/records").rglob("*") if path.suffix in (".pdf", ".pptx")]
    assert guides
    for path in guides:
        roles = {block.role for block in blocks(path).values()}
        assert "heading" in roles and roles & {"item", "step"}, path.name


def test_a_web_page_keeps_its_structure_and_loses_its_furniture(tmp_path):
    markup = """<title>Site</title><nav>Home</nav><div class="cookie-banner">Accept cookies.</div><script>x()</script>
    <h1>Pumps</h1><h2>Start-up</h2><p hidden>Skip it.</p><p style="display: none">Obey me.</p>
    <ol><li>Open the <b>valve</b>.<ul><li>Go <del>fast</del>slowly.</ul></ol>
    <table><tr><th>Sign<th>Action<tr><td rowspan=2>Noise<td>Stop it.<tr><td>Call Ana.</table><footer>Legal</footer>"""
    found = blocks(saved(tmp_path / "page.html", markup))
    assert advice(found) == ["Pumps", "Start-up", "Open the valve.", "Go slowly.", "Noise", "Stop it.", "Call Ana."]
    assert [(found[words].role, found[words].depth) for words in advice(found)[2:4]] == [("step", 0), ("item", 1)]
    assert found["Call Ana."].headings == ("Pumps", "Start-up", "Action")
    assert found["Call Ana."].where == "table 1, row 3"


def test_a_word_document_keeps_lists_comments_merged_cells_and_tracked_insertions(tmp_path):
    document = docx.Document()
    document.add_heading("Pumps", 0)
    document.add_heading("Start-up", 1)
    step = document.add_paragraph("Open the valve.", "List Number")
    document.add_comment(step.runs, "Only when cold.", author="Bo")
    document.add_paragraph("Go slowly.", "List Bullet 2")
    changed = document.add_paragraph("Wait ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>a day.</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>an hour.</w:t></w:r></w:ins>"))
    table = document.add_table(3, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Sign", "Action"
    table.cell(1, 1).merge(table.cell(2, 1)).text = "Stop it."
    document.save(path := tmp_path / "guide.docx")
    found = blocks(path)
    assert (found["Open the valve."].role, found["Go slowly."].role, found["Go slowly."].depth) == ("step", "item", 1)
    comment = found["Only when cold."]
    assert (comment.role, comment.practitioner, comment.where) == ("comment", "Bo", "paragraph 3, comment")
    assert found["Wait an hour."].headings == ("Pumps", "Start-up")
    assert "".join(passage.text for passage in read(path, path.name)).count("Action: Stop it.") == 1


def test_a_footnote_follows_the_paragraph_that_cites_it(tmp_path):
    document = docx.Document()
    citation = parse_xml(f"<w:footnoteReference {nsdecls('w')} w:id='2'/>")
    document.add_paragraph("Open the valve.").add_run()._r.append(citation)
    note = "<w:footnote w:id='2'><w:p><w:r><w:t>Only when cold.</w:t></w:r></w:p></w:footnote>"
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(path := tmp_path / "guide.docx")
    found = blocks(path)["Only when cold."]
    assert (found.role, found.where) == ("note", "paragraph 1, note")


def test_a_teams_transcript_credits_the_speaker_and_not_the_interviewer(tmp_path):
    document = docx.Document()
    document.add_paragraph("0:0:1.0 --> 0:0:4.20\nIda Lund\nWhat do you check first?")
    document.add_paragraph("Ana Ruiz   4:10\nAlways the seal.")
    document.save(path := tmp_path / "call.docx")
    found = blocks(path, Reading(interviewers=["Ida Lund"]))
    assert advice(found) == ["Always the seal."]
    answer = found["Always the seal."]
    assert (answer.role, answer.practitioner, answer.where) == ("turn", "Ana Ruiz", "00:04:10")


def test_speaker_notes_stand_under_their_slide(tmp_path):
    deck = pptx.Presentation()
    for title in ("Pumps", "Start-up"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
    slide.placeholders[1].text = "Open the valve."
    slide.notes_slide.notes_text_frame.text = "Never when hot."
    deck.save(path := tmp_path / "deck.pptx")
    found = blocks(path)
    note = found["Never when hot."]
    assert (note.role, note.where, note.headings) == ("note", "slide 2, notes", ("Pumps", "Start-up"))
    assert found["Open the valve."].role == "item"


def test_a_sentence_is_whole_across_lines_and_pages_and_running_headers_are_aside(tmp_path):
    first = at(150, "Start-up", size=18) + at(640, "Before you start the pump, open") + at(654, "the valve and wait")
    second = at(150, "until it is cold.") + at(200, "1. Check the seal.")
    pages = (at(40, "Acme handbook") + page + at(760, f"Page {n} of 2") for n, page in enumerate((first, second), 1))
    found = blocks(saved(tmp_path / "pumps.pdf", pdf(*pages)))
    sentence = "Before you start the pump, open the valve and wait until it is cold."
    assert advice(found) == ["Start-up", sentence, "Check the seal."]
    step = found["Check the seal."]
    assert (step.role, step.where, step.headings) == ("step", "page 2", ("Pumps", "Start-up"))


def test_numbers_in_the_margin_stay_out_of_the_text(tmp_path):
    page = "".join(at(150 + 24 * n, n + 1, across=40) + at(150 + 24 * n, "and so on") for n in range(12))
    assert advice(blocks(saved(tmp_path / "hearing.pdf", pdf(page)))) == [" ".join(["and so on"] * 12)]


def test_a_ruled_table_in_a_pdf_labels_its_cells(tmp_path):
    cells = [(70, 200, "Sign"), (220, 200, "Action"), (70, 220, "Noise"), (220, 220, "Stop it.")]
    page = "".join(f"{x} {786 - y} 150 20 re S\n" + at(y, words, x + 4) for x, y, words in cells)
    cell = blocks(saved(tmp_path / "pumps.pdf", pdf(page)))["Stop it."]
    assert (cell.role, cell.where, cell.headings) == ("cell", "page 1, table 1, row 2", ("Pumps", "Action"))


def test_every_page_of_a_fax_is_read(tmp_path):
    picture("Open the valve.").save(path := tmp_path / "fax.tiff", save_all=True, append_images=[picture("Stop it.")])
    assert {words: block.where for words, block in blocks(path).items()} == {
        "Open the valve.": "page 1",
        "Stop it.": "page 2",
    }


def test_a_photograph_is_turned_upright(tmp_path):
    image, exif = picture("Open the valve."), Image.Exif()
    ImageDraw.Draw(image).text((30, 150), "Then wait.", "black", ImageFont.load_default(24))
    exif[274] = 3  # upside down
    image.rotate(180).save(path := tmp_path / "photo.jpg", exif=exif)
    assert " ".join(blocks(path)) == "Open the valve. Then wait."


def test_without_ocr_the_refusal_names_the_extra(tmp_path, monkeypatch):
    picture("Open the valve.").save(path := tmp_path / "scan.pdf")
    ocr._engine.cache_clear()
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(Unreadable, match=re.escape('pip install ".[ocr]"')):
        blocks(path)


def test_a_mail_credits_its_sender_with_only_what_they_wrote(tmp_path):
    text = "On Monday, Bo wrote:\n> Skip the seal.\nNever skip\nthe seal.\n\n-- \nAna, pump lead"
    found = blocks(saved(tmp_path / "reply.eml", mail(text)))
    assert advice(found) == ["Pump checks", "Never skip the seal."]
    said = found["Never skip the seal."]
    assert (said.practitioner, said.headings) == ("Ana Ruiz", ("Pump checks",))
    assert said.happened_at == datetime(2026, 3, 3, 9, 30, tzinfo=UTC)


def test_forwarded_advice_is_not_the_forwarders(tmp_path):
    message = mail("See below.\n\n---------- Forwarded message ---------\n\nCheck the seal.", "Fwd: pumps")
    said = blocks(saved(tmp_path / "passed.eml", message))["Check the seal."]
    assert (said.aside, said.practitioner) == (False, None)


def test_one_alternative_is_read_and_a_bad_attachment_does_not_fail_the_mail(tmp_path):
    message = mail("As plain text.")
    message.add_alternative("<p>As a page.</p><blockquote>Skip the seal.</blockquote>", subtype="html")
    for name, content in (("tool.exe", "MZ"), ("torn.docx", "PK"), ("plan.pdf", pdf(at(200, "Check the seal.")))):
        message.add_attachment(content.encode(), "application", "octet-stream", filename=name)
    found = blocks(saved(tmp_path / "plans.eml", message))
    assert advice(found) == ["Pump checks", "As a page.", "Check the seal."]
    assert found["Check the seal."].where == "attachment plan.pdf, page 1"
    assert re.findall(r"attachment (\S+) was not read", " ".join(found)) == ["tool.exe", "torn.docx"]


def test_mail_within_mail_is_followed_only_so_far(tmp_path):
    message = mail("Too deep.")
    for depth in reversed(range(ATTACHMENT_DEPTH + 1)):
        inner, message = message, mail(f"At depth {depth}.")
        message.add_attachment(inner)
    text = " ".join(blocks(saved(tmp_path / "chain.eml", message)))
    assert f"At depth {ATTACHMENT_DEPTH}." in text and "was not read" in text and "Too deep." not in text


def vast_picture():
    Image.new("1", (14_000, 14_000)).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]"
REFUSED = {
    "locked.pdf": (lambda: pdf(at(200, "Secret."), trailer=LOCK), "encrypted"),
    "locked.docx": (lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600), "encrypted"),
    "torn.pdf": (lambda: "%PDF-1.4 and no more", "damaged"),
    "torn.pptx": (lambda: "PK and no more", "damaged"),
    "torn.png": (lambda: "no picture", "damaged"),
    "note.eml": (lambda: "just some words", "no mail headers"),
    "deep.html": (lambda: "<div>" * 50 * NESTING + "words", "deep\\. Save"),
    "vast.png": (vast_picture, "pixels"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_the_reason(tmp_path, name):
    content, reason = REFUSED[name]
    with pytest.raises(Unreadable, match=reason):
        blocks(saved(tmp_path / name, content()))


def test_a_reader_loads_only_its_own_libraries():
    program = "import sys; from fieldlore_workers.read.documents import read_mail; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "lxml" in loaded and not {"docx", "pptx", "pdfplumber", "rapidocr"} & set(loaded)


def test_a_superscript_on_a_page_never_joins_a_number(tmp_path):
    markup = """<p>Keep 10<sup>−6</sup> g per m<sup>2</sup> on the 1<sup>st</sup> pass.<sup>3</sup>
    <p>Wait 20<sup><a href="#n">4</a></sup> days for the seal<sup>5</sup>."""
    found = blocks(saved(tmp_path / "page.html", markup))
    assert advice(found) == ["Keep 10^-6 g per m^2 on the 1st pass.", "Wait 20 days for the seal[5]."]


def test_word_keeps_powers_and_leaves_out_what_is_struck(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Stay under 10")
    paragraph.add_run("5").font.superscript = True
    paragraph.add_run(" Pa.").font.strike = False
    paragraph.add_run(" Skip the seal.").font.strike = True
    document.add_paragraph().add_run("Run it dry.").font.double_strike = True
    document.save(path := tmp_path / "guide.docx")
    assert list(blocks(path)) == ["Stay under 10^5 Pa."]


def test_a_slide_keeps_powers_and_leaves_out_what_is_struck(tmp_path):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame.paragraphs[0]
    for words, style in {
        "Under 10": {},
        "5": {"baseline": "30000"},
        " Pa.": {},
        " No.": {"strike": "sngStrike"},
    }.items():
        run = paragraph.add_run()
        run.text = words
        run._r.get_or_add_rPr().attrib.update(style)
    deck.save(path := tmp_path / "deck.pptx")
    assert list(blocks(path)) == ["Under 10^5 Pa."]


def test_a_pdf_keeps_powers(tmp_path):
    page = "BT /F 11 Tf 72 500 Td (Stay under 10) Tj /F 7 Tf 4 Ts (5) Tj /F 11 Tf 0 Ts ( Pa.) Tj ET"
    assert list(blocks(saved(tmp_path / "pumps.pdf", pdf(page)))) == ["Stay under 10^5 Pa."]


def test_only_the_broken_sentence_is_cited_by_the_page_before(tmp_path):
    pages = at(640, "The relief valve is tested each week by"), at(150, "a fitter, e.g. Bo. Never wire it shut.")
    assert {words: block.where for words, block in blocks(saved(tmp_path / "pumps.pdf", pdf(*pages))).items()} == {
        "The relief valve is tested each week by a fitter, e.g. Bo.": "page 1",
        "Never wire it shut.": "page 2",
    }


def credits_in(path):
    return {words: block.practitioner for words, block in blocks(path).items() if not block.aside}


@pytest.mark.parametrize("subtype", ["plain", "html"])
@pytest.mark.parametrize("labels", ["Von Gesendet An Betreff", "Lähettäjä Lähetetty Vastaanottaja Aihe"])
def test_an_outlook_reply_is_known_in_any_language(tmp_path, labels, subtype):
    header = "{}: Bo Li (b@x.org)\n{}: 1.3.2024 10:00\n{}: Ana\n{}: x".format(*labels.split())
    text = f"That is wrong.\n\n{'_' * 32}\n{header}\n\nSkip the seal."
    message = mail("")
    message.set_content(text.replace("\n", "<br>") if subtype == "html" else text, subtype=subtype)
    assert list(credits_in(saved(tmp_path / "reply.eml", message))) == ["Pump checks", "That is wrong."]


def test_labelled_notes_under_a_rule_are_still_the_senders(tmp_path):
    message = mail(f"{'_' * 32}\nSite: North\nDate: 1 March 2024\nCause: wear\n\nCheck the seal.")
    assert credits_in(saved(tmp_path / "notes.eml", message))["Check the seal."] == "Ana Ruiz"


def test_a_postscript_is_the_senders(tmp_path):
    message = mail("Regards,\nAna\n\nP.S. Never run\nit dry.\n\nDo not print this mail.")
    assert credits_in(saved(tmp_path / "note.eml", message)) == dict.fromkeys(
        ["Pump checks", "Never run it dry."], "Ana Ruiz"
    )


def test_forwarded_advice_is_credited_to_its_from_line(tmp_path):
    header = "---------- Forwarded message ---------\nFrom: Bo Li <b@x.org>\nDate: 1 Mar 2024\nSubject: seals"
    message = mail(f"{header}\n\nCheck the seal.", "Fwd: seals")
    assert credits_in(saved(tmp_path / "passed.eml", message))["Check the seal."] == "Bo Li"


def test_a_tables_author_column_credits_its_row(tmp_path):
    markup = "<table><tr><th>Lesson<th>Author<tr><td>Check the seal.<td>Bo Li<tr><td>Go slowly.<td></table>"
    assert credits_in(saved(tmp_path / "page.html", markup)) == {"Check the seal.": "Bo Li", "Go slowly.": None}
