import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from analysis.reproductions.multiplication import build_table_2
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.problems import Problems


def classify_one_answer(a, b, r):
    """Return the outcome of the answer `r` to `a` × `b`, one rule at a time."""
    c, tables = a * b, range(2, 10)
    if r == c:
        return "correct"
    if r == a + b:
        return "operation"
    if any(r in (a * x, x * b) for x in tables):
        return "operand"
    if abs(r - c) <= c / 10:
        return "close_miss"
    return "table" if any(r == x * y for x in tables for y in tables) else "non_table"


def test_every_answer_to_every_problem_is_classified_by_the_rules():
    a, b, r = np.mgrid[2:10, 2:10, :100].reshape(3, -1)
    outcomes = [taxonomy.OUTCOMES[i] for i in taxonomy.classify_outcomes(a, b, a * b, r)]
    assert outcomes == list(map(classify_one_answer, a, b, r, strict=False))


def test_table_2_has_the_expected_statistics():
    trials = build_table_2()
    assert trials.summary["errors"] == 85
    assert trials.counts.tolist() == [56, 15, 6, 8, 0]
    assert trials.size_effect == pytest.approx((3.685, -15.01), abs=0.01)
    assert trials.summary["distinct_answers"] == pytest.approx(2.56, abs=0.005)


def test_chance_makes_operand_errors_too_but_is_far_from_humans():
    chance = build_table_2().error_types["chance_percent"]
    assert chance.tolist() == pytest.approx([42.1, 4.6, 47.7, 4.9, 0.7], abs=0.1)
    assert taxonomy.compute_human_distance(chance) == pytest.approx(43.8, abs=0.1)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12), st.integers(0, 30)), min_size=1))
def test_error_counts_agree_across_tables(rows):
    frame = pd.DataFrame(rows, columns=["a", "b", "answer"])
    result = kn.classify_answers(frame)
    is_wrong = (frame["answer"] != frame["a"] * frame["b"]).groupby([frame["a"], frame["b"]])
    assert result.tables["problems"]["percent_wrong"].tolist() == pytest.approx(
        (100 * is_wrong.mean()).tolist()
    )
    for name in ("problems", "error_types", "pupils"):
        assert result.tables[name]["errors"].sum() == is_wrong.sum().sum()


@pytest.mark.parametrize(
    "content",
    [
        "pupil,a,b,answer\nA,4,7,21\nA,3,3,9\nB,4,7,29\nB,3,3,",
        "Class 4b\n\nStudent ID;Problem;Response\nA;4 × 7;21,0\nA;3*3;9\nB;4X7 =;29\nB;3x3;?",
        "name,a,b,answer,student answer\nA,4,7,28,21\nA,3,3,9,9\nB,4,7,28,29\nB,3,3,9,NA",
        "Test 1\nClass,Name,4 x 7,3 x 3,Score\n4b,A,21,9,1\n4b,B,29,,0",
        "Pupil,4x7,3x3\nKey,28,9\nA,21,9\nB,29,\nTotal,0,1",
        "\t4x7\t3x3\nA\t21\t9\nB\t29",
        "Class,Student name,4x7=28,3x3=__\n4b,A,21,9\n4b,B,29,absent\n,Class average,25,4.5",
        "Klasse;Kind;4·7;3·3\n4b;A;21;9\n4b;B;29;",
        "Time,Name,1. What is 4 x 7?,What is 4 x 7? [Score],Q2: 3 x 3\n1,A,21,0,9\n2,B,29,0,",
        "pupil,a,b,answer\nA,4,7,21\n,3,3,9\nB,4,7,29\n,3,3,",
    ],
)
def test_each_table_layout_gives_the_same_trials(file, content):
    result = kn.classify_answers(file("class.csv", content))
    assert result.tables["trials"][["pupil", "problem", "outcome"]].to_numpy().tolist() == [
        ["A", "4 × 7", "operand"],
        ["A", "3 × 3", "correct"],
        ["B", "4 × 7", "close_miss"],
    ]
    assert result.tables["pupils"].iloc[:, :4].to_numpy().tolist() == [
        ["A", 2, 0, 1],
        ["B", 1, 1, 1],
    ]


@pytest.mark.parametrize(
    ("content", "errors"),
    [
        ("Class,First name,Last name,4x7\n4b,Ann,K,28\n4b,Ann,L,21", {"Ann K": 0, "Ann L": 1}),
        ("pupil,4x7,3x3\nAnn,28,9\nAnn,21,6", {"Ann (row 2)": 0, "Ann (row 3)": 2}),
        ("Question,Answer,Ann,Bo\n4 x 7,28,28,21\n3 x 3,9,9,9.0\nTotal,,,", {"Ann": 0, "Bo": 1}),
        ("problem,correct,answer\n4 x 7,28,28\n3 x 3,9,6", {"": 1}),
    ],
)
def test_pupils_get_distinct_names(file, content, errors):
    pupils = kn.classify_answers(file("class.csv", content)).tables["pupils"]
    assert dict(pupils[["pupil", "errors"]].to_numpy()) == errors


def test_too_many_answers_are_refused_in_any_layout(file, monkeypatch):
    monkeypatch.setattr("knownet.studies.answer_tables.MAX_ANSWERS", 3)
    for content in ("pupil,4x7,3x3\nA,28,9\nB,21,6", "a,b,answer" + "\n4,7,28" * 30):
        with pytest.raises(kn.LimitError, match="over 3 answers"):
            kn.classify_answers(file("class.csv", content))


def test_larger_operands_widen_the_tables():
    result = kn.classify_answers(pd.DataFrame({"a": [12], "b": [7], "answer": [77]}))
    assert result.summary["operand_errors"] == 1
    assert "2 to 12" in result.notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n3,4", "no column 'answer'"),
        ("a,b,answer\n3,4,12\n3,5,lots", "row 3: answer must be a number"),
        ("a,b,answer\n300,4,12", "row 2: operand a must be a whole number from 0 to 20"),
        ("problem,answer\n3 + 4,7", "row 2: write the problem like 3 x 4"),
        ("Name,4x7,3x3\nA,1,1\nB,0,1", "like marks"),
        ("problem,answer\n4x7=21,21", "row 2: write the problem like 3 x 4"),
        ("a,b,answer\n3,4,", "no problem was answered"),
    ],
)
def test_invalid_answer_error_names_the_row(file, content, message):
    with pytest.raises(kn.InputError, match=message):
        kn.classify_answers(file("class.csv", content))


def test_problems_in_any_form_are_the_same(file):
    forms = [
        {(7, 8): 1, (2, 3): 2.5},
        {"2 x 3": 2.5, "7 x 8": 1},
        pd.DataFrame({"a": [2, 7], "b": [3, 8], "frequency": [2.5, 1]}),
        file("mine.csv", "Problem;Answer;Frequency\n7x8;56;1\n2x3;;2,5\n"),
    ]
    for form in forms:
        assert Problems.from_input(form).descriptions == ["2×3 (frequency 2.5)", "7×8"]


@pytest.mark.parametrize("content", ["7 x 8\n2 x 3", "7;8\n2;3", "a,b,Anzahl\n7,8,1\n2,3,5"])
def test_headerless_list_is_read_and_unknown_column_is_noted(file, content):
    result = kn.Multiplication(file("mine.csv", content), iterations=1).run()
    assert result.model.problems.descriptions == ["2×3", "7×8"]
    assert ("no column 'frequency'" in " ".join(result.notes)) == ("Anzahl" in content)


@pytest.mark.parametrize(
    ("problems", "message"),
    [
        ([(3, 12)], "operand b must be a whole number from 0 to 9"),
        ([(3, 4), (3, 4)], "listed twice"),
        ([], "empty"),
        ({(3, 4): -1}, "at least 0"),
        ({(3, 4): 0}, "every frequency is 0"),
        ({(3, 4): 1, (3, 5): None}, "frequency must be a number"),
        (pd.DataFrame({"a": [3], "b": [4], "correct": [100]}), "from 0 to 99"),
        (7, "problems must be"),
        ("fulll", "give paper, full, or"),
    ],
)
def test_invalid_problems_raise_input_error(problems, message):
    with pytest.raises(kn.InputError, match=message):
        kn.Multiplication(problems)
