"""The memory's language, its parser, and the sections of a long document."""

import json
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from conftest import missing
from knownet.models.memory.documents import SECTION_SIZE, EncodedDocument, split_sections

GERMAN = (
    "Der Hund und die Katze sind in dem Haus, und der Vogel ist auf dem Dach.\n\n"
    "Die Katze ist nicht mit dem Hund in der Küche."
)
ENGLISH = "The wolves chased the deer into the forest, and a wolf howled at the moon."
TOPIC_COUNT = 8


@pytest.fixture(scope="module")
def book():
    """Paragraphs on several topics, in each of which two words always occur together."""
    rng, paragraphs = np.random.default_rng(0), []
    for topic in np.repeat(rng.permutation(np.arange(440) % TOPIC_COUNT), 3):
        filler = [f"word{i}" for i in rng.integers(1000, size=10)]
        paragraphs.append(" ".join(rng.permutation([f"cue{topic}", f"target{topic}", *filler])))
    return {"book": paragraphs}


@pytest.fixture
def pipeline():
    if not find_spec("en_core_web_sm"):
        missing("install en_core_web_sm")
    return "en_core_web_sm"


def test_other_language_is_rejected_until_stated(cli, file):
    path = file("german.txt", GERMAN)
    status, _, errors = cli("memory", "learn", path)
    assert status == 2
    assert "--language de" in errors
    assert cli("memory", "learn", path, "--language", "de")[0] == 0
    assert cli("memory", "learn", file("more.txt", "Der Fuchs ist in dem Wald."))[0] == 0
    expected = {"hund", "katze", "haus", "vogel", "dach", "küche", "fuchs", "wald"}
    assert set(kn.Memory.load("knownet.memory").export()) == expected


def test_one_document_in_another_language_is_skipped():
    batch = kn.Memory().learn({f"en{i}": f"{ENGLISH} {i}" for i in range(9)} | {"de": GERMAN})
    assert len(batch.entries) == 9
    assert [message[:20] for message in batch.skipped] == ["de looks like German"]


def test_own_stop_list_disables_the_language_check():
    assert kn.Memory(stop_words=["der", "die", "dem", "und"]).learn([GERMAN]).entries


def test_text_supplies_its_language_and_extra_stop_words_stay():
    memory = kn.Memory(extra_stop_words=["Vogel"])
    memory.learn(kn.Text.from_prose(GERMAN, language="de"))
    assert set(memory.export()) == {"hund", "katze", "haus", "dach", "küche"}


@given(st.lists(st.integers(0, 300), min_size=20, max_size=60))
def test_sections_partition_the_words(paragraph_sizes):
    parts = [[*range(size), -1] for size in [*paragraph_sizes, 500]]
    tokens = np.concatenate(parts).astype(np.int32)
    sections = split_sections(EncodedDocument("book", b"", tokens), 400)
    words = [section.tokens[section.tokens >= 0] for section in sections]
    assert np.array_equal(np.concatenate(words), tokens[tokens >= 0])
    assert all(0 < len(part) <= 2 * SECTION_SIZE + 2 for part in words)
    assert all(section.tokens[-1] == -1 for section in sections)


def test_long_document_gives_graded_weights(book):
    def count_correct(memory):
        memory.learn(book)
        first = [memory.associate(f"cue{i}", 1)["word"][0] for i in range(TOPIC_COUNT)]
        return sum(word == f"target{i}" for i, word in enumerate(first))

    assert count_correct(kn.Memory(rng=1)) == TOPIC_COUNT
    assert count_correct(kn.Memory(rng=1, split_threshold=10**6)) < TOPIC_COUNT / 2


def test_sections_keep_document_identity_and_feedback(book):
    memory = kn.Memory(rng=1, retrieved=0)
    memory.learn(book)
    assert memory.learn(book).repeats == ["book"]
    assert [memory.info()[name] for name in ("documents", "readings")] == [1, 1]
    assert memory.search("cue1")["document"].tolist() == ["book"]
    total = memory.export().size("weight")
    assert memory.feedback(accept="book")["accepted"] == 1
    assert memory.export().size("weight") == pytest.approx(2 * total, rel=0.02)
    assert memory.feedback(reject="book")["rejected"] == 1
    assert memory.export().size("weight") < 1.5 * total


def test_simulation_steps_through_sections_like_learn(book, tmp_path):
    documents = {"first": ENGLISH, **book}
    memory = kn.Memory(rng=1, half_life=1)
    memory.learn(documents)
    result = kn.AssociativeMemory(documents, rng=1, half_life=1, frames=2).run()
    assert result.records["document"][1] == f"book (1 of {result.model.steps - 1})"
    assert result.frames[-1].weight.tolist() == memory.export_arrays().weight.tolist()
    assert memory.get_weights(["wolves", "chased"]).max(axis=None) == 0.5  # aged once
    assert len(result.model.display().passages) == result.model.steps


def test_parser_supplies_lemmas_and_is_stored(cli, file, pipeline, tmp_path):
    path = file("wolves.txt", ENGLISH)
    assert cli("memory", "learn", path, "--parser", pipeline, "--out", "run")[0] == 0
    assert json.loads((tmp_path / "run/run.json").read_bytes())["input"]["parser"] == pipeline
    memory = kn.Memory.load("knownet.memory")
    assert set(memory.export()) == set(kn.Text.from_prose(ENGLISH).units)
    memory.learn(["The apples fell on the wolves."])
    assert {"apple", "fall"} < set(memory.associate("wolves", 20)["word"])
    assert len(memory.search("wolves")) == 2


def test_parser_cannot_join_inflected_words(pipeline):
    memory = kn.Memory()
    memory.learn([ENGLISH])
    with pytest.raises(kn.ParameterError, match="inflected words"):
        memory.learn(["A fox ran."], parser=pipeline)
