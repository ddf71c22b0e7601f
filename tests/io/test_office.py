import docx
import matplotlib.pyplot as plt
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.backends.backend_pdf import PdfPages

import knownet as kn
from knownet.io.documents.reader import read_document


def read_cycle_texts(path):
    return [passage.text for passage in kn.read_text(path).passages]


def make_pdf(path, pages):
    with plt.rc_context({"pdf.fonttype": 42}), PdfPages(path) as pdf:
        for lines in pages:
            figure = plt.figure()
            for i, line in enumerate(lines):
                figure.text(0.1, 0.9 - 0.05 * i, line)
            pdf.savefig(figure)
            plt.close(figure)
    return path


def test_word_headings_tables_and_tracked_changes(tmp_path):
    document = docx.Document()
    document.add_heading("Why the tide turns", 1)
    paragraph = document.add_paragraph("The moon ")._p
    for tag, text in (("del", "<w:delText>pushes</w:delText>"), ("ins", "<w:t>pulls</w:t>")):
        paragraph.append(parse_xml(f"<w:{tag} {nsdecls('w')}><w:r>{text}</w:r></w:{tag}>"))
    paragraph.add_r().text = "\tthe sea."
    document.add_table(1, 1).cell(0, 0).text = "Waves rise."
    document.save(tmp_path / "a.docx")
    expected = ["Why the tide turns", "The moon pulls the sea.", "Waves rise."]
    assert read_cycle_texts(tmp_path / "a.docx") == expected
    assert kn.read_text(tmp_path / "a.docx").title == expected[0]


def test_a_pdf_sentence_runs_across_pages_and_margins(tmp_path):
    bodies = [
        ["The ferry crossed the"],
        ["strait at dawn. A vol-", "cano smoked."],
        ["Gulls flew."],
    ]
    pages = [["Sea stories", *body, str(n)] for n, body in enumerate(bodies, 1)]
    path = make_pdf(tmp_path / "a.pdf", [*pages, []])
    assert read_cycle_texts(path) == [
        "The ferry crossed the strait at dawn.",
        "A volcano smoked.",
        "Gulls flew.",
    ]
    assert "first page 4" in kn.read_text(path).sources[0].notes[0]


def test_pdf_printed_from_html_matches_its_plain_text(browser, tmp_path):
    title, *parts = kn.sample("lighthouse.txt").read_text(encoding="utf-8").split("\n\n")
    parts = [*parts, "The room has 5 m² of floor."] * 3
    body = "".join(f"<h2>What came of day {i}</h2><p>{part}</p>" for i, part in enumerate(parts))
    plain = "".join(f"\n\nWhat came of day {i}\n\n{part}" for i, part in enumerate(parts))
    expected = kn.Text.from_prose(f"{title}{plain}\n\nLight the stove.\n\nBoil water.").wording
    page = browser.new_page()
    for style in ("", "columns:2"):
        page.set_content(
            f"<!doctype html><title>Running head</title><div style='{style}'><h1>{title}</h1>"
            f"{body}<ol><li>Light the stove.<li>Boil water.</ol></div>"
        )
        margin = dict.fromkeys(("top", "bottom", "left", "right"), "2cm")
        page.pdf(path=tmp_path / "a.pdf", display_header_footer=True, margin=margin)
        text = kn.read_text(tmp_path / "a.pdf")
        assert (text.title, text.wording) == (title, expected)


@pytest.mark.parametrize("style", ["", "*{margin:0}", "ul{list-style:none}"])
def test_list_items_need_no_marker_and_a_quotation_is_no_list(browser, tmp_path, style):
    prose = "The keeper climbed the stairs each night and trimmed the wick of the lamp. " * 3
    items = ["dry matches", "Oil cans", "Clean cloths " + "and rags " * 20 + "too", "spare wicks"]
    quotation = "I saw Ingrid and Olaf near Bergen, and I told Captain Berg a lie. " * 8
    page = browser.new_page()
    page.set_content(
        f"<!doctype html><style>{style}</style><p>{prose}<ul><li>{'<li>'.join(items)}</ul>"
        f"<blockquote style='margin:1em 40px'>{quotation}</blockquote>"
    )
    page.pdf(path=tmp_path / "a.pdf")
    blocks, _ = read_document(tmp_path / "a.pdf")
    assert [block.text for block in blocks] == [prose.strip(), *items, quotation.strip()]


def test_scanned_and_corrupt_files_are_refused_by_name(tmp_path, file):
    with pytest.raises(kn.InputError, match="probably a scan"):
        read_cycle_texts(make_pdf(tmp_path / "scan.pdf", [[]]))
    for name in ("a.pdf", "a.docx"):
        with pytest.raises(kn.InputError, match=f"{name} is damaged"):
            read_cycle_texts(file(name, "plain text"))
