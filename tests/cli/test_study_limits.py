"""Input past a limit of a study command is refused in one line, and nothing is written."""

import pytest


def repeat_rows(header, template, count):
    return "\n".join([header, *(template.format(i) for i in range(count))])


def build_recall_table(unit_count):
    return "text,recall\n" + "".join(f"wolf {i},{i % 2}\n" for i in range(unit_count))


FILES = {
    "story.txt": "A wolf ran. The lamb hid.",
    "recall.csv": build_recall_table(4),
    "groups.csv": repeat_rows("id,group,w1,w2", "a{0},a,dog,cat\nb{0},b,cat,dog", 4),
}
CASES = [
    ("compare story.txt in.txt", "A wolf ran. " * 3001, "3,000"),
    ("parse story.txt --knowledge in.txt", repeat_rows("", "Wolf {} runs", 5001), "5,000 beliefs"),
    ("score in.csv story.txt", repeat_rows("text", "wolf {}", 2001), "2,000"),
    ("score in.txt story.txt", "A wolf ran. " * 400_000, "200,000"),
    ("evaluate in.csv", build_recall_table(15_001), "15,000"),
    ("score story.txt in.csv", "id,recall\n1," + "wolf " * 12_001, "60,000"),
    ("fit landscape in.csv --free decay", build_recall_table(1001), "1,000"),
    ("fit landscape recall.csv --free decay --evaluations 100001", "", "100,000"),
    ("network fluency in.csv", repeat_rows("id,item", "1,w{}", 1001), "1,000"),
    ("network fluency in.csv --method uinvite", repeat_rows("id,item", "1,w{}", 151), "150"),
    (
        "network fluency in.csv --method tmfg",
        repeat_rows("id,w1,w2", "{0},a{0},b{0}", 5001),
        "10,000",
    ),
    ("network text story.txt --terms in.txt", repeat_rows("", "t{}", 2001), "2,000"),
    ("network compare groups.csv --permutations 100001", "", "100,000"),
    ("maps order in.csv", repeat_rows("source,target", "a{0},b{0}", 1001), "2,000"),
]


@pytest.mark.parametrize(("command", "content", "limit"), CASES, ids=[case[0] for case in CASES])
def test_oversized_input_is_refused(cli, file, tmp_path, request, command, content, limit):
    if command.startswith("parse"):
        request.getfixturevalue("english_parser")
    for name, text in (FILES | {"in.txt": content, "in.csv": content}).items():
        file(name, text)
    paths = set(tmp_path.iterdir())
    status, _, error = cli(*command.split())
    assert (status, limit in error, error.count("\n")) == (2, True, 1), error
    assert set(tmp_path.iterdir()) == paths
