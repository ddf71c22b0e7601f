"""Word files give the text that a reader sees."""

import random

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import knownet as kn
from knownet.io.documents.corpus import Corpus
from knownet.io.documents.reader import read_document


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def save_document(document, tmp_path):
    def save():
        document.save(tmp_path / "a.docx")
        return tmp_path / "a.docx"

    return save


def read_paragraphs(path):
    return [block.text for block in read_document(path)[0]]


def add_superscripts(document, text):
    """Add a paragraph in which each character between a pair of carets is a superscript run."""
    paragraph = document.add_paragraph()
    for index, part in enumerate(text.split("^")):
        for run_text in part if index % 2 else [part]:
            paragraph.add_run(run_text).font.superscript = bool(index % 2)


def add_style(document, name, style_type, base=None, **font):
    style = document.styles.add_style(name, style_type)
    style.base_style = base
    for attribute, value in font.items():
        setattr(style.font, attribute, value)
    return style


def test_superscript_citations_do_not_join_sentences(document, save_document):
    add_superscripts(document, "Bees carry pollen.^12^ Wasps hunt flies.^3,4^ Ants dig silt^2^.")
    text = kn.read_text(save_document())
    assert len(text.cycles) == 3
    assert {"wasp", "ant", "silt"} <= set(text.units)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rivers^1–3, 7^ carry silt^[2]^, too.^*^", "Rivers carry silt, too."),
        ("It rains.^4^Rivers rise.^5 ^Seas too.", "It rains. Rivers rise. Seas too."),
        ("Birds eat it^2^ and the farmer's^3^ corn.", "Birds eat it and the farmer's corn."),
        ("5 m^2^, 3km^2^, 10^-3^, x^2^ and ^14^C", "5 m², 3km², 10⁻³, x² and ¹⁴C"),
        ("The 2^nd^ Ca^2+^ ion", "The 2nd Ca2+ ion"),
    ],
)
def test_citations_are_removed_and_exponents_kept(document, save_document, text, expected):
    add_superscripts(document, text)
    assert read_paragraphs(save_document()) == [expected]


def test_citation_raised_by_a_style_is_removed(document, save_document):
    style = add_style(document, "Citation", WD_STYLE_TYPE.CHARACTER, superscript=True)
    document.add_paragraph("Rivers carry silt").add_run("2", style)
    assert read_paragraphs(save_document()) == ["Rivers carry silt"]


def test_hidden_run_is_not_read(document, save_document):
    paragraph = document.add_paragraph("Boats float. ")
    paragraph.add_run("The answer is buoyancy. ").font.hidden = True
    paragraph.add_run("Stones sink.").font.hidden = False
    assert [p.text for p in kn.read_text(save_document()).passages] == [
        "Boats float.",
        "Stones sink.",
    ]


def test_text_hidden_by_a_style_is_not_read(document, save_document):
    answer = add_style(document, "Answer", WD_STYLE_TYPE.PARAGRAPH, hidden=True)
    derived = add_style(document, "Long Answer", WD_STYLE_TYPE.PARAGRAPH, answer)
    revealed = add_style(document, "Revealed", WD_STYLE_TYPE.PARAGRAPH, derived, hidden=False)
    inline = add_style(document, "Inline", WD_STYLE_TYPE.CHARACTER, hidden=True)
    document.add_paragraph("plain").add_run(" secret", inline)
    document.add_paragraph("secret", derived).add_run("direct").font.hidden = False
    document.add_paragraph("secret", answer).add_run("toggled", inline)
    document.add_paragraph("overridden", revealed)
    assert read_paragraphs(save_document()) == ["plain", "direct", "toggled", "overridden"]


def test_cyclic_style_inheritance_terminates(document, save_document):
    first = add_style(document, "First", WD_STYLE_TYPE.PARAGRAPH)
    first.base_style = add_style(document, "Second", WD_STYLE_TYPE.PARAGRAPH, first)
    document.add_paragraph("visible", first)
    assert read_paragraphs(save_document()) == ["visible"]


@pytest.mark.parametrize("element", ["cr", "ptab", "tab", "br", 'br w:type="page"'])
def test_each_break_separates_words(document, save_document, element):
    paragraph = document.add_paragraph("Boats float")
    paragraph._p.append(parse_xml(f"<w:r {nsdecls('w')}><w:{element}/></w:r>"))
    paragraph.add_run("on water.")
    assert read_paragraphs(save_document()) == ["Boats float on water."]


def test_ligatures_are_expanded_in_every_format(document, save_document, file):
    prose = "The ﬁeld ﬂooded. The field flooded again."
    document.add_paragraph(prose)
    for path in (file("a.txt", prose), file("a.md", prose), save_document()):
        assert kn.read_text(path).units == ("field", "flood")
    assert Corpus.from_documents([["oﬃce"]]).documents[0].paragraphs == ("office",)


def test_corrupted_file_is_read_or_refused_and_control_is_read(document, save_document, file):
    document.add_paragraph("Boats float.")
    content, rng = save_document().read_bytes(), random.Random(0)
    assert read_paragraphs(file("b.docx", content)) == ["Boats float."]
    refusal_count = 0
    for _ in range(20):
        corrupted = bytearray(content)
        corrupted[rng.randrange(len(content))] ^= 0xFF
        try:
            assert read_paragraphs(file("b.docx", bytes(corrupted))) == ["Boats float."]
        except kn.InputError:
            refusal_count += 1
    assert refusal_count
