import subprocess
import sys
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.text.sentences import split_sentences


def split_cycles(prose, **options):
    return [passage.text for passage in kn.Text.from_prose(prose, **options).passages]


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("The ferry crossed\nthe strait at dawn.", ["The ferry crossed the strait at dawn."]),
        ("The ferry reached\nDover at dawn.", ["The ferry reached Dover at dawn."]),
        ("No full stop\n\nnext paragraph.", ["No full stop", "next paragraph."]),
        ("The Crossing\nThe ferry left at dawn.", ["The Crossing", "The ferry left at dawn."]),
        ("Crossing\n========\nFerries sail.", ["Crossing", "Ferries sail."]),
        (
            "Boats sail.\nPart two\nTrains run on rails.",
            ["Boats sail.", "Part two", "Trains run on rails."],
        ),
        (
            "Dr. Okoye dated it to A.D. 410. It was wrong.",
            ["Dr. Okoye dated it to A.D. 410.", "It was wrong."],
        ),
        (
            'He called "Wait. Come back." She stopped.',
            ['He called "Wait. Come back."', "She stopped."],
        ),
        ("Pack:\n- dry socks\n- a map", ["Pack:", "dry socks", "a map"]),
        ("Dogs bark loudly\nCats sleep all day", ["Dogs bark loudly", "Cats sleep all day"]),
        ("A vol-\ncano is red-\nhot.", ["A volcano is red-hot."]),
    ],
)
def test_prose_is_split_into_sentences(prose, expected):
    assert split_cycles(prose) == expected


def test_long_quotation_is_split_into_sentences():
    quotation = ["We sailed north for nine days without sight of any land at all."] * 3
    assert split_cycles(f'He said, "{" ".join(quotation)}" She left.') == [
        f'He said, "{quotation[0]}',
        quotation[1],
        f'{quotation[2]}"',
        "She left.",
    ]


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_sentences_are_independent_of_wrap_width(width):
    story = kn.sample("lighthouse.txt").read_text()
    wrapped = "\n\n".join(textwrap.fill(part, width) for part in story.split("\n\n"))
    assert split_cycles(wrapped) == split_cycles(story)


@pytest.mark.parametrize(
    ("prose", "units"),
    [
        ("The wolves weren't playing. A wolf's cub plays.", ("wolf", "play", "cub")),
        ("Sparks fell on Naples. Naples saw a spark.", ("spark", "fall", "Naples", "see")),
        ("The US will pay us, said Will.", ("US", "pay", "say", "Will")),
        ("Mr. Banks broke 3 bare twigs.", ("Banks", "break", "bare", "twig")),
        ("Falling Leaves\n\nSnow falls.", ("fall", "leave", "snow")),
    ],
)
def test_units_are_content_lemmas(prose, units):
    assert kn.Text.from_prose(prose).units == units


def test_phrases_count_as_one_unit_in_any_inflection(file):
    story = file("s.txt", "She passed out. They pass, out of breath.")
    for phrases in (["pass out", "take off"], file("p.txt", "pass out\r\ntake off\r\n")):
        text = kn.read_text(story, phrases=phrases)
        assert text.units == ("pass out", "pass", "breath")
        assert "'take off'" in text.notes[0]


def test_clauses_as_units_and_as_cycles():
    prose = "When the bell rang, Ana and Tom left; they bought bread, milk and tea. It rained."
    parts = ["When the bell rang,", "Ana and Tom left;", "they bought bread, milk and tea."]
    text = kn.Text.from_prose(prose, units="clauses")
    assert (text.labels, text.cycles) == ((*parts, "It rained."), [[0, 1, 2], [3]])
    assert split_cycles(prose, cycles="clauses") == [*parts, "It rained."]


_FRAGMENTS = ["wolf", "ran", "and", "which", "of", "she", "A.D.", "It", *'",;.—\n(😀é', "  ", "3"]


@given(st.lists(st.sampled_from(_FRAGMENTS), max_size=60), st.sampled_from([" ", ""]))
def test_clause_splitting_preserves_all_letters(fragments, separator):
    prose = "Rain " + separator.join(fragments)
    letters = [c for c in prose if c.isalpha()]
    text = kn.Text.from_prose(prose, units="clauses")
    assert [c for label in text.labels for c in label if c.isalpha()] == letters
    assert all(label.strip() for label in text.labels)


def test_markdown_syntax_is_removed(file):
    source = (
        "---\ntitle: x\n---\n# The *tide*\nThe [moon](http://example.org/path) **pulls**\nwater."
        "\n\n```\ncode()\n```\n\n- Waves rise\n- ![picture](a.png) Sand shifts\n"
    )
    text = kn.read_text(file("a.md", source))
    expected = ["The tide", "The moon pulls water.", "Waves rise", "Sand shifts"]
    assert [passage.text for passage in text.passages] == expected
    assert text.title == "The tide"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_units_are_independent_of_encoding_and_normal_form(file, encoding):
    prose = "The café’s crêpes\r\nburned."
    expected = kn.read_text(file("a.txt", unicodedata.normalize("NFD", prose))).units
    assert kn.read_text(file("b.txt", prose, encoding)).units == expected
    assert expected[0] == "café"


@pytest.mark.parametrize("name", ["units.csv", "units.txt"])
def test_unit_table_keeps_missing_value_tokens_as_text(file, name):
    rows = "Text\tCycle\nNA\t10\nnull\t2\nNone\t2\nnan\t2\n007\t2\nNA\t11\n"
    text = kn.read_text(file(name, rows))
    assert text.labels == ("null", "None", "nan", "007", "NA", "NA")
    assert text.units[-1] == "NA (2)"
    assert text.cycles == [[0, 1, 2, 3], [4], [5]]


@pytest.mark.parametrize(
    ("prose", "units"),
    [
        ("The leaves fell. Dry leaves burn. A leaf blew.", "leaf fall dry burn blow"),
        ("Many felt the quake. Those who came in saw the king.", "feel quake come see king"),
        ("She leaves today. The train leaves.", "leave today train"),
        ("Midwives cut loaves with knives.", "midwife cut loaf knife"),
        ("He took the saw. Their lives changed.", "take saw life change"),
    ],
)
def test_preceding_word_disambiguates_verb_and_noun(prose, units):
    assert kn.Text.from_prose(prose).units == tuple(units.split())


def test_a_table_of_propositions_loads_no_dictionary():
    code = "import sys, knownet as kn; kn.read_text(kn.sample('heat.csv')); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"numpy", "simplemma", "clevercsv", "markdown_it"} & set(loaded.split()) == {"numpy"}


def test_long_paragraph_has_the_sentences_of_its_parts():
    part = '"Come in. Sit," said Dr. Lee. He didn\'t. It was late (see p. 4). '
    assert split_sentences(part * 3000) == split_sentences(part) * 3000
    assert split_sentences("wolf " * 5000 + "ran. It hid.")[1:] == ["It hid."]
