"""Approximate propositions from prose, without a parser."""

import pytest

import knownet as kn
from knownet.text.languages import LANGUAGES
from knownet.text.negation import is_negated


def list_propositions(text):
    return kn.Propositions.from_text(text).table()["proposition"].tolist()


@pytest.mark.parametrize(
    ("prose", "language", "expected"),
    [
        ("Heat is a substance.", "en", ["CLAUSE(heat, substance)"]),
        ("Heat is not a substance.", "en", ["NEG-CLAUSE(heat, substance)"]),
        ("Heat isn’t a substance.", "en", ["NEG-CLAUSE(heat, substance)"]),
        ("No whale is a fish.", "en", ["NEG-CLAUSE(whale, fish)"]),
        ("No, a whale is a mammal.", "en", ["CLAUSE(whale, mammal)"]),
        ("Whales are not only large.", "en", ["CLAUSE(whale, large)"]),
        ("Ice melted, but rock never did.", "en", ["CLAUSE(ice, melt)", "NEG-CLAUSE(rock)"]),
        ("Der Wal ist kein Fisch.", "de", ["NEG-CLAUSE(Wal, Fisch)"]),
        ("La baleine n’est pas un poisson.", "fr", ["NEG-CLAUSE(baleine, poisson)"]),
    ],
)
def test_proposition_has_the_polarity_of_its_clause(prose, language, expected):
    assert list_propositions(kn.Text.from_prose(prose, language=language)) == expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_negator_does_not_match_inside_a_word(language):
    assert not is_negated("Nintendo knot noted", language)


def test_every_unit_of_a_table_gives_one_proposition():
    text = kn.Text.from_cycles([["The plane landed", "and so it was"], ["..."], ["It rained"]])
    assert list_propositions(text) == [
        "CLAUSE(plane, land)",
        "FRAGMENT(and so it was)",
        "FRAGMENT(?)",
        "CLAUSE(rain)",
    ]
