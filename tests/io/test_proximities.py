import numpy as np
import pytest

import knownet as kn

DISTANCES = [[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]]
PAIRS = "1 2 3\n1 3 5\n1 4 4\n2 3 4\n2 4 5\n3 4 3"


def build_legacy_file(body, kind="distances", comment="a comment", high=9):
    return f"DATA: test\n{kind}\n4 terms\n{comment}\n1 min\n{high} max\n{body}\n"


@pytest.mark.parametrize(
    "text",
    [
        build_legacy_file("matrix\n0 3 5 4\n3 0 4 5\n5 4 0 3\n4 5 3 0"),
        build_legacy_file("lower triangle:\n\n3\n5 4\n4 5 3", comment=""),
        build_legacy_file("Upper triangular matrix\n3 5 4 4 5 3", kind="dissimilarity"),
        build_legacy_file("lower\n0\n3 0\n5 4 0\n4 5 3 0"),
        build_legacy_file("lower\n3\n5,4\n4,5,3"),
        build_legacy_file("lower\n3,0\n5,0 4,0\n4,0 5,0 3,0"),
        build_legacy_file("lower\n7\n5 6\n6 5 7", kind="similarities"),
        build_legacy_file(f"list\n6 pairs\nsymmetric\n{PAIRS}"),
        build_legacy_file(f"list\n{PAIRS}"),
        build_legacy_file("coordinates\n2 dimensions\nEuclidean\n0 0\n3 0\n3 4\n0 4"),
    ],
)
def test_legacy_layouts_are_parsed(file, text):
    file("t.trm.txt", "a\nb \nc\nd\n\n")
    table = kn.read_proximities(file("t.prx.txt", text))
    assert (list(table), table.to_numpy().tolist()) == ([*"abcd"], DISTANCES)


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c,d\na,0,3,5,4\nb,3,0,4,5\nc,5,4,0,3\nd,4,5,3,0",
        ";a;b;c;d\na;-\nb;3,0;-\nc;5;4;-\nd;4;5;3;-",
        ",a,b,c,d\na,0,3,5,4\nb,0,0,4,5\nc,0,0,0,3\nd,0,0,0,0",
        "a,0,3,5,4\nb,3,0,4,5\nc,5,4,0,3\nd,4,5,3,0",
        "0 3 5 4\n3 0 4 5\n5 4 0 3\n4 5 3 0",
        "term1,term2,rating\na,b,3\na,c,5\nd,a,4\nb,c,4\nb,d,5\nc,d,3",
    ],
)
def test_tables_require_similarities_argument(file, text):
    file("terms.txt", "a\nb\nc\nd")
    path = file("t.csv", text)
    table = kn.read_proximities(path, similarities=False)
    assert (list(table), table.to_numpy().tolist()) == ([*"abcd"], DISTANCES)
    assert kn.read_proximities(path, similarities=True).loc["a"].tolist() == [0, 5, 3, 4]
    with pytest.raises(kn.InputError, match=r"--distances.*--similarities"):
        kn.read_proximities(path)


def test_out_of_range_and_unlisted_pairs_have_infinite_distance(file):
    table = kn.read_proximities(file("t.prx", build_legacy_file("lower\n3\n5 4\n4 5 0", high=4)))
    assert np.isinf(table.to_numpy()).sum() == 6
    assert "numbered" in table.attrs["notes"][0]
    directed = kn.read_proximities(file("t.prx", build_legacy_file("list\n1\nnonsymmetric\n1 2 3")))
    assert list(kn.pathfinder(directed).edges) == [("1", "2")]
    assert directed.loc["2", "1"] == np.inf


def test_correlations_give_no_negative_distance(file):
    path = file("t.csv", ",a,b,c\na,1,0.5,-0.5\nb,0.5,1,0\nc,-0.5,0,1")
    assert kn.read_proximities(path, similarities=True).loc["c"].tolist() == [1, 0.5, 0]
    with pytest.raises(kn.InputError, match="'a' and 'c'"):
        kn.read_proximities(path, similarities=False)


def test_raters_share_their_terms_and_scale(file, tmp_path):
    file("one.csv", ",a,b,c\na\nb,1\nc,2,3")
    file("two.csv", ",C,b,a\nC\nb,9\na,8,7")
    file("z.csv", "subject,word1,word2,rating\n7,a,b,1\n7,b,c,1\n8,a,b,9\n8,a,c,9")
    raters = kn.read_raters(tmp_path, similarities=True)
    assert {name: table.loc["a", "b"] for name, table in raters.items()} == {
        "one": 9, "two": 3, "7": 9, "8": 1,
    }  # fmt: skip
    file("zz.csv", ",a,b,x\na\nb,1\nx,2,3")
    with pytest.raises(kn.InputError, match=r"zz\.csv and one\.csv need the same terms"):
        kn.read_raters(tmp_path, similarities=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (build_legacy_file("lower\n3 5 4"), "need 6 values, not 3"),
        (build_legacy_file("lower\n3\n5 x\n4 5 3"), "row 9"),
        (build_legacy_file("spiral\n1"), "layout must be"),
        (build_legacy_file("list\n1 5 3"), "from 1 to 4"),
        (build_legacy_file("lower\n3 5 4 4 5 3", kind="similarity"), "leave out --distances"),
        ("a,b\nb,c", "expected a square table"),
    ],
)
def test_invalid_file_error_names_cause(file, text, message):
    with pytest.raises(kn.InputError, match=message):
        kn.read_proximities(file("t.txt", text), similarities=False)


def test_schvaneveldts_samples(data):
    def read_sample(name):
        return kn.read_proximities(data / "pathfinder" / name, similarities=False)

    assert read_sample("bio.prx.xlsx").equals(read_sample("bio.prx.csv"))
    assert read_sample("psycsv.prx.csv").equals(read_sample("psy.prx.csv"))
    assert read_sample("aviation.prx.txt").loc["Fuel Status", "Engine Health"] == 3.647
    assert read_sample("campus.prx.txt").loc["Activity", "Breland"] == 2.8125
    assert read_sample("diagnosis.prx.txt").loc["albuterol", "asthma"] == 1


@pytest.mark.parametrize("word", ["asymmetric", "unsymmetric", "directed", "dir"])
def test_asymmetric_list_keywords(file, word):
    table = kn.read_proximities(file("t.prx", build_legacy_file(f"list:\n1 pair\n{word}\n1 2 3")))
    assert (table.loc["1", "2"], table.loc["2", "1"]) == (3, np.inf)


def test_standardized_coordinates_and_labelled_header_numbers(file):
    file("t.trm.txt", "a\nb\nc")
    header = "my data\ndis\nnodes: 3\nnote\nmin 0\nmax 9\ncoord:\n2 dimensions\n"
    table = kn.read_proximities(file("t.v2.txt", header + "Euclidean standard\n3 0\n0 4\n9 0"))
    assert table.loc["a"].tolist() == pytest.approx([0, 2**0.5, 0])


def test_case_variants_add_a_note(file):
    path = file("p.csv", "term1,term2,rating\ncow,milk,1\nCow,grass,2")
    (note,) = kn.read_proximities(path, similarities=False).attrs["notes"]
    assert "'cow' and 'Cow' differ only in case" in note


@pytest.mark.parametrize("last", ["consumer", "sum"])
def test_last_term_is_not_dropped_as_total(file, last):
    path = file("p.csv", f",plant,sun,{last}\nplant,0,1,inf\nsun,1,0,2\n{last},inf,2,0\n")
    assert list(kn.read_proximities(path, similarities=False)) == ["plant", "sun", last]
    assert last in kn.read_graph(file("g.csv", f",a,b,{last}\na,0,0,0\nb,0,0,0\n{last},0,0,0\n"))
