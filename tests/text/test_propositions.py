import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.text.notation import parse_arguments

HEADER = "id,cycle,proposition,kind,premises,contradicts,prior\n"
VALID_ROWS = 'T1,1,"IS(a, b)"\nT2,1,"IS(b, c)"\n'


def extract_content(text):
    units = [(u.id, u.kind, u.concepts, u.words, u.premises, u.prior) for u in text.units]
    return units, text.cycles, text.word_counts, text.contradictions


def test_the_heat_table_has_the_papers_maximum_inputs():
    text = kn.read_text(kn.sample("heat.csv"))
    counts = text.word_counts[0]
    assert counts.total() == 12
    assert [sum(counts[w] for w in u.words) for u in text.units] == [4, 2, 3, 2, 7, 4, 2, 2, 1, 2]
    assert "because" not in text.units[4].concepts
    assert (text.contradictions, text.units[9].premises) == (((7, 9),), (0, 8))


@pytest.mark.parametrize(
    "notation",
    [
        "IS-A(heat, kinetic energy)",
        "IS-A [ heat;kinetic   energy ].",
        "(IS-A, heat, kinetic energy)",
        "SAY(IS-A(heat), 'kinetic energy')",
        "(SAY, (IS-A, heat), kinetic energy)",
    ],
)
def test_each_notation_gives_the_same_arguments(notation):
    assert [argument.name for argument in parse_arguments(notation)] == ["heat", "kinetic energy"]


@given(st.text("ab1 (),;[]'\"", max_size=14))
def test_arbitrary_text_parses_or_raises_one_line_error(notation):
    assert [argument.name for argument in parse_arguments("a(b, 1)")] == ["b", "1"]  # control
    try:
        assert all(a.name and "," not in a.name for a in parse_arguments(notation))
    except kn.InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ('T3,1,"IS(a, T9)"', "unknown id 'T9'"),
        ('T3,1,"IS(a, K4)"', "unknown id 'K4'"),
        ("T3,1,IS(a),,,T7", "unknown id 'T7' in contradicts"),
        ("I1,1,IS(a),INF,T1 X", "unknown id 'X' in premises"),
        ("T3,1,IS(T3)", "circular embedding: T3 embeds T3"),
        ("T3,1,IS(T4)\nT4,1,IS(T3)", "circular embedding: T3 embeds T4 embeds T3"),
        ('T3,1,"IS(a, b"', "unbalanced bracket"),
        ("T3,1,IS(a, b", "unbalanced bracket"),
        ("T3,1,IS(a))", "unbalanced bracket"),
        ("T3,1,IS(a]", "unbalanced bracket"),
        ("I1,1,IS(a),INF,T1", "needs two premises, and has 1"),
        ("I1,1,IS(a),INF,T1 T1", "needs two premises, and has 1"),
        ("INF1,1,IS(a)", "needs two premises, and has 0"),
        ("I1,1,IS(a),INF,T1 I2\nI2,1,IS(b),INF,T1 T2", "I2 is an inference"),
        ("T3,1,IS(a),T,T1 T2", "kind must be INF"),
        ("T3,1,IS(a),,,T3", "contradicts itself"),
        ("T1,1,IS(a)", "row 2 has the id 'T1' too"),
        ("T3,x,IS(a)", "cycle must be a number"),
        ("T3,1,heat is energy", "is not a proposition"),
        ("T3,1,IS(a) IS(b)", "give each proposition a row"),
        ("T3,1,IS()", "has no arguments"),
        ("K1,1,IS(a),K,,,35", "prior must be from 0 to 1"),
        ("T3,1,IS(a),T,,,0.3", "kind must be K"),
        ("T3,1,IS(a),Z", "kind must be T, K or INF"),
    ],
)
def test_error_message_includes_row_number(file, row, problem):
    with pytest.raises(kn.InputError, match=rf"^p\.csv, row 4: .*{re.escape(problem)}"):
        kn.read_text(file("p.csv", f"{HEADER}{VALID_ROWS}{row}\n"))


def test_table_format_variants_give_same_propositions(file, tmp_path):
    clean = kn.sample("heat.csv").read_text()
    frame = pd.read_csv(kn.sample("heat.csv"))
    frame.to_excel(tmp_path / "p.xlsx", index=False)
    variants = [
        kn.read_text(file("unquoted.csv", clean.replace('"', ""))),
        kn.read_text(file("titled.csv", "My text\n\n" + clean.replace("id,cycle", "ID, Cycle"))),
        kn.read_text(file("german.csv", frame.to_csv(sep=";", decimal=",", index=False))),
        kn.read_text(file("excel.txt", frame.to_csv(sep="\t", index=False), "utf-16")),
        kn.read_text(file("case.csv", clean.replace("(T7, heat", "(t7, HEAT"))),
        kn.read_text(file("from_r.csv", frame.to_csv(na_rep="NA"))),
        kn.read_text(tmp_path / "p.xlsx"),
        kn.Propositions.from_rows(frame),
        kn.Propositions.from_rows(frame.drop(columns="kind")),
        kn.Propositions.from_rows(kn.read_text(kn.sample("heat.csv")).table()),
    ]
    for text in variants:
        assert extract_content(text) == extract_content(kn.read_text(kn.sample("heat.csv"))), (
            text.title
        )


@pytest.mark.parametrize("column", ["priors", "Priors", "prior_", "pior"])
def test_misspelled_prior_column_is_read_or_named_in_error(file, column):
    clean = kn.sample("heat.csv").read_text()
    assert kn.read_text(file("clean.csv", clean)).units[7].prior == 0.35
    path = file("misspelled_prior.csv", clean.replace(",prior,", f",{column},", 1))
    try:
        recall = kn.CECI(path, cue="heat").run().learner.recall()
    except kn.InputError as error:
        assert column.strip("_").casefold() in str(error).casefold()
    else:
        assert recall.equals(kn.CECI(cue="heat").run().learner.recall())


def test_annotated_prior_column_warns(file):
    content = kn.sample("heat.csv").read_text().replace(",prior,", ",prior value,", 1)
    with pytest.warns(kn.KnownetWarning, match="'prior value' is not read"):
        kn.read_text(file("p.csv", content))


def test_a_cycle_presents_the_arguments_of_its_text_propositions():
    rows = [
        ("T1", 2, "A(x, y)"),
        ("T2", 2, "B(T1, x)"),
        ("K1", 2, "C(z)"),
        ("T3", 10, "D(T1, 'T9')"),
    ]
    text = kn.Propositions.from_rows(rows)
    assert text.word_counts == ({"x": 2, "y": 1}, {"x": 1, "y": 1, "T9": 1})


def test_listed_words_keep_a_concept_of_several_words_whole():
    row = {"id": "T1", "cycle": 1, "proposition": "IS(heat, kinetic energy)"}
    text = kn.Propositions.from_rows([row | {"words": "Heat is kinetic energy."}])
    assert text.word_counts[0] == {"heat": 1, "is": 1, "kinetic energy": 1}


@pytest.mark.parametrize("units", ["words", "clauses"])
def test_prose_gives_one_proposition_per_clause(units):
    prose = "The wolves howled, because the moon fell. It was so. A wolf ran."
    text = kn.Propositions.from_text(kn.Text.from_prose(prose, units=units))
    expected = [("wolf", "howl"), ("moon", "fall"), ("it was so",), ("wolf", "run")]
    assert [unit.concepts for unit in text.units] == expected
    assert text.cycles == ((0, 1), (2,), (3,))
    assert "approximation" in text.notes[-1]


def test_deep_embedding_needs_no_recursion_and_has_a_limit():
    def build_chain(n, concept):
        rows = [(f"T{i}", i, f"R({concept(i)}, T{i + 1})") for i in range(n)]
        return kn.Propositions.from_rows([*rows, (f"T{n}", n, "R(end)")])

    assert build_chain(2000, lambda i: "x").units[0].concepts == ("x", "end")
    with pytest.raises(kn.LimitError, match="embed less deeply"):
        build_chain(2100, lambda i: f"x{i}")
