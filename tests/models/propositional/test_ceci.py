import json
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knownet as kn
from analysis.benchmarks.ceci import run_baseline
from analysis.random_propositions import generate_propositions
from analysis.reproductions.ci_ceci import READERS, compute_ceci_rows
from knownet.models.ceci import equations

LONG_TEXT_PARAMETERS = {
    **{"delta_rate": 0.25, "hebb_rate": 0.35, "anti_hebb_rate": 0.5, "inference_rate": 0.45},
    **{"inhibition": -0.2, "word_weight": 0.75, "power_rates": True},
}


@pytest.mark.parametrize("name", READERS)
def test_heat_example_passes_every_reproduction_check(name):
    assert [row for row in compute_ceci_rows(name) if not row.passed] == []


@pytest.mark.parametrize(
    ("name", "loser", "published"), [("Reader-1", "INF1", "0.09"), ("Reader-2", "K1", "0.07")]
)
def test_recall_of_losing_rival_is_reported_as_not_reproduced(name, loser, published):
    (row,) = [row for row in compute_ceci_rows(name) if row.quantity.endswith(f"of {loser}")]
    assert (row.published, row.computed, row.verdict) == (published, "0.000", "not reproduced")


@pytest.mark.parametrize(("name", "other"), list(permutations(READERS)))
def test_every_reproduction_check_fails_for_the_other_reader(monkeypatch, name, other):
    monkeypatch.setitem(READERS, name, READERS[other])
    assert [row for row in compute_ceci_rows(name) if row.passed] == []


def test_equations_give_hand_computed_values():
    activation, inferences = np.array([0.25, 1.0, 0.5]), np.array([[2, 0, 1]])
    inference_input = equations.compute_inference_input(np.array([0.6]), activation, inferences)
    assert inference_input == pytest.approx([0, 0, 0.6])
    assert equations.compute_inference_change(activation, inferences, 0.1) == pytest.approx(0.03125)
    net = equations.compute_net_input(np.array([0.4, 0, 9]), np.array([0, -0.4, 0]), 0.5, 0.25)
    assert net == pytest.approx([0.4, -0.4, 1.5])
    updated = equations.update_activation(activation, net, 0.5, 0.25)
    assert updated == pytest.approx([0.3375, 0.55, 0.75])
    delta = equations.compute_delta_change(np.array([2.0, 0, 0]), activation, 0.1)
    assert delta[0] == pytest.approx([0.05, 0.2, 0.1]) and not delta[1:].any()


def test_oscillating_recall_kernel_matches_equations():
    rows = [
        {"id": "K1", "cycle": 1, "proposition": "A(x)", "prior": 0.3},
        {"id": "K2", "cycle": 1, "proposition": "B(x)", "prior": 0.3},
        {"id": "I", "cycle": 1, "proposition": "C(x)", "premises": "K1 K2", "contradicts": "K1"},
    ]
    text = kn.Propositions.from_rows(rows)
    result = kn.CECI(
        text, inhibition=-1, inference_skill=1, excitation=0.9, decay=0.1, iterations=5
    ).run()
    assert "Recall did not quite settle" in result.notes[-1]
    expected = run_baseline(result.learner).recall
    np.testing.assert_allclose(result.learner.recall(), expected, atol=2e-5)


@pytest.mark.parametrize("reader_name", ["reader1", "reader2"])
@pytest.mark.parametrize("timing", ["ceci_default", "ceci_fixed_iterations"])
def test_heat_example_matches_reference_values(data, timing, reader_name):
    heat = json.loads((data / "reading/heat.json").read_text())
    expected = heat["prototype"][timing][reader_name]
    priors = {f"prior_{name}": x for name, x in heat["parameters"]["in0"][reader_name].items()}
    fixed_count = None if timing == "ceci_default" else expected["iterations"]
    result = kn.CECI(data / "reading/heat.csv", iterations=fixed_count, **priors).run()
    reader = result.learner
    assert result.summary["total_iterations"] == expected["iterations"]
    np.testing.assert_allclose(reader.activation, expected["A_final"], atol=1e-5)
    np.testing.assert_allclose(reader.weights, expected["P"], atol=1e-5)
    np.testing.assert_allclose(reader.recall("heat"), expected["A_recall"], atol=1e-5)
    assert result.graph["heat"]["T1"]["weight"] == pytest.approx(expected["w_stored"][0], abs=1e-5)
    assert result.graph["Y INF1"]["INF1"]["weight"] == pytest.approx(expected["y"], abs=1e-5)


def test_the_contradiction_is_detected_until_belief_or_inhibition_is_too_strong(data):
    scenario = json.loads((data / "reading/contradiction.json").read_text())
    text, pair = kn.read_text(kn.sample("superconductors.csv")), ["COLD", "HOT"]
    for case in scenario["prototype"]["ceci"]:
        parameters = {
            "prior_BELIEF": case["in0"],
            "inhibition": case["pc0"],
            "reinstate": case["reinstate"],
        }
        result = kn.CECI(text, cue=scenario["recall_cue"], **parameters).run()
        expected = [case[name] for name in ("cold", "hot", "recall_cold", "recall_hot")]
        actual = [*result.learner.activation[pair], *result.learner.recall()[pair]]
        assert actual == pytest.approx(expected, abs=1e-4)
        assert result.summary["detected_COLD_HOT"] == case["detected"]


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from(
        [{}, LONG_TEXT_PARAMETERS, {"iterations": 30, "hebb_rate": 0.9, "knowledge": 9}]
    ),
    st.integers(0, 3),
    st.integers(1, 2),
)
def test_kernels_match_equations(seed, rates, buffer_size, readings):
    text = generate_propositions(20, 5, seed)
    model = kn.CECI(text, buffer_size=buffer_size, readings=readings, **rates)
    result = model.run()
    p, recall, iterations = run_baseline(model.learner)
    assert result.summary["total_iterations"] == iterations
    np.testing.assert_allclose(model.learner.weights, p, atol=1e-7)
    np.testing.assert_allclose(model.learner.recall(), recall, atol=2e-5)
    assert result.tables["activation"]["activation"].between(0, 1).all()


def test_rereading_equalizes_recall_of_inference_and_misconception():
    recall = kn.CECI(readings=6).run().learner.recall("heat")
    assert recall[["K1", "INF1"]].tolist() == pytest.approx([0.39, 0.38], abs=0.005)


def test_the_graph_shows_words_propositions_and_y_connections():
    graph = kn.CECI().run().graph
    kinds = {graph.nodes[node]["kind"] for node in ("T1", "K1", "INF1", "heat", "Y INF1")}
    assert len(kinds) == 5
    assert set(graph.predecessors("Y INF1")) == {"T1", "K2"}
    assert graph["K1"]["INF1"]["kind"] == "inhibitory"
    assert graph["T1"]["T5"]["weight"] > graph["T5"]["T1"]["weight"] > 0


def test_a_word_that_is_spelled_like_an_id_has_its_own_node():
    graph = kn.CECI(kn.Propositions.from_rows([("cold", 1, "IS('cold', ice)")])).run().graph
    assert set(graph.predecessors("cold")) == {"cold (word)", "ice"}


def test_cues_match_by_lemma_and_an_unknown_one_contributes_nothing():
    reader = kn.CECI().run().learner
    assert reader.recall("Calories").equals(reader.recall("calorie"))
    assert reader.recall("calorie")["T7"] > reader.recall("heat")["T7"]
    result = kn.CECI(cue="zebra").run()
    assert "'zebra'" in result.notes[0]
    assert result.learner.recall().equals(reader.recall([]))
    assert result.learner.recall()["K1"] > 0.3  # through its prior alone


def test_default_cues_include_a_word_of_the_misconceptions_rival():
    rows = [(f"T{i}", i, f"R(sun, x{i})") for i in range(5)] + [("T9", 9, "BREATHE(whale, air)")]
    belief = {"id": "K1", "cycle": 9, "proposition": "IS(whale, fish)", "contradicts": "T9"}
    text = kn.Propositions.from_rows([*rows, belief | {"prior": 0.02}])
    model = kn.CECI(text, inhibition=-0.2)
    assert list(model.cues.words) == ["sun", "whale"]
    assert model.run().learner.recall()["T9"] > 5 * model.learner.recall("sun")["T9"]


def test_a_cycle_without_input_stays_at_zero():
    result = kn.CECI(kn.Propositions.from_rows([("K1", 1, "IS(x)")])).run()
    assert result.records["status"].item() == "dead"
    assert result.learner.recall().tolist() == [0]


def test_max_iterations_sets_status_and_note():
    result = kn.CECI(max_iterations=10).run()
    assert result.records[["status", "iterations"]].values.tolist() == [["max_iterations", 10]]
    assert "had not settled" in result.notes[0]


def test_prior_link_learns_by_hebb_rule():
    assert kn.CECI().run().learner.weights.loc["K1", "K2"] == 0
    prior_graph = nx.Graph([("K1", "K2", {"weight": 0.1})])
    by_graph = kn.CECI(prior=prior_graph).run().learner.weights
    assert by_graph.loc["K1", "K2"] == pytest.approx(by_graph.loc["K2", "K1"])
    assert by_graph.loc["K1", "K2"] > 0.11
    assert by_graph.equals(kn.CECI(overrides={("K1", "K2"): 0.1}).run().learner.weights)
    frozen = kn.CECI(prior=prior_graph, hebb_rate=0).run().learner.weights
    assert frozen.loc["K1", "K2"] == 0.1


def test_removing_y_connection_reverses_best_recall():
    model = kn.CECI(readings=2, **READERS["Reader-2"])
    model.step()
    assert model.learner.recall().idxmax() == "INF1"
    with model.learner.edit() as graph:
        graph.remove_node("Y INF1")
    assert model.learner.recall().idxmax() == "K1"
    assert model.run().learner.inference_weights["INF1"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"excitation": 0.9}, "add up to 1"),
        ({"excitation": 0}, "excitation must be above 0"),
        ({"delta_rate": -1}, "delta_rate must be at least 0"),
        ({"max_word_weight": 0.1}, "at most max_word_weight"),
        ({"prior_T1": 0.1}, "names no proposition of kind K"),
        ({"prior_K1": "x"}, "prior_K1 must be a number"),
        ({"cue": {"heat": 7}}, "from 0 to 1"),
        ({"overrides": {("K1", "K2"): 2}}, "weight from -1 to 1"),
        ({"overrides": {("K1", "K1"): 0.2}}, "no self-links"),
        ({"prior": nx.Graph([("K1", "fire")])}, "needs a row of kind K"),
        ({"replay": 2}, "replay must be from 1 to 1"),
        ({"learners": 90_000, "readings": 1000}, "fewer learners or readings"),
    ],
)
def test_invalid_option_raises(options, message):
    with pytest.raises(kn.KnownetError, match=message):
        kn.CECI(**options)
