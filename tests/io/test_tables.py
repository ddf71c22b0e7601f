import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import knownet as kn
from knownet.errors import KnownetWarning
from knownet.io.files import Source, decode_text, read_bytes
from knownet.io.tables.csv_writer import write_csv
from knownet.io.tables.matrices import read_matrix
from knownet.io.tables.reader import Row, Table, parse_table, read_table

ROWS = [("1", "It was late, and cold;"), ("1", 'she said "café"'), ("2", "NA"), ("3", "007")]


def format_csv(rows, separator=",", header=("cycle", "text"), **style):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **style).writerows([header, *rows])
    return out.getvalue()


def read_cells(path):
    return [tuple(row.cells.values()) for row in read_table(path).read_records(["cycle", "text"])]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["", "My units\n\n", "Story 1, second draft\n"])
def test_separators_encodings_and_titles(file, separator, encoding, title):
    text = title + format_csv(ROWS, separator, (" Cycle", "TEXT ")) + f"\n{separator}\n"
    assert read_cells(file("units.csv", text, encoding)) == ROWS


def test_separator_line_quoting_and_old_line_ends(file):
    assert read_cells(file("a.csv", "sep=;\n" + format_csv(ROWS, ";"))) == ROWS
    assert (
        read_cells(file("a.csv", format_csv(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r")))
        == ROWS
    )


def test_dialogue_in_unquoted_tab_separated_text(file):
    rows = [("1", '"Stop,'), ("2", 'please," she said'), ("3", '"Why?" he asked')]
    assert read_cells(file("a.tsv", "cycle\ttext\n" + "\n".join(map("\t".join, rows)))) == rows


def test_workbook_with_title_and_margin(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        [None, "Units"],
        [],
        [None, "cycle", "text"],
        *([None, int(c), t] for c, t in ROWS),
    ]:
        book.active.append(row)
    book.create_sheet("empty")
    book.save(tmp_path / "a.xlsx")
    assert read_cells(tmp_path / "a.xlsx") == ROWS
    book["empty"].append(["more"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(kn.InputError, match="several sheets"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "cycle,words\n1,a\n", "row 1: no column 'text'.*has 'cycle', 'words'"),
        ("a.csv", "cycle,text\n1,a\n\n2,hot, and dry\n3,b\n", "row 4: 3 cells under 2 headings"),
        ("a.csv", 'cycle,text\n1,"open\n2,b\n', "row 2: .*double quotes"),
        ("a.csv", "cycle,text,Text\n1,a,b\n", "two columns are named 'text'"),
        ("a.csv", "cycle,text\n", "no rows below"),
        ("a.csv", ",\n,\n", "is empty"),
        ("a.xlsx", "cycle,text\n1,a", "cannot be opened as a workbook"),
        ("a.csv", bytes(range(256)), "binary"),
    ],
)
def test_invalid_table_error_names_cause(file, name, content, message):
    with pytest.raises(kn.InputError, match=message):
        read_cells(file(name, content))


@pytest.mark.parametrize(
    "content",
    [
        ",a,b\na,1,0.5\nb,0.5,1\n",
        ";a;b\na;1;0,5\nb;0,5;1\n",
        "Cosines\nunit\ta\tb\nB\t.5\t1\nA\t1\t.5\n",
        '"a","b"\n"a",1,0.5\n"b",0.5,1\n',
    ],
)
def test_square_tables(file, content):
    labels, values = read_matrix(read_table(file("a.csv", content)))
    assert labels == ["a", "b"]
    assert np.array_equal(values, [[1, 0.5], [0.5, 1]])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["é;è\nà;ç\n", "a,b\nÄÖÜ,äöüß\n", "ñ", "It’s 5 °C — “naïve” £3…"])
def test_tiny_accent_heavy_files(encoding, text):
    decoded, source = decode_text(text.encode(encoding), Source("a", ""))
    assert decoded == text
    assert bool(source.notes) == (encoding == "cp1252")


def test_guessed_code_page_is_reported_and_overridable():
    data = "The town of Čáslav".encode("cp1250")
    assert "cp1252. If 'Èáslav' looks wrong" in decode_text(data, Source("a", ""))[1].notes[0]
    assert decode_text(data, Source("a", ""), "cp1250")[0] == "The town of Čáslav"
    with pytest.raises(kn.InputError, match="cannot be read as klingon"):
        decode_text(data, Source("a", ""), "klingon")


def test_size_limit(file):
    with pytest.raises(kn.LimitError, match="limit"):
        read_bytes(file("a.txt", "x" * 11), limit=10)


@given(st.lists(st.text("=+-@'\",;\n|\\ aé1", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_csv_export_round_trips_without_formulas(tmp_path_factory, labels):
    path = tmp_path_factory.mktemp("csv") / "nodes.csv"
    write_csv(pd.DataFrame({"Id": labels, "Label": labels, "x": -0.5}), path)
    assert [row.cells["id"] for row in read_table(path).read_records(["id"])] == labels
    with path.open(encoding="utf-8", newline="") as written:
        rows = list(csv.DictReader(written))
    assert not any(row["Id"][0] in "=+-@" for row in rows)
    assert {row["x"] for row in rows} == {"-0.5"}


def test_workbook_with_invalid_zip_directory_is_rejected(tmp_path):
    openpyxl.Workbook().save(path := tmp_path / "a.xlsx")
    data = path.read_bytes()
    path.write_bytes(data[:-6] + b"\xff\xff\xff\x70" + data[-2:])
    with pytest.raises(kn.InputError, match=r"cannot be opened as a workbook \(negative seek"):
        read_table(path)


@given(
    st.lists(st.text("0123456789.,-e_ ", min_size=1, max_size=6).map(str.strip), max_size=3),
    st.sampled_from(",;\t "),
)
@example(["1,234", "2"], ",")
@example(["1.234", "0.5"], ";")
@example(["0,5", "-2e3"], ";")
@example(["1_0"], ",")
def test_bulk_number_parsing_equals_single_parsing(cells, separator):
    table = Table([Row(1, cells)], Source("a", ""), separator=separator)
    if (values := table.parse_plain_numbers(cells)) is not None:
        assert values == [table.parse_number(cell, 1, "it") for cell in cells]


def test_escaped_cell_is_trimmed(file):
    assert kn.read_text(file("a.csv", "'\tconcept,1,2\nfox,1,0\nhen,0,1")).units == ("fox", "hen")


@pytest.mark.parametrize("heading", ["priors", "Piror", "prio", "priorr", "strenght"])
def test_misspelled_optional_column_is_rejected(file, heading):
    table = read_table(file("a.csv", f"id,{heading}\nK1,0.35"))
    with pytest.raises(kn.InputError, match=f"'{heading}' is unknown but resembles 'prior'"):
        table.read_records(["id"], ["prior"], {"strength": "prior"})


@pytest.mark.parametrize("header", ["prior,priors", "note,Prior (0-1)"])
def test_ignored_column_named_after_known_column_warns(file, header):
    table = read_table(file("a.csv", f"id,{header}\nK1,1,2"))
    with pytest.warns(KnownetWarning, match="is not read; only 'prior' is"):
        table.read_records(["id"], ["prior"])


def test_unrelated_column_is_ignored(file):
    table = read_table(file("a.csv", "id,price,comment\nK1,1,x"))
    assert table.read_records(["id"], ["prior"])[0].cells == {"id": "K1", "prior": ""}


@given(st.text("ab ,;\t\n\f"), st.sampled_from(",;\t"))
def test_unquoted_text_equals_split_and_strip(text, separator):
    source = Source("a", "")
    rows = enumerate((line.split(separator) for line in text.split("\n")), 1)
    assert parse_table(text, source, separator=separator).rows == Table.from_rows(rows, source).rows
