"""The lesson that is computed from a class's own fluency lists."""

import json
from pathlib import Path

import pandas as pd
import pytest
from lxml import html

import knownet as kn
from knownet.classroom.lessons.keys import find_key

FRUIT, VEGETABLES = ["apple", "pear", "plum", "fig"], ["leek", "kale", "<b>pea</b>", "sweet corn"]
NAMES = ["Zoë Quist", "Yusuf", "Xiomara", "Wendeline", "Vikram", "Ulrike", "Tobiah", "Saoirse"]
LISTS = {
    name: [*FRUIT, "rice", "oats", *VEGETABLES] if index % 2 else [*VEGETABLES, "egg", *FRUIT]
    for index, name in enumerate(NAMES)
}
ROWS = "".join(f"{name},{','.join(items)}\n" for name, items in LISTS.items())
HEADER = "participant,item1,item2\n"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_files(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def test_key_is_computed_from_the_lists_and_handouts_have_no_names(cli):
    table = HEADER + ROWS.replace("Yusuf,", "Yusuf,Yusuf,")  # a name typed as an item
    Path("Quist.csv").write_text(table, encoding="utf-8")
    status, out, err = cli("lesson", "make", 8, "--lists", "Quist.csv", "--students", 2, "--json")
    result = json.loads(out)
    assert status == 0 and "omits 1 item" in err and result["collection"] is None
    for questions in find_key(Path(), Path(result["out"])).questions.values():
        assert questions[2].value == 11  # 3 + 3 within the groups, 3 by rice and oats, 2 by egg
        assert questions[3].value == kn.build_fluency_network(LISTS).number_of_edges()
    worksheets = Path(result["worksheet"]).read_text(encoding="utf-8")
    assert "from your class</strong>" in worksheets and "sample lists" not in worksheets
    assert "<b>pea" not in worksheets and "&lt;b&gt;pea" in worksheets
    text = (b"".join(read_files(result["handout"]).values()).decode() + worksheets).casefold()
    assert not [word for word in " ".join(NAMES).casefold().split() if word in text]


def test_shuffled_lists_have_the_same_items_in_another_order():
    handout = kn.make_lesson("fluency", "out", lists=LISTS, spelling={"egg": ""}, rng=1)["handout"]
    lists, shuffled_lists = (
        [list(row.dropna()) for _, row in pd.read_csv(handout / name, index_col=0).iterrows()]
        for name in ("lists.csv", "shuffled.csv")
    )
    expected = [[item for item in items if item != "egg"] for items in LISTS.values()]
    assert lists != expected and sorted(lists) == sorted(expected)
    assert shuffled_lists != lists
    assert list(map(sorted, shuffled_lists)) == list(map(sorted, lists))


def test_collection_table_is_accepted_and_never_replaced(cli, monkeypatch):
    result = kn.make_lesson("fluency", "trial", rng=1)
    assert "sample lists" in result["notes"][0]
    assert "sample lists" in result["worksheet"].read_text(encoding="utf-8")
    kn.make_lesson("fluency", "trial", rng=1, force=True)  # the table is still blank
    table_path = result["collection"].with_name("class_lists.csv")
    with table_path.open("a", encoding="utf-8") as file:
        file.write(ROWS)
    expected = read_files("trial")
    for options in ([], ["--lists", table_path], ["--lists", "trial/handout/lists.csv"]):
        status, _, err = cli("lesson", "make", "fluency", *options, "--out", "trial", "--force")
        assert status == 2 and ("is an input" if options else "is filled in") in err
    assert read_files("trial") == expected

    command = html.parse(result["collection"]).find(".//kbd").text_content()
    monkeypatch.chdir(table_path.parent)
    assert cli(*command.split()[1:])[0] == 0


def test_input_in_the_output_directory_is_not_replaced():
    handout = kn.make_lesson("fluency", "out", lists=LISTS, rng=1)["handout"]
    expected = read_files("out")
    with pytest.raises(kn.OutputError, match="is an input"):
        kn.make_lesson("fluency", "out", lists=handout / "lists.csv", force=True)
    assert read_files("out") == expected


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("hubs", {"lists": LISTS}, "applies to the lesson fluency, not hubs"),
        ("fluency", {"spelling": {"a": "b"}}, "spelling applies only together with lists"),
        ("fluency", {"lists": [FRUIT] * 4}, "has 4 lists .* needs 5"),
        ("fluency", {"lists": [FRUIT] * 501}, "limit is 500"),
        ("fluency", {"lists": [["fig"]] * 5}, "no link"),
        ("fluency", {"lists": "headerless.csv"}, "no participant column"),
    ],
)
def test_invalid_lists_write_nothing(name, options, message):
    # With a duplicate name, the reader does not recognise the first column as labels.
    Path("headerless.csv").write_text(ROWS.replace("Vikram", "Yusuf"), encoding="utf-8")
    with pytest.raises(kn.KnownetError, match=message):
        kn.make_lesson(name, "out", **options)
    assert not Path("out").exists()
