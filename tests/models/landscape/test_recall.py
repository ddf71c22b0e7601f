import copy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

import knownet as kn
from analysis import fit_recall
from knownet.models.landscape import recall
from knownet.text.spaces.loading import WordLlama
from knownet.text.spaces.wordllama_files import load_token_vectors, load_tokenizer

STORY = kn.sample("lighthouse.txt")
ENCODER = "hf:sentence-transformers/all-MiniLM-L6-v2"
WOLF_UNITS = ["Wolves hunt sheep.", "It was so.", "A wolf ate.", "Sheep ate."]


def compute_terms(texts, space=None):
    return recall.compute_terms(recall.split_recall_units(kn.Text.from_cycles(texts)), "en", space)


def test_terms_match_worked_values():
    terms = compute_terms(WOLF_UNITS, WordLlama())
    assert np.exp(terms["length"]) == pytest.approx([3, 3, 3, 2])
    assert np.expm1(terms["recurrence"]) == pytest.approx(np.log([4, 1, 4, 4]))
    assert terms["primacy"] == pytest.approx(np.exp(-np.arange(4) / 3))
    tokenizer, vectors = load_tokenizer(), load_token_vectors()
    for text, value in zip(WOLF_UNITS, terms["information"], strict=True):
        token_vectors = vectors[tokenizer.encode(text, add_special_tokens=False).ids].astype(float)
        assert np.exp(value) == pytest.approx((token_vectors**2).sum())
    *unit_vectors, text_vector = WordLlama().embed([*WOLF_UNITS, " ".join(WOLF_UNITS)])
    cosines = [vector @ text_vector / np.linalg.norm(vector) for vector in unit_vectors]
    assert terms["gist"] == pytest.approx(zscore(cosines))


def test_primacy_and_gist_shrink_for_long_units():
    terms = compute_terms([f"{word} " * 20 for word in ("wolf", "sheep", "wolf")], WordLlama())
    assert terms["primacy"][0] == pytest.approx(1 / 4)
    assert terms["gist"].std() == pytest.approx(1 / 4)


def test_space_raises_the_prediction_of_units_near_the_gist():
    text = kn.Text.from_cycles([*WOLF_UNITS, "Taxes are due."])
    default, with_space = (
        kn.predict_recall(text, space=space)["predicted_recall"] for space in (None, WordLlama())
    )
    assert with_space[0] > default[0] and with_space[4] < default[4]


def test_space_without_any_word_of_the_text_is_refused(file):
    with pytest.raises(kn.InputError, match="knows no word"):
        kn.predict_recall(STORY, space=file("vectors.txt", "zebu 0.1 0.2\nyak 0.3 0.1\n"))


@pytest.mark.parametrize("split", [{}, {"units": "clauses"}, {"cycles": "clauses"}])
def test_prediction_is_independent_of_units_and_cycles(split):
    result = kn.Landscape(kn.read_text(STORY, **split), window=10, capacity=3).run()
    pd.testing.assert_frame_equal(result.tables["recall"], kn.predict_recall(STORY))


def test_recall_csv_keeps_the_input_unit_names(cli, file):
    path = file(
        "t.csv", "unit,cycle,text\n7,2,The wolf fled.\n0,1,A wolf came.\n3,2,A wolf came.\n"
    )
    assert cli("read", path, "--out", "out")[0] == 0
    written = pd.read_csv("out/recall.csv")
    assert list(written) == ["unit", "text", "predicted_recall"]
    assert written["unit"].tolist() == [0, 7, 3]
    pd.testing.assert_frame_equal(written, kn.predict_recall(path))


@given(st.lists(st.sampled_from(["It is.", "...", "A wolf ran.", "7", "WOLF!"]), min_size=1))
def test_prediction_is_between_zero_and_one_for_any_units(units):
    for space in (None, WordLlama()):
        predicted = kn.predict_recall(kn.Text.from_cycles(units), space=space)["predicted_recall"]
        assert len(predicted) == len(units) and predicted.between(0, 1, inclusive="neither").all()


def test_report_shades_each_clause_and_flags_only_the_weak_cycle(tmp_path, open_page):
    prose = (
        "The ship left the harbour. The ship sailed into a storm. The storm tore the sails. "
        "Accountants prefer spreadsheets. They enjoy pudding."
    )
    result = kn.Landscape(kn.Text.from_prose(prose), rng=1).run()
    (panel,) = result.learner.panels()
    assert list(panel.flags) == [4]
    order = result.tables["recall"]["predicted_recall"].rank()
    assert [shade.value for shade in panel.shades] == pytest.approx((order - 1) / 4)
    page = open_page(kn.save(result, tmp_path / "out") / "report.html")
    assert page.get_by_role("heading", name=panel.title).is_visible()
    assert panel.flags[4] in page.content()


@pytest.fixture(scope="module")
def cases(data):
    return fit_recall.load_cases(data)


@pytest.mark.parametrize("weights", [recall.WEIGHTS, recall.WEIGHTS_OUTSIDE_ENGLISH])
def test_shipped_weights_equal_the_fitted_weights(cases, weights):
    fitted = fit_recall.fit_weights(cases, weights)
    assert fitted == pytest.approx(weights, abs=fit_recall.WEIGHT_TOLERANCE)


def test_held_out_scores_match_the_documentation_and_exceed_word_count(cases):
    scores = fit_recall.compute_scores(cases).groupby(level=0).mean()
    assert (scores["default"] > scores["word count"]).all()
    assert not (scores["LS-R strength"] > scores["word count"]).any()  # the control
    means = scores[["default", "word count", "LS-R strength"]].mean().tolist()
    assert means == pytest.approx([0.48, 0.39, 0.17], abs=0.01)


def test_held_out_data_set_does_not_affect_its_weights(cases):
    def reverse_recall(case):
        human = {"recall": 1 - case.study.human["recall"]}
        return case._replace(study=copy.replace(case.study, human=human))

    altered = [reverse_recall(case) if case.study.data_set == "cyoa" else case for case in cases]
    expected, actual = (fit_recall.cross_validate(c, recall.WEIGHTS) for c in (cases, altered))
    assert actual["cyoa"].tolist() == pytest.approx((-expected["cyoa"]).tolist())


@pytest.mark.embeddings
def test_encoder_improves_the_scores_on_read_narratives(data):
    cases = fit_recall.load_cases(data, ENCODER, only_clauses=True)
    without_gist, with_gist = (
        fit_recall.cross_validate(cases, recall.WEIGHTS, use_gist)["georgiou"].mean()
        for use_gist in (False, True)
    )
    assert with_gist > without_gist + 0.01
    assert fit_recall.fit_gist_weight(cases, recall.WEIGHTS) == recall.GIST_WEIGHT
    result = kn.Landscape(STORY, space=ENCODER).run()
    pd.testing.assert_frame_equal(result.tables["recall"], kn.predict_recall(STORY, space=ENCODER))
