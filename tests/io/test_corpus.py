import bz2
import gzip
import json
import lzma

import pytest

import knownet as kn
from knownet.errors import InputError
from knownet.io.documents.corpus import Corpus, Document, read_corpus

DOCUMENTS = [Document("tide", ("It rises.", "It falls.")), Document("café", ("It opens.",))]
RECORDS = [{"Title": "tide", "text": "It rises.\n\nIt falls."}, {"id": "café", "body": "It opens."}]
LINES = "\n\n".join(map(json.dumps, RECORDS))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.json", LINES),
        ("a.JSONL", LINES.encode("utf-16")),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("a.jsonl.xz", lzma.compress(LINES.encode())),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"title": "Both", "sections": RECORDS})),
        ("a.csv", 'name,text\ntide,"It rises.\n\nIt falls."\ncafé,It opens.'),
        ("a.csv", "Notes\n\nDocument;Text\ntide;It rises.\ntide;It falls.\ncafé;It opens."),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_every_format_gives_the_same_documents(file, name, content):
    corpus = read_corpus(file(name, content))
    assert (corpus.documents, corpus.skipped) == (DOCUMENTS, [])
    assert [source.name for source in corpus.sources] == [name]


def test_directory_is_read_in_natural_order_and_lists_skipped_files(file, tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("c10.txt", "c2.md", "sub/a.txt", ".hidden", "Thumbs.db", "output.txt"):
        file(name, "Some *words*.")
    file("sub/scan.pdf", "%PDF")
    file("empty.txt", " ")
    corpus = read_corpus(tmp_path, ignore=[tmp_path / "output.txt"])
    assert [document.name for document in corpus.documents] == ["c2.md", "c10.txt", "sub/a.txt"]
    assert corpus.documents[0].paragraphs == ("Some words.",)
    assert [problem.split()[0].rstrip(":") for problem in corpus.skipped] == [
        "empty.txt",
        "sub/scan.pdf",
    ]


def test_invalid_line_is_skipped_and_the_others_are_read(file):
    corpus = read_corpus(file("a.jsonl", '{"text": "a"}\n{"text\n{"x": 1}\n{"text": 3}\n"b"'))
    assert [document.paragraphs for document in corpus.documents] == [("a",), ("b",)]
    assert [problem[:15] for problem in corpus.skipped] == [f"a.jsonl, line {n}" for n in (2, 3, 4)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '[\n{"text": ', "not valid JSON"),
        ("a.json", "[]", "no documents"),
        ("a.csv", "x,y\n1,2", "no column 'text'"),
        ("a.jsonl.xz", "plain", "cannot be unpacked"),
        ("a.tar.gz", "plain", "unpack it"),
    ],
)
def test_nothing_readable_is_an_error(file, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_corpus(file(name, content))


def test_decompression_stops_at_the_limit(file, monkeypatch):
    monkeypatch.setattr("knownet.io.documents.corpus.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read_corpus(file("a.txt.gz", gzip.compress(b"word " * 1000)))


def test_documents_from_python():
    assert (
        Corpus.from_documents({"tide": ["It rises.", "It falls."], "café": "It opens."}).documents
        == DOCUMENTS
    )
    assert Corpus.from_documents(RECORDS).documents == DOCUMENTS


def test_real_corpora(data):
    assert len(read_corpus(data / "corpora/reuters100.jsonl").documents) == 100
    assert read_corpus(data / "corpora/medical_weightloss.json").documents[0].name == "Introduction"


@pytest.mark.parametrize("limit", ["MAX_DOCUMENTS", "MAX_CHARACTERS"])
def test_all_files_together_have_a_limit(file, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"knownet.io.documents.corpus.{limit}", 2)
    for name in "abc":
        file(f"{name}.txt", name)
    with pytest.raises(kn.LimitError, match="give a part of it"):
        read_corpus(tmp_path)
