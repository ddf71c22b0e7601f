"""Marking answer sheets, as students save them."""

import json
import random
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from lxml import html

from knownet.classroom.lessons import answer_sheets
from knownet.classroom.lessons.generation import make_lesson
from knownet.classroom.lessons.keys import find_key
from knownet.classroom.lessons.marking import check_lesson
from knownet.classroom.lessons.questions import Question
from knownet.errors import InputError, LimitError, OutputError


@pytest.fixture(scope="module")
def lesson_directory(tmp_path_factory):
    return make_lesson("concept-maps", tmp_path_factory.mktemp("made"), students=3, rng=2)["out"]


def build_correct_rows(lesson_directory, student=0, name="Zoë"):
    code, questions = list(find_key(lesson_directory, lesson_directory).questions.items())[student]
    rows = [["question", "about", "answer"], ["name", "Your name", name], ["sheet", "", code]]
    return rows + [[q.id, q.topic, q.answer] for q in questions]


def format_csv(rows, separator=","):
    return "".join(separator.join(row) + "\r\n" for row in rows)


@pytest.mark.parametrize(
    "response",
    [
        "0.33",
        "0,333",
        ".33",
        "1/3",
        "33%",
        "C = 0.33",
        "about 0.33.",
        "0.331 ± 0.02",
        "2/6 = 0.33",
        "0.33 (2 of 6)",
        "(0.33)",
        "'0.33",
        "33 per cent",
        "0.33?",
        "2 out of 6",
        "2 of 6",
        "1 in 3",
        "2 links out of the 6",
        "It may be 0.33",
        "0.33, I may be wrong",
    ],
)
def test_equivalent_number_formats_are_correct(response):
    assert Question("Q1", "", "Hint.", 1 / 3, 2, 0.01).check_answer(response) is None


@pytest.mark.parametrize("response", ["0.35", "-0.33", "0.33 or 0.5", "33", "1/0", "nan", "1e999"])
def test_wrong_numbers_get_the_hint(response):
    assert Question("Q1", "", "Hint.", 1 / 3, 2, 0.01).check_answer(response).endswith("Hint.")


def test_percentages_words_and_dates():
    percentage = Question("Q1", "", "Hint.", 45, 0, 1, percent=True)
    assert [percentage.check_answer(response) for response in ("45", "45 %", "0.45", "0.45%")] == [
        None
    ] * 3 + ["Hint."]
    assert "date" in percentage.check_answer("04. Mai")
    word = Question("Q1", "", "Hint.", words=("non table",))
    assert [word.check_answer(response) for response in ("A Non-Table error.", "table")] == [
        None,
        "Hint.",
    ]


def test_word_answers_ignore_articles_case_and_quotes():
    assert Question("Q1", "", "Hint.", 5).check_answer("Five") is None
    assert Question("Q1", "", "Hint.", 5).check_answer("five or six")
    word = Question("Q1", "", "Hint.", words=("milk", "operand"))
    assert not any(map(word.check_answer, ["The Milk", '"milk"', "milk 9.12", "operand errors"]))
    assert all(map(word.check_answer, ["milk or cat", "not milk", "9.12"]))


def test_error_of_one_unit_in_the_last_decimal_is_wrong():
    question = Question("Q1", "", "Hint.", 0.3, 2, 0.01)
    assert list(map(question.check_answer, ["0.29", "0.3", "0.31"])) == ["Hint.", None, "Hint."]


@pytest.mark.parametrize(
    ("response", "expected_word"), [("-0.64", "sign"), ("64", "percentage"), ("07.09.2027", "date")]
)
def test_hint_names_the_type_of_error(response, expected_word):
    assert expected_word in Question("Q1", "", "Hint.", 0.636, 2, 0.01).check_answer(response)


@pytest.mark.parametrize("response", ["22-Jun", "May-04", "4 May 2027", "04/mai", "2027-05-04"])
def test_spreadsheet_dates_are_recognized(response):
    assert "date" in Question("Q1", "", "Hint.", 4, 2, 0.01).check_answer(response)


def test_out_of_is_a_fraction_unless_a_count_is_asked_for():
    assert Question("Q1", "", "Hint.", 6 / 22, 2, 0.01).check_answer("6 out of 22") is None
    assert Question("Q1", "", "Hint.", 6 / 22, 2, 0.01).check_answer("7 out of 22") == "Hint."
    assert Question("Q1", "", "Hint.", 45, 0, 1, percent=True).check_answer("9 out of 20") is None
    assert Question("Q1", "", "Hint.", 6).check_answer("6 out of 22") is None
    assert Question("Q1", "", "Hint.", 6).check_answer("12 out of 2") == "Hint."


def test_most_missed_questions_include_ties(lesson_directory, cli):
    line = cli("lesson", "check", lesson_directory)[1].splitlines()[-1]
    assert line.startswith("Missed most") and line.count(" by 3") == 10


def test_each_student_gets_a_feedback_page(lesson_directory, file, tmp_path):
    rows = build_correct_rows(lesson_directory, 0, "<b>Zoë")
    correct_answer, rows[4][2] = rows[4][2], "7"
    file("a.csv", format_csv(rows))
    file("b.csv", format_csv(build_correct_rows(lesson_directory, 1, "Sam")))
    file("c.csv", format_csv(build_correct_rows(lesson_directory, 2, "sam")))
    file("d.csv", format_csv(build_correct_rows(lesson_directory, 2, "")))
    directory = check_lesson(tmp_path, lesson_directory).save(tmp_path / "marks") / "feedback"
    assert sorted(p.stem for p in directory.iterdir()) == ["Sam", "_b_Zoë", "d", "sam-2"]
    text = html.parse(directory / "_b_Zoë.html").find(".//main").text_content()
    assert "<b>Zoë" in text and "9 of 10 right" in text and "Divide Q1 by the mean" in text
    assert "Sam" not in text and correct_answer not in text


def use_decimal_commas(rows):
    return [[*row[:2], row[2].replace(".", ",")] for row in rows]


FILE_VARIANTS = {
    "plain": lambda rows: format_csv(rows).encode(),
    "german": lambda rows: format_csv(use_decimal_commas(rows), ";").encode("cp1252"),
    "decimal commas in an editor": lambda rows: format_csv(use_decimal_commas(rows)).encode(
        "utf-8-sig"
    ),
    "unicode text": lambda rows: format_csv(rows, "\t").encode("utf-16"),
    "a title and gaps": lambda rows: (
        "My answers\n\n" + format_csv(rows).replace("\n", "\n,,\n")
    ).encode(),
    "sorted, in capitals": lambda rows: format_csv([rows[0], *rows[:0:-1]]).upper().encode(),
    "a comma too many": lambda rows: format_csv(
        [rows[0], *([a, b, "", c] for a, b, c in rows[1:])]
    ).encode(),
    "remarks": lambda rows: format_csv(
        [*rows[:3], *([*row, "not sure"] for row in rows[3:])]
    ).encode(),
    "retyped": lambda rows: format_csv([[a.removeprefix("Q"), c] for a, _, c in rows]).encode(),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_file_variants_get_the_same_marks(variant, lesson_directory, file):
    sheet = check_lesson(
        file("mine.csv", FILE_VARIANTS[variant](build_correct_rows(lesson_directory))),
        lesson_directory,
    ).sheets.iloc[0]
    assert (sheet["name"].title(), sheet["right"], sheet["questions"]) == ("Zoë", 10, 10)


def test_other_worksheets_in_a_workbook_are_ignored(lesson_directory, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["degree", 3])
    answers = workbook.create_sheet("answers")
    for row in build_correct_rows(lesson_directory):
        answers.append([*row[:2], float(row[2]) if row[0].startswith("Q") else row[2]])
    workbook.save(tmp_path / "mine.xlsx")
    assert check_lesson(tmp_path / "mine.xlsx", lesson_directory).sheets["right"].item() == 10


def test_a_wrong_answer_gets_a_hint_and_not_the_answer(lesson_directory, file, cli):
    rows = build_correct_rows(lesson_directory)
    right, rows[4][2], rows[5][2] = rows[4][2], "7", ""
    status, out, _ = cli(
        "lesson", "check", file("a.csv", format_csv(rows)), "--key", lesson_directory
    )
    assert status == 0
    assert "Zoë (a.csv): 8 of 10 right." in out and "Blank: Q3." in out
    assert "Q2, not 7: Divide Q1 by the mean degree" in out and right not in out


def test_directory_reports_failed_duplicate_and_missing_sheets(lesson_directory, cli):
    shutil.copytree(lesson_directory / "handout/student-01", "back/one")
    Path("back/one/answers.csv").write_text(
        format_csv(build_correct_rows(lesson_directory, 0, "=1+1"))
    )
    copied = build_correct_rows(lesson_directory, 0)
    copied[2] = build_correct_rows(lesson_directory, 1)[
        2
    ]  # a neighbour's answers, on one's own sheet
    Path("back/two.csv").write_text(format_csv(copied), encoding="utf-8")
    Path("back/again.csv").write_text(
        format_csv(build_correct_rows(lesson_directory, 0, "Doe, Jane"))
    )
    Path("back/answers.numbers").write_bytes(b"PK")
    Path("back/notes.csv").write_text("a,b\n1,2\n")
    Path("back/~$two.xlsx").write_bytes(b"lock")

    status, out, err = cli(
        "lesson", "check", "back", "--key", lesson_directory, "--json", "--out", "marks"
    )
    right = {sheet["name"]: sheet["right"] for sheet in json.loads(out)["sheets"]}
    assert status == 1
    assert right["=1+1"] == right["Doe, Jane"] == 10 and right["Zoë"] < 7
    assert "answers.numbers is not a table" in err and "left out: notes.csv." in err
    assert "student-01 came back more than once" in err and "No marked sheet for student-03" in err
    assert "'=1+1" in pd.read_csv("marks/marks.csv")["name"].tolist()
    assert len(pd.read_csv("marks/feedback.csv")) == 30


def test_blank_original_beside_a_filled_sheet_is_ignored(lesson_directory, tmp_path):
    shutil.copytree(lesson_directory / "handout", returned_directory := tmp_path / "back")
    (returned_directory / "student-01/zoe.csv").write_text(
        format_csv(build_correct_rows(lesson_directory)), encoding="utf-8"
    )
    marks = check_lesson(returned_directory, lesson_directory / "keys/student-01")
    assert marks.sheets["right"].tolist() == [10, 0, 0] and not marks.notes


def test_saving_into_the_input_directory_keeps_sheets_markable(lesson_directory, file, tmp_path):
    file("zoe.csv", format_csv(build_correct_rows(lesson_directory)))
    check_lesson(tmp_path, lesson_directory).save(tmp_path, force=True)
    assert json.loads((tmp_path / "run.json").read_text())["inputs"][0]["name"] == "zoe.csv"
    second_marks = check_lesson(tmp_path, lesson_directory)
    assert second_marks.sheets["file"].tolist() == ["zoe.csv"] and "left out" not in str(
        second_marks.notes
    )


def test_force_keeps_filled_sheets_and_their_key(cli):
    make_command = ("lesson", "make", "priming", "--out", "week", "--force")
    assert cli(*make_command)[0] == cli(*make_command)[0] == 0
    Path("week/handout/answers.csv").write_text(
        format_csv(build_correct_rows(Path("week"), 0, "Al"))
    )
    Path("copy.csv").write_bytes(Path("week/handout/answers.csv").read_bytes())
    expected = {path: path.read_bytes() for path in Path("week").rglob("*.*")}

    status, _, err = cli(*make_command)
    assert status == 2 and "answers.csv is filled in" in err
    assert cli("lesson", "check", "week", "--out", "week", "--force")[0] == 2
    with pytest.raises(OutputError, match=r"key\.json"):
        check_lesson("copy.csv", "week").save("week", force=True)
    assert {path: path.read_bytes() for path in Path("week").rglob("*.*")} == expected


def test_size_and_file_count_limits_are_enforced(lesson_directory, file, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(answer_sheets.MAX_SHEET_BYTES + 1)
    with pytest.raises(LimitError, match="limit of 10 MB"):
        check_lesson(tmp_path / "huge.csv", lesson_directory)
    file("zoe.csv", format_csv(build_correct_rows(lesson_directory)))
    assert list(check_lesson(tmp_path, lesson_directory).failed) == ["huge.csv"]
    monkeypatch.setattr(answer_sheets, "MAX_FILES", 2)
    with pytest.raises(LimitError, match="limit of 2 files"):
        check_lesson(tmp_path, lesson_directory)


def corrupt_text(text, rng):
    pieces = [*',;\t\n"=/%±()-.0e9', "Q1", "answer", "sheet", "null", "[]", '"x"', "٣", "9" * 400]
    for _ in range(rng.randint(1, 4)):
        index = rng.randrange(len(text))
        text = text[:index] + rng.choice(pieces) + text[index + rng.choice([0, 0, 1, 4]) :]
    return text


def test_corrupt_sheets_and_keys_are_marked_or_raise_input_error(lesson_directory, file):
    rng, outcomes = random.Random(1), set()
    sheet, key = (
        format_csv(build_correct_rows(lesson_directory)),
        (lesson_directory / "keys/key.json").read_text(),
    )
    texts = [(corrupt_text(sheet, rng), key) for _ in range(100)]
    texts += [(sheet, corrupt_text(key, rng)) for _ in range(50)]
    texts += [(sheet, key.replace('"tolerance": 0.01', '"tolerance": null')), (sheet, "[" * 9999)]
    for answers, key_text in texts:
        try:
            outcomes.add(len(check_lesson(file("a.csv", answers), file("k.json", key_text)).sheets))
        except InputError:
            outcomes.add(0)
    assert outcomes == {0, 1}
    assert check_lesson(file("a.csv", sheet), file("k.json", key)).sheets["right"].item() == 10


def test_key_is_found_in_the_lesson_directory(lesson_directory):
    assert check_lesson(lesson_directory).sheets["right"].tolist() == [0, 0, 0]


def test_errors_name_their_cause(lesson_directory, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = build_correct_rows(lesson_directory)
    for changed, message in [
        ([*rows[:2], *rows[3:]], "needs the code"),
        ([*rows[:2], ["sheet", "", "other-1"], *rows[3:]], "has no sheet 'other-1'"),
        ([*rows, ["Q1", "", "77"]], "row 14: Q1 has two different answers"),
        (rows[1:], "no column 'question'"),
    ]:
        with pytest.raises(InputError, match=message):
            check_lesson(file("a.csv", format_csv(changed)), lesson_directory)
    with pytest.raises(InputError, match="found no key"):
        check_lesson("a.csv")
    with pytest.raises(InputError, match="not a lesson's key"):
        check_lesson("a.csv", "a.csv")
    with pytest.raises(InputError, match="has format 9"):
        check_lesson("a.csv", file("key.json", '{"format_version": 9}'))
