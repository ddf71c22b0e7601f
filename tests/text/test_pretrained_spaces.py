"""The spaces ``hf:NAME`` and ``spacy:NAME``."""

import json
import pickle
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from conftest import missing
from knownet.text.spaces.encoders import split_to_limit
from knownet.text.spaces.loading import load_space

ENGLISH_ENCODER = "hf:sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GERMAN_VECTORS = "spacy:de_core_news_md"
GERMAN_TEXT = (
    "Die Hunde jagten eine Katze durch den Garten. Die Katze kletterte auf einen Baum. "
    "Der Hund bellte, aber die Katze kam nicht herunter. Am Abend holte der Bauer eine Leiter."
)


def require_package(name):
    if not find_spec(name):
        missing(f"install {name}")


def compute_cosine(space, first, second):
    a, b = space.embed([first, second])
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.fixture
def encoder():
    require_package("sentence_transformers")
    return load_space(ENGLISH_ENCODER)


@given(st.text("ab .", min_size=1, max_size=200), st.integers(1, 30))
def test_chunks_cover_the_text_within_the_limit(text, max_tokens):
    chunks = [chunk for chunk, _ in split_to_limit(text, len, max_tokens)]
    assert max(map(len, chunks)) <= max_tokens
    assert "".join(chunks).replace(" ", "") == text.replace(" ", "")


def test_missing_extra_reports_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(kn.KnownetError, match=r"pip install .*\[embeddings\]"):
        load_space("hf:not-loaded")


@pytest.mark.parametrize("space", ["hf:", "spacy: "])
def test_prefix_without_name_is_rejected(space):
    with pytest.raises(kn.InputError, match="lacks a name"):
        load_space(space)


def test_pickled_weights_are_rejected(file, tmp_path):
    file("pytorch_model.bin", pickle.dumps({}))
    with pytest.raises(kn.InputError, match="is a pickle"):
        load_space(f"hf:{tmp_path}")


@pytest.mark.embeddings
def test_model_with_own_code_is_rejected(encoder, file, tmp_path):
    file("custom.py", f"open({str(tmp_path / 'executed')!r}, 'w').close()\nclass Module: ...")
    file("modules.json", json.dumps([{"idx": 0, "name": "0", "path": "", "type": "custom.Module"}]))
    with pytest.raises(kn.InputError, match="no code of its own"):
        load_space(f"hf:{tmp_path}")
    assert not (tmp_path / "executed").exists()


@pytest.mark.embeddings
def test_encoder_equals_library_and_is_loaded_once(encoder):
    from sentence_transformers import SentenceTransformer

    texts = ["The dam broke.", "flood", "The dam broke."]
    expected = SentenceTransformer(encoder.model_name).encode(texts)
    assert encoder.embed(texts) == pytest.approx(expected, abs=1e-5)
    assert not encoder.embed([" "]).any()
    assert load_space(ENGLISH_ENCODER) is encoder
    assert len(pickle.dumps(encoder)) < 1000


@pytest.mark.embeddings
def test_text_past_the_token_limit_affects_the_vector(encoder):
    start, end = "The bank raised its interest rate. " * 40, "A whale dives for squid. " * 40
    assert compute_cosine(encoder, start + end, end) > compute_cosine(encoder, start, end) + 0.3


@pytest.mark.embeddings
def test_english_encoder_rejects_german_text(encoder):
    with pytest.raises(kn.InputError, match="the space is English"):
        kn.Landscape(kn.Text.from_prose(GERMAN_TEXT, language="de"), space=ENGLISH_ENCODER)


def test_pipeline_vectors_equal_library():
    require_package("de_core_news_md")
    from knownet.text.parser.pipeline import load_pipeline

    space, vocabulary = load_space(GERMAN_VECTORS), load_pipeline("de_core_news_md").vocab
    expected = vocabulary.get_vector("Hund") + vocabulary.get_vector("Garten")
    assert space.embed(["der Hund im Garten"])[0] == pytest.approx(expected, abs=1e-5)
    assert space.find_unknown_words(["Hund Xqzzyx"]) == ["Xqzzyx"]


def test_pipeline_without_vectors_is_rejected():
    require_package("en_core_web_sm")
    with pytest.raises(kn.InputError, match="no table of word vectors"):
        load_space("spacy:en_core_web_sm")


@pytest.mark.parametrize(
    ("space", "package", "options"),
    [
        (GERMAN_VECTORS, "de_core_news_md", []),
        pytest.param(
            MULTILINGUAL_ENCODER,
            "sentence_transformers",
            ["--language", "de"],
            marks=pytest.mark.embeddings,
        ),
    ],
)
def test_german_text_runs_through_landscape_ci_and_memory(
    cli, file, tmp_path, space, package, options
):
    require_package(package)
    path = file("garten.txt", GERMAN_TEXT)
    status, _, errors = cli("read", path, "--space", space, *options, "--out", "landscape")
    assert status == 0, errors
    record = json.loads((tmp_path / "landscape/run.json").read_text(encoding="utf-8"))
    assert f'"similarity": "{space}"' in json.dumps(record)
    assert space in [entry["name"] for entry in record["inputs"]]
    landscape = kn.Landscape(kn.read_text(path, language="de"), space=space).run()
    assert {"Hund", "Katze", "jagen"} < set(landscape.graph)

    text = landscape.model.text
    propositions = kn.ConstructionIntegration(text).run().tables["propositions"]
    assert {"CLAUSE(Hund, jagen, Katze, Garten)", "CLAUSE(Hund, bellen)"} < {
        *propositions["proposition"]
    }
    assert propositions["proposition"].str.startswith("NEG-CLAUSE(Katze").sum() == 1

    memory = kn.AssociativeMemory(text, rng=1).run().model.memory
    assert "katze" in memory
    assert "die" not in memory
    reader = kn.Landscape(text, space=space, prior=memory)
    assert set(reader.run().graph) == set(text.units)

    loaded = load_space(space)
    assert compute_cosine(loaded, "Baum", "Wald") > compute_cosine(loaded, "Baum", "Rechnung")
