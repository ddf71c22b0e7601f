import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import knownet as kn
from knownet.text import words
from knownet.text.spaces import lsa, vectors

TOPICS = ["cat kitten purr whisker paw fur", "ship sail harbour anchor mast deck"]
GLOVE = "wolf 1 0 0\nhowl 0.6 0.8 0\nmoon 0 0 1\n"


@pytest.fixture(scope="module")
def texts():
    rng = np.random.default_rng(0)
    return ["The " + ", ".join(rng.choice(TOPICS[i % 2].split(), 4)) + "." for i in range(40)]


def compute_cosines(rows):
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return rows @ rows.T


@pytest.mark.parametrize("count", [40, 9])  # more texts than words, and fewer
def test_the_space_equals_textbook_lsa(texts, count):
    texts = texts[:count]
    space = kn.train_space(texts, dimensions=4)
    counts = np.array([[text.count(word) for text in texts] for word in space.words])
    shares = counts / counts.sum(axis=1, keepdims=True)
    g = [1 + sum(p * math.log(p) for p in row if p) / math.log(count) for row in shares]
    u, s, _ = np.linalg.svd(np.log1p(counts) * np.c_[g])
    expected = u[:, :4] * s[:4] * np.c_[g]
    actual = space.embed(list(space.words))
    assert actual @ actual.T == pytest.approx(expected @ expected.T, abs=1e-5)


def test_lanczos_svd_gives_exact_cosines(monkeypatch):
    rng = np.random.default_rng(0)
    dense = rng.random((300, 8)) @ rng.random((8, 200)) + 0.05 * rng.random((300, 200))
    matrix = sparse.csr_array(dense.astype(np.float32))
    exact = lsa.compute_truncated_svd(matrix, 8)
    monkeypatch.setattr(lsa, "_MAX_EXACT_SIZE", 0)
    assert compute_cosines(lsa.compute_truncated_svd(matrix, 8)) == pytest.approx(
        compute_cosines(exact), abs=1e-4
    )


@pytest.mark.parametrize("shape", ["random", "wide", "repeated texts", "nothing shared"])
def test_the_iterative_svd_has_the_exact_singular_values(monkeypatch, shape):
    monkeypatch.setattr(lsa, "_MAX_EXACT_SIZE", 0)
    dense = np.random.default_rng(0).random((400, 300)) ** 20
    dense = {
        "wide": dense.T,
        "repeated texts": np.tile(dense[:, :10], 30),
        "nothing shared": np.diag(np.repeat([2.0, 1.0], [20, 280])),
    }.get(shape, dense)
    exact = np.linalg.svd(dense, compute_uv=False)[:30]
    actual = lsa.compute_truncated_svd(sparse.csr_array(dense.astype(np.float32)), 30)
    assert np.linalg.norm(actual, axis=0) == pytest.approx(exact[exact > 1e-6], rel=1e-3)


@pytest.mark.parametrize("language", ["en", "de", "fr"])
def test_term_counts_match_split_words(language):
    text = "U.S. Banks' (re-)opened: 3.5-4 B2B 4x4 a_b/c Cafés. l'ÉTÉ\u00a0don't—Essen, essen 1st."
    forms = [word.form for word in words.split_words(text, language)]
    expected = Counter(
        words.lemmatize_word(form, language).lower()
        for form in forms
        if not words.is_stop_word(form, language)
    )
    terms, counts = lsa.count_terms([text, text], language)
    assert dict(zip(terms, counts.toarray()[:, 0], strict=True)) == expected


def test_training_and_reading_through_the_commands(cli, file, texts):
    corpus = file("c.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    summary = json.loads(cli("space", "train", corpus, "--dimensions", 2, "--json")[1])
    assert (summary["words"], summary["dimensions"]) == (12, 2)
    space = kn.read_space(summary["out"])
    assert set(space.nearest("Kittens", 5)) == set(TOPICS[0].split()) - {"kitten"}
    cli("space", "train", corpus, "--dimensions", 2, "--out", "again")
    assert Path("again/lsa.space").read_bytes() == Path(summary["space"]).read_bytes()
    story = file("s.txt", "The cats purred. A zebra sailed.")
    status, _, notes = cli("read", story, "--space", summary["space"], "--out", "out")
    assert status == 0 and "'zebra'" in notes
    assert pd.read_csv("out/unknown_words.csv")["word"].tolist() == ["zebra"]


def test_small_corpus_gets_notes_or_raises(texts):
    space = kn.train_space(["\n\n".join(texts)])
    assert (
        space.dimensions == 12
        and "40 paragraphs" in space.notes[0]
        and "12 of 300" in space.notes[1]
    )
    for corpus in (["Cats purr."], ["It is.", "It was."], ["Cats purr loudly."] * 3):
        with pytest.raises(kn.InputError, match="too small"):
            kn.train_space(corpus)


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "3 3\n" + GLOVE.replace("\n", " \n"),
        "\ufeff" + GLOVE.replace("\n", "\r\n"),
        GLOVE.replace(" ", "\t"),
    ],
)
def test_text_vector_format_variants_give_same_vectors(file, content):
    path = file("v.txt", content)
    assert kn.read_space(path).embed(["Moon", "the wolves howled", "yak"]).tolist() == [
        [0, 0, 1],
        [1.6, 0.8, 0],
        [0, 0, 0],
    ]
    model = kn.Landscape(kn.Text.from_prose("Wolves howled. Yaks fled."), space=path)
    assert model.learner.connections.loc["wolf"].tolist() == pytest.approx([1, 0.6, 0, 0])
    assert model.unknown_words == ["yak", "flee"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", GLOVE + "dog 1 2\n", "line 4: expected a word and 3 numbers"),
        ("v.txt", GLOVE + "dog 1 nan 2\n", "line 4"),
        ("v.txt", GLOVE + "dog 0.1 0.2 0.3 0.4\n", "line 4"),
        ("v.txt", GLOVE + "dog 1 2 3 4\n", "line 4"),
        ("v.txt", "Once upon a time\n", "not a space"),
        ("v.txt", "3 3\n", "not a space"),
        ("v.txt", "", "not a space"),
        ("v.txt", GLOVE, "knows no word"),
        ("v.bin", b"1 2\ndog \0\0\x80?\0\0\0\0", "text format"),
        ("v.txt.gz", b"x", "unpack"),
    ],
)
def test_invalid_vector_file_raises(file, name, content, message):
    with pytest.raises(kn.InputError, match=message):
        kn.Landscape(kn.Text.from_prose("The dog barked."), space=file(name, content))


@pytest.mark.parametrize("entry", [". . .", "at name@example.org", "route 66", "1 1/2"])
@pytest.mark.parametrize("index", [0, 2])
@pytest.mark.parametrize(
    ("header", "separator", "ending"),
    [("", " ", "\n"), ("5 3\n", " ", " \n"), ("\ufeff", "\t", "\r\n")],
)
def test_entry_with_spaces_is_read_whole(file, entry, index, header, separator, ending):
    rows = [
        ("the", "0.1", "0.2", "0.3"),
        ("cat", "0.9", "0.1", "0.0"),
        ("kitten", "0.8", "0.2", "0.1"),
        ("ship", "0.0", "0.1", "0.9"),
    ]
    rows.insert(index, (entry, "0.3", "0.1", "0.2"))
    content = header + "".join(separator.join(row) + ending for row in rows)
    space = kn.read_space(file("v.txt", content))
    assert list(space.words) == [row[0] for row in rows]
    assert list(space.nearest("cat", 1)) == ["kitten"]
    assert space.embed([entry]).tolist() == [[0.3, 0.1, 0.2]]


def test_save_does_not_overwrite_the_source_file(file):
    path = file("v.txt", GLOVE)
    with pytest.raises(kn.OutputError, match=r"v\.txt"):
        kn.read_space(path).save(path)
    assert path.read_text() == GLOVE


def test_truncated_file_and_newer_version_raise(tmp_path, texts, monkeypatch):
    space, path = kn.train_space(texts, dimensions=2), tmp_path / "a.space"
    space.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(kn.InputError, match="damaged"):
        kn.read_space(path)
    with monkeypatch.context() as patch:
        patch.setattr(vectors, "FORMAT_VERSION", 2)
        space.save(path)
    with pytest.raises(kn.InputError, match="version 2"):
        kn.read_space(path)


def test_train_space_accepts_paths_and_data_frames(file, texts):
    paths = [file(f"{n}.txt", text) for n, text in enumerate(texts)]
    expected = kn.train_space(texts, dimensions=2).nearest("cat")
    for form in (paths, list(map(str, paths)), pd.DataFrame({"text": texts})):
        assert kn.train_space(form, dimensions=2).nearest("cat") == expected


def test_many_equal_singular_values_are_all_found():
    background = sparse.random(1700, 1600, 0.004, random_state=0)
    matrix = sparse.block_diag([background, *[np.full((6, 4), 1.5)] * 40], format="csr")
    actual = np.linalg.norm(
        lsa.compute_truncated_svd(sparse.csr_array(matrix, dtype=np.float32), 50), axis=0
    )
    assert np.allclose(actual[:40], 1.5 * np.sqrt(24), rtol=1e-3)
