"""Participants' data gives the clean table's result as survey tools and spreadsheets save it."""

import csv
import io
import json

import docx
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.io.documents.key_terms import read_key_terms
from knownet.io.tables.fluency import FluencyFormat, read_fluency
from knownet.io.tables.frames import load_table
from knownet.io.tables.responses import split_cell
from knownet.studies.fluency import clean_lists
from knownet.studies.human_data import read_studies
from knownet.studies.protocols.corrections import parse_corrections
from knownet.studies.protocols.transcripts import load_transcripts
from knownet.text.beliefs import read_beliefs

LISTS = [["dog", "cat", "polar bear"], ["cat", "dog", "lion", "emu"], ["lion", "cat"]]
RECALLS = ["A wolf attacked the flock, and fled.", "- the dog barked at the wolf", "It was night"]
BELIEFS = ["A whale is a fish.", "E. coli is a virus.", "Bats are blind."]
TERMS = [["Sun"], ["Ocean", "sea"], ["Water vapour", "steam"]]
RECALL_ROWS = [["Ants dig", 0.9], ["Bees hum", 0.4], ["Cats nap", 0.6], ["Dogs bark", 0.1]]
TIME = "2026-01-02 10:05:0{}"


def pad_list(items, filler=""):
    return [*items, *[filler] * (4 - len(items))]


def export_qualtrics(codes, questions, rows, header_count=3):
    codes = ["StartDate", "EndDate", "Status", "ResponseId", "UserLanguage", *codes]
    questions = ["Start Date", "End Date", "Response Type", "Response ID", "Language", *questions]
    headers = [codes, questions, [json.dumps({"ImportId": code}) for code in codes]]
    return headers[:header_count] + [
        [TIME.format(0), TIME.format(1), "IP Address", f"R_{i}", "EN", *row]
        for i, row in enumerate(rows)
    ]


def export_trimmed_qualtrics(codes, questions, rows):
    return [[row[0], *row[5:]] for row in export_qualtrics(codes, questions, rows, header_count=2)]


def export_google_forms(_, questions, rows):
    header = ["Timestamp", "Email Address", "What is your Prolific ID?", *questions]
    return [header, *([TIME.format(0), "a@b.org", f"a{i}f", *row] for i, row in enumerate(rows))]


def export_anonymous_google_forms(_, questions, rows):
    return [["Timestamp", *questions], *([TIME.format(0), *row] for row in rows)]


def export_microsoft_forms(_, questions, rows):
    header = ["ID", "Completion time", "Email", "Name", *questions]
    return [header, *([i, TIME.format(i), "anonymous", "", *row] for i, row in enumerate(rows))]


def export_limesurvey(codes, _, rows):
    codes = [f"G01Q03[SQ00{i}]" for i in range(1, len(codes) + 1)]
    header = ["id", "submitdate", "startlanguage", *codes]
    return [header, *([i, TIME.format(i), "en", *row] for i, row in enumerate(rows))]


def export_survey_monkey(_, questions, rows):
    header = ["Respondent ID", "Collector ID", "Your answer", *[""] * len(questions[1:])]
    subheader = ["", "", *(questions if questions[1:] else ["Open-Ended Response"])]
    return [header, subheader, *([100 + i, 7, *row] for i, row in enumerate(rows))]


each_export = pytest.mark.parametrize(
    "export",
    [
        *(export_qualtrics, export_trimmed_qualtrics, export_limesurvey, export_survey_monkey),
        *(export_google_forms, export_anonymous_google_forms, export_microsoft_forms),
    ],
)


@pytest.fixture(params=[".csv", ".xlsx"])
def save(request, file):
    """Write rows as CSV or as a workbook, and return the path."""

    def write(rows):
        if request.param == ".csv":
            csv.writer(text := io.StringIO()).writerows(rows)
            return file("export.csv", text.getvalue(), "utf-8-sig")
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        workbook.save(path := file("export.xlsx", b""))
        return path

    return write


def read_lists(path, **options):
    records, _ = clean_lists(read_fluency(path, FluencyFormat(**options))[0], [])
    return [record.responses for record in records]


def read_counts(path):
    return {(u, v): n for u, v, n in kn.build_association_network(path).edges(data="count")}


@each_export
def test_export_gives_the_lists_and_transcripts(save, export):
    codes, questions = ["Q3_4", "Q3_9", "Q3_5", "Q3_6"], [f"Animal {i}" for i in range(1, 5)]
    assert read_lists(save(export(codes, questions, map(pad_list, LISTS)))) == LISTS
    rows = [["\n".join(items)] for items in LISTS]
    assert read_lists(save(export(["Q3"], ["Name animals."], rows))) == LISTS
    path = save(export(["Q3"], ["What happened?"], [[text] for text in RECALLS]))
    assert list(load_transcripts(path).texts.values()) == RECALLS


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "answer",
    ["a | b | c | d | e", 'He said, "go", and, well, left', "ant\nbee\ncat\n" * 30 + "emu"],
)
def test_punctuation_in_answers_does_not_decide_the_separator(file, separator, answer):
    rows = [["id", "recall"], *([str(i), f"{answer} {i}"] for i in range(9))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    assert [row.cells for row in load_table(file("a.csv", text.getvalue()), "a").rows] == rows


def test_prolific_id_is_preferred_to_the_tools_own(save):
    rows = [[text, f"5f{i}"] for i, text in enumerate(RECALLS)]
    path = save(export_qualtrics(["Q1", "PROLIFIC_PID"], ["Recall", "PROLIFIC_PID"], rows))
    assert list(load_transcripts(path).texts) == ["5f0", "5f1", "5f2"]


def test_previews_are_left_out_with_a_warning(save):
    rows = export_qualtrics(["Q3"], ["Animals"], [["x, y"], *([", ".join(x)] for x in LISTS)])
    rows[3][2] = "Survey Preview"
    with pytest.warns(kn.KnownetWarning, match="1 survey preview left out"):
        assert read_lists(save(rows)) == LISTS
    assert read_lists(save(rows[:4])) == [["x", "y"]]


def test_separate_questions_are_not_the_positions_of_a_list(save):
    rows = [["I agree", "Female", ", ".join(items)] for items in LISTS]
    path = save(export_qualtrics(["Q1", "Q2", "Q3"], ["Consent", "Gender", "Animals"], rows))
    with pytest.raises(kn.InputError, match=r"columns 'Q1', 'Q2', 'Q3' is.*--item-column"):
        read_lists(path)
    assert read_lists(path, item_column="Q3") == LISTS


@pytest.mark.parametrize(
    "headings",
    [
        ["response"] * 4,
        ["response", "response.1", "response.2", "response.3"],
        ["Responses", "", "", ""],
        [f"{i}_Q3" for i in range(1, 5)],
        [f"Q3_{i}_TEXT" for i in range(1, 5)],
    ],
)
def test_repeated_headings_lose_no_response(save, headings):
    rows = [["id", *headings, "age"], *([i, *pad_list(x), 20] for i, x in enumerate(LISTS))]
    assert read_lists(save(rows)) == LISTS


@pytest.mark.parametrize("filler", ["None", "nan", "NULL", "0", "-77", "#NULL!"])
def test_padding_and_totals_are_no_responses(file, filler):
    rows = [f"p{i},{','.join(pad_list(items, filler))}" for i, items in enumerate(LISTS)]
    assert read_lists(file("a.csv", "\n".join(["id,w1,w2,w3,w4", *rows, "Total,3,3,2,1"]))) == LISTS


@given(
    st.lists(st.from_regex(r"[b-z]{2,6}( [a-z]{2,6})?", fullmatch=True), min_size=2, max_size=5),
    st.sampled_from([", ", ";", "\n", "\t", " / ", "|", "、", "，"]),
    st.sampled_from(["", "- ", "• ", "{}. ", "{}) "]),
)
def test_split_cell_inverts_any_way_to_type_a_list(items, separator, marker):
    assert split_cell(separator.join(marker.format(i) + x for i, x in enumerate(items, 1))) == items
    assert split_cell(str(items)) == split_cell(json.dumps(items)) == items


def test_list_without_commas_is_reported(file):
    with pytest.raises(kn.InputError, match="only one response, such as 'dog cat'"):
        read_lists(file("a.csv", "id,animals\n1,dog cat\n2,emu ox"))
    with pytest.warns(kn.KnownetWarning, match="counts as one response: 'ox emu cat dog'"):
        read_lists(file("a.csv", 'id,animals\n1,"dog, cat"\n2,"ox, cat"\n3,ox emu cat dog'))


@pytest.mark.parametrize("second_heading", ["response", "response2", ""])
def test_association_columns_may_share_a_heading(save, second_heading):
    rows = [["cue", "response", second_heading, "age"], ["dog", "cat\u200b", "bone", 20]]
    assert read_counts(save(rows)) == {("dog", "cat"): 1, ("dog", "bone"): 1}


def test_word_frequency_is_no_count_of_trials(file):
    with pytest.warns(kn.KnownetWarning, match="'frequency' is not read"):
        counts = read_counts(file("a.csv", "participant,cue,frequency,response\n1,dog,5000,cat"))
    assert counts == {("dog", "cat"): 1}


@pytest.mark.parametrize("heading", ["text", "response"])
def test_stimulus_and_consent_are_no_transcripts(save, heading):
    rows = [["id", heading, "Q3"], *([i, "I agree", text] for i, text in enumerate(RECALLS))]
    assert list(load_transcripts(save(rows)).texts.values()) == RECALLS


def test_tab_separated_text_file_is_a_table(file):
    path = file("a.txt", "id\trecall\n1\tA wolf ran.\n2\t-99\n", "utf-16")
    assert load_transcripts(path).texts == {"1": "A wolf ran.", "2": ""}
    path = file("a.txt", "belief\tprior\nBats are blind.\t0,5\n", "utf-16")
    assert read_beliefs(path)[0] == [("Bats are blind.", 0.5)]


def test_beliefs_in_one_cell_or_below_a_question(save):
    for rows in (
        [["belief"], ["\n".join(f"- {belief[:-1]}" for belief in BELIEFS)]],
        [["What do you know about animals?"], *([belief] for belief in BELIEFS)],
        export_qualtrics(["belief"], ["State a belief"], [[belief] for belief in BELIEFS]),
    ):
        assert [belief.text for belief in read_beliefs(save(rows))[0]] == BELIEFS
    with pytest.raises(kn.InputError, match="'confidence' may say how far"):
        read_beliefs(save([["belief", "confidence"], [BELIEFS[0], 0.9]]))


def test_key_terms_with_markers_titles_and_missing_synonyms(save, file):
    assert read_key_terms(save([["term", "synonyms"], ["Sun", "NA"], *TERMS[1:]]))[0] == TERMS
    assert (
        read_key_terms(file("a.md", "# Terms\n**Sun**\nOcean, sea\nWater vapour, steam"))[0]
        == TERMS
    )
    for rows in (
        [["Water cycle"], [], ["Term"], ["Sun"], ["E. coli"]],
        [["", "x"], [1, "Sun"], [2, "E. coli"]],
        [["1. Sun"], ["b) E. coli"]],
        [["Sun\nE. coli"]],
    ):
        assert read_key_terms(save(rows))[0] == [["Sun"], ["E. coli"]]
    for entry in "Ocean (sea)", "Ocean: sea", "Ocean\ta large body of salt water":
        with pytest.raises(kn.InputError, match="add the header term,synonyms"):
            read_key_terms(file("a.txt", f"Sun\n{entry}"))
    terms, _ = read_key_terms(file("a.txt", "term,synonyms\nSun\ninput/output"))
    assert terms == [["Sun"], ["input/output"]]


@pytest.mark.parametrize(
    ("read", "rows"),
    [
        (read_key_terms, ["Term", "Synonyms", "Ocean", "sea"]),
        (read_beliefs, ["Belief", "Prior"] * 2),
    ],
)
def test_table_in_a_word_file_is_refused(tmp_path, read, rows):
    document = docx.Document()
    table = document.add_table(2, 2)
    for index, text in enumerate(rows):
        table.cell(*divmod(index, 2)).text = text
    document.save(tmp_path / "a.docx")
    with pytest.raises(kn.InputError, match="paste it into a spreadsheet"):
        read(tmp_path / "a.docx")


def test_corrections_match_after_a_spreadsheet_reformats_them(file):
    units = pd.DataFrame({"unit": [1, 2], "text": ["Ants dig.", "Bees don't."]})
    path = file("a.csv", "participant,unit,recalled,unit_text\n7,2.0,1,Bees don’t.")
    table = load_table(path, "corrections")
    assert parse_corrections(table, ["Ana", "007"], units)["row"].tolist() == [3]
    with pytest.raises(kn.InputError, match="participant '7' is not in the protocols"):
        parse_corrections(table, ["07", "007"], units)


@pytest.mark.parametrize("label", ["Grand Total", "Mean recall"])
def test_summary_row_is_no_unit(save, label):
    (study,) = read_studies(save([["text", "recall"], *RECALL_ROWS, [label, 0.5]]))
    assert study.human["recall"].tolist() == [0.9, 0.4, 0.6, 0.1]


@pytest.mark.parametrize(
    ("read", "rows", "message"),
    [
        (read_lists, [["id", "response"], [1, '{"Q0":"dog"}']], "row 2.*JSON"),
        (read_counts, [["cue", "response", "n"], ["dog", "cat", 3]], "'n' may count"),
        (read_counts, [["Timestamp", "dog", "sun"], [TIME, "cat", "moon"]], "column per cue"),
        (load_transcripts, [["id", "recall"], [1, "#NAME?"]], r"row 2.*#NAME\?"),
        (
            read_studies,
            [["who", "text", "recall"], *([p, *r] for p in "AB" for r in RECALL_ROWS)],
            "every text is in several rows",
        ),
        (read_studies, [["text", "rating"], *RECALL_ROWS, ["Eels swim", -99]], "-99, which looks"),
    ],
)
def test_ambiguous_table_is_refused_with_its_cause(file, read, rows, message):
    csv.writer(text := io.StringIO()).writerows(rows)
    with pytest.raises(kn.InputError, match=message):
        read(file("a.csv", text.getvalue()))
