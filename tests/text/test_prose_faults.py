"""Lemmas, names, citations and clauses without a parser."""

import pytest

import knownet as kn
from analysis.score_syntax import score_rules
from knownet.text.citations import remove_citation_numbers
from knownet.text.words import lemmatize_word


@pytest.mark.parametrize("marks", [("12", "3,4"), ("¹²", "³˒⁴"), ("[12]", "[3][4]"), ("1–3", "7")])
def test_citation_numbers_do_not_join_sentences(marks):
    text = kn.Text.from_prose("Bees carry pollen.{} Wasps hunt flies.{} Ants dig.".format(*marks))
    assert len(text.cycles) == 3
    assert text.units == ("bee", "carry", "pollen", "wasp", "hunt", "fly", "ant", "dig")


def test_raised_citation_is_not_part_of_a_word():
    assert kn.Text.from_prose("Ants dig silt² daily.").units == ("ant", "dig", "silt", "daily")


@pytest.mark.parametrize(
    "prose",
    [
        "It weighs 2.5 Tonnes.",
        "See Fig.3 Left.",
        "Use v1.2 Now.",
        "It is 4 km² or 10⁶ m².",
        "sin²x",
    ],
)
def test_numbers_that_are_not_citations_are_kept(prose):
    assert remove_citation_numbers(prose) == prose


@pytest.mark.parametrize(
    "forms",
    [
        "sing singing sang",
        "bacterium bacteria",
        "thank thanked thanking",
        "prefer preferred preferring",
        "travel travelled travelling",
        "label labelled labeled",
        "determine determining",
        "attach attaches",
    ],
)
def test_inflections_have_one_lemma(forms):
    assert {lemmatize_word(form) for form in forms.split()} == {forms.split()[0]}


def test_no_two_words_are_lemmas_of_each_other():
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    lemmas = dict(DefaultDictionaryFactory().get_dictionary("en"))
    swapped = [(a, b) for a, b in lemmas.items() if a != b and lemmas.get(b) == a]
    assert swapped
    assert [(a, b) for a, b in swapped if lemmatize_word(a) != lemmatize_word(b)] == []


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("Vitamin C heals. Vitamin D heals.", "vitamin C|heal|vitamin D"),
        ("Eggs have vitamins A, B12 and D.", "egg|vitamin A|vitamin B12|vitamin D"),
        ("T cells help B cells.", "T|cell|help|B"),
        ("Mars is red. AIDS kills. Hearing aids help.", "Mars|red|AIDS|kill|hearing|aid|help"),
        ("NASA built it. Wales is wet.", "NASA|build|Wales|wet"),
        ("We met John F. Kennedy at 20 °C.", "meet|John|Kennedy"),
        ("It is the plan I like. A dog ran.", "plan|dog|run"),
    ],
)
def test_names_and_letters_stay_distinct(prose, expected):
    assert kn.Text.from_prose(prose).units == tuple(expected.split("|"))


@pytest.mark.parametrize(
    "clauses",
    [
        "The heart pumps blood,|and the lungs add oxygen.",
        "The heart pumped blood,|and the lungs added oxygen.",
        "Plants absorb light,|but animals eat food.",
        "The sun warms the sea|and the wind carries the vapour inland.",
        "Cells|that absorb the dye|are red.",
        "She boiled the water|to kill the germs.",
        "The captain saw the beam|and turned the boat.",
        "She wanted to boil the water.",
        "The shop sells bread, fresh apples, and green beans.",
        "We visited the old farms and the water mills.",
    ],
)
def test_clauses_are_found_in_any_tense(clauses):
    text = kn.Text.from_prose(clauses.replace("|", " "), units="clauses")
    assert text.labels == tuple(clauses.split("|"))


def test_clause_boundaries_match_held_out_gold_units(data):
    baseline, rules = score_rules(data, "test").values()
    assert rules.f1 >= 0.65 > baseline.f1
