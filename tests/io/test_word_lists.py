import pytest

from knownet.io.tables.word_lists import read_word_list

WORDS = ["pass out", "café", "word"]


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "pass out\ncafé\nword",
        "pass out\n\ncafé\nword",
        "pass out, café, word",
        "pass out,café\nword",
        "Stop words\npass out\ncafé\nword",
        "Spring term\n\nPhrase\npass out\ncafé\nword",
        "pass out,12\ncafé,7\nword,3",
        "word,count\npass out,12\ncafé,7\nword,3",
        "Liste\nRang;Wort;Art;Anteil\n1;pass out;Verb;0,5\n2;café;Nomen;0,25\n3;word;;0,1",
        "note\tterm\nrare\tpass out\n\tcafé\ncheck\tword\nlater",
        ",x\n0,pass out\n1,café\n2,word",
    ],
)
def test_headers_and_counts_are_excluded(file, name, text):
    assert read_word_list(file(name, text))[0] == WORDS


def test_comments_are_skipped(file):
    assert read_word_list(file("a.txt", "# Mine, from May\npass out\ncafé\nword"))[0] == WORDS


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "solar system, black hole, expression\ngene pool, cell wall, stem cell",
        "the, a, word, of\nand, but, or, if\nso, to, in, on",
        "said, says, page\nfig, 1, 2",
    ],
)
def test_comma_separated_entries_are_kept(file, name, text):
    entries = [entry for entry in text.replace("\n", ", ").split(", ") if not entry.isdigit()]
    assert read_word_list(file(name, text))[0] == entries
