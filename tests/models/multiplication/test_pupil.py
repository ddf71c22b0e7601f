import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import knownet as kn
from analysis.reproductions import multiplication as paper
from knownet.models.multiplication import equations, kernels
from knownet.models.multiplication.equations import LookupWeights, TrainingBatch


def train_model(iterations=60, **options):
    model = kn.Multiplication(iterations=iterations, rng=1, **options)
    model.run()
    return model


def get_full_graph(pupil):
    with pupil.edit() as graph:
        return graph.copy()


def evaluate_graph(graph, operands):
    """Return the answer to one trial, computed node by node from `graph` alone."""
    activity = {}
    for node in nx.topological_sort(graph):
        kind, words = graph.nodes[node]["kind"], node.split()
        net = sum(activity[u] * w for u, _, w in graph.in_edges(node, data="weight"))
        if kind == "operand code":
            activity[node] = float(operands["ab".index(words[0]), int(words[-1]) - 1])
        else:
            activity[node] = net if "digit" in kind else expit(net + graph.nodes[node]["bias"])
    tens, units = (
        max(range(10), key=lambda d: activity.get(f"{half} = {d}", -np.inf))
        for half in ("tens", "units")
    )
    return 10 * tens + units


def test_the_code_narrows_and_overlaps_more_as_digits_grow():
    code = equations.CODES["magnitude"]
    assert code.shape == (10, 54)
    assert code.sum(axis=1).tolist() == [8, 8, 8, 8, 7, 7, 6, 6, 6, 6]
    overlaps = {name: np.diag(c @ c.T, 1).tolist() for name, c in equations.CODES.items()}
    assert overlaps == {
        "magnitude": [0, 0, 1, 1, 2, 2, 3, 3, 4],
        "even": [4] * 9,
        "separate": [0] * 9,
    }


def test_noise_flips_ones_and_zeros_alike():
    clean = np.repeat(np.float32([[0], [1]]), 50_000, axis=1)
    flipped = equations.add_noise(clean, 0.075, np.random.default_rng(0)) != clean
    assert flipped.mean(axis=1) == pytest.approx([0.075, 0.075], abs=0.004)


def test_logistic_is_accurate_to_five_digits():
    z = np.float32([[*np.linspace(-29, 29, 5001), -1e30, -100, 100, 1e30]])
    weights = LookupWeights(np.float32([[1, 0]]), np.float32([[1, 0]]))
    for module in (kernels, equations):
        hidden, _ = module.propagate_forward(weights, equations.append_bias_row(z))
        np.testing.assert_allclose(hidden[0], expit(z[0].astype(float)), rtol=3e-5, atol=1e-12)


def make_random_batch(seed):
    """Return random weights and a random training batch for a 3-4-5 network."""
    rng = np.random.default_rng(seed)
    weights = LookupWeights(
        *(rng.normal(size=size).astype(np.float32) for size in [(4, 4), (5, 5)])
    )
    inputs = equations.append_bias_row(rng.random((3, 19)))
    targets = rng.integers(2, size=(5, 19)).astype(np.float32)
    return weights, TrainingBatch(inputs, targets, 2 * rng.random(19, dtype=np.float32))


@pytest.mark.parametrize("seed", range(3))
def test_backpropagation_matches_the_numerical_gradient(seed):
    weights, batch = make_random_batch(seed)
    gradient, _ = equations.backpropagate(weights, batch)

    def compute_error(layer, index, offset):
        shifted = LookupWeights(*(values.astype(float) for values in weights))
        shifted[layer][index] += offset
        _, output = equations.propagate_forward(shifted, batch.inputs)
        return equations.compute_squared_error(output, batch)

    for layer, derivatives in enumerate(gradient):
        for index, derivative in np.ndenumerate(derivatives):
            difference = compute_error(layer, index, 4e-3) - compute_error(layer, index, -4e-3)
            assert derivative == pytest.approx(difference / 8e-3, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_kernels_match_equations(seed):
    weights, batch = make_random_batch(seed)
    results = []
    for module in (kernels, equations):
        gradient, squared_error = module.backpropagate(weights, batch)
        results.append([*module.propagate_forward(weights, batch.inputs), *gradient, squared_error])
    for actual, expected in zip(*results, strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5)


def test_training_with_kernels_matches_training_with_equations(monkeypatch):
    actual = train_model(20).result().records["squared_error"]
    monkeypatch.setattr(kernels, "backpropagate", equations.backpropagate)
    expected = train_model(20).result().records["squared_error"]
    np.testing.assert_allclose(actual, expected, rtol=1e-3)
    assert expected.iloc[-1] < expected.iloc[0] / 2


def test_twenty_pupils_stay_in_the_accepted_ranges():
    assert [
        row for row in paper.compute_simulated_rows(pupil_count=20, seed=0) if not row.passed
    ] == []


@pytest.mark.parametrize("variant", ["averaged gradient", "small initial weights"])
def test_wrong_interpretations_miss_the_accepted_ranges(variant, monkeypatch):
    def initialize_small_weights(inputs, units, rng):
        return rng.uniform(-0.1, 0.1, (units, inputs + 1)).astype(np.float32)

    if variant == "small initial weights":
        monkeypatch.setattr(equations, "initialize_layer", initialize_small_weights)
    rate = 0.01 / 320 if variant == "averaged gradient" else 0.01
    rows = paper.compute_simulated_rows(pupil_count=4, seed=0, learning_rate=rate)
    assert not any(row.passed for row in rows if row.quantity.startswith("Errors in"))


def test_pupil_is_deterministic_and_independent_of_class_size():
    single_result, class_result = train_model().result(), train_model(learners=3).result()
    pd.testing.assert_frame_equal(
        single_result.records, class_result.of(1).records, check_exact=True
    )
    assert not class_result.of(2).tables["trials"].equals(single_result.tables["trials"])


def test_the_records_agree_with_the_summary():
    result = train_model(45).result()
    tests = result.records.dropna()
    assert tests["step"].tolist() == [1, 20, 40, 45]
    counts = tests.iloc[-1].filter(like="errors").to_dict()
    assert len(counts) == 6
    assert counts == {name: result.summary[name] for name in counts}


def test_a_pupil_with_fewer_iterations_stops_learning():
    class_result = kn.Multiplication(vary={"iterations": [20, 60]}, rng=1).run()
    assert class_result.model.steps == 60
    assert class_result.of(1).summary == train_model(20).result().summary


def test_full_table_has_72_for_eight_times_nine():
    full, partial = train_model(1, problems="full").result(), train_model(1).result()
    assert full.tables["problems"].set_index("problem")["correct"]["8 × 9"] == 72
    assert (full.nodes["kind"] == "hidden unit").sum() == 64
    assert (partial.nodes["kind"] == "hidden unit").sum() == 32
    assert "8 × 9 as 67" in partial.notes[0]
    assert not any("67" in note for note in full.notes)


def test_a_single_times_table_is_learnt_with_one_hidden_unit_a_problem():
    summary = train_model(400, problems=[(7, b) for b in range(2, 10)], learners=6).result().summary
    assert summary["errors"] < 0.25 * summary["trials"]


def test_problem_with_zero_frequency_is_not_learnt():
    problems = {(2, 3): 1, (4, 4): 1, (7, 8): 0}
    table = train_model(400, problems=problems, hidden_units=20).result().tables["problems"]
    assert table["percent_wrong"].tolist() == [0, 0, 100]


@pytest.mark.parametrize(
    ("name", "easy", "hard"),
    [
        ("test_noise", 0, 0.2),
        ("training_noise", 0.05, 0.4),
        ("hidden_units", 32, 3),
        ("code", "separate", "even"),
        ("small_bias", 0, 6),
    ],
)
def test_each_parameter_changes_the_error_count(name, easy, hard):
    easy_errors, hard_errors = (
        train_model(300, **{name: value}).result().summary["errors"] for value in (easy, hard)
    )
    assert hard_errors > 1.3 * easy_errors


@pytest.mark.parametrize("lesion", [False, True])
def test_the_graph_alone_gives_the_pupils_answers(lesion):
    pupil = train_model(200).learner
    before = pupil.run_test().answer
    if lesion:
        with pupil.edit() as graph:
            graph.remove_nodes_from(
                ["a code 45", "b = 7", "hidden 2", "tens code 33", "units = 4", "tens = 0"]
            )
            graph["hidden 5"]["units code 3"]["weight"] = 9
            graph.nodes["hidden 7"]["bias"] += 4
        assert (pupil.run_test().answer != before).sum() > 50
    graph, trials = get_full_graph(pupil), range(0, 320, 8)
    answers = [evaluate_graph(graph, pupil.network.test_operands[..., trial]) for trial in trials]
    assert answers == pupil.run_test().answer[trials].tolist()


def test_lesion_persists_while_training_reduces_errors():
    model = kn.Multiplication(iterations=500, rng=1)
    pupil = model.learner
    for _ in range(300):
        model.step()
    earlier, errors_before = model.result(), pupil.summary()["errors"]
    with pupil.edit() as graph:
        graph.remove_nodes_from(f"hidden {i}" for i in range(1, 9))
    with pupil.edit() as graph:
        graph.remove_edge("hidden 20", "tens code 30")
    errors_after = pupil.summary()["errors"]
    result = model.run()
    assert errors_before < errors_after > result.summary["errors"]
    assert earlier.summary["errors"] == errors_before
    assert "hidden 1" in result.frames[0].nodes
    assert not pupil.network.state.lookup.output[:, :8].any()
    with pupil.edit() as graph:
        assert "hidden 1" not in graph
        assert not graph.has_edge("hidden 20", "tens code 30")
        graph.add_edge("hidden 1", "tens code 30", weight=2)
    assert dict(get_full_graph(pupil)["hidden 1"]) == {"tens code 30": {"weight": 2}}


def test_input_lesion_changes_the_training_batch():
    model = kn.Multiplication(iterations=5, rng=1)
    model.step()
    with model.learner.edit() as graph:
        graph.remove_nodes_from(f"a code {i}" for i in range(1, 55))
    before = model.learner.network.state.lookup.hidden
    model.run()
    changed = (model.learner.network.state.lookup.hidden != before).any(axis=0)
    assert changed.tolist() == [False] * 10 + [True] * 11


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda g: g.add_node("hidden 99"), "no unit 'hidden 99'"),
        (lambda g: g.add_edge("a = 1", "tens = 1"), "from one layer to the next"),
        (lambda g: g.add_edge("a code 1", "b = 1"), "only its own code"),
        (lambda g: g.add_edge("a = 1", "hidden 1", weight=1e40), "within"),
        (lambda g: g.add_node("a = 1", bias=1), "only the bias of"),
        (lambda g: g.add_node("hidden 1", bias="high"), "must be a number"),
        (lambda g: g.remove_nodes_from(f"tens = {d}" for d in range(10)), "one tens digit"),
    ],
)
def test_invalid_edit_raises_and_leaves_the_state_unchanged(change, message):
    pupil = train_model(1).learner
    before = pupil.network.state
    with pytest.raises(kn.EditError, match=message), pupil.edit() as graph:
        graph.remove_node("hidden 3")
        change(graph)
    assert pupil.network.state is before
    assert "hidden 3" in pupil.graph


def test_prior_sets_initial_weights():
    prior = nx.Graph([("hidden 1", "a = 3", {"weight": 7})])
    assert kn.Multiplication(prior=prior).graph["a = 3"]["hidden 1"]["weight"] == 7


def test_misread_digit_is_noted():
    model = train_model(1)
    assert model.learner.notes() == []
    with model.learner.edit() as graph:
        graph.remove_node("b = 7")
    assert model.learner.notes() == ["This pupil misreads 7 even without noise."]


def test_error_weight_in_the_answer_graph_decreases():
    pupil = train_model(400).learner
    timeline = pupil.timelines()["answers"]
    error_weight = np.nansum(
        timeline.weights[timeline.graph.edge_data["kind"] != "correct"], axis=0
    )
    assert np.nansum(timeline.weights, axis=0) == pytest.approx(32)
    assert 10 * error_weight[-1] == pytest.approx(pupil.summary()["errors"])
    assert error_weight[-1] < error_weight[0] / 3
    assert np.nansum(pupil.panels()[0].values, axis=(1, 2)) == pytest.approx(error_weight)


def test_a_class_too_large_for_memory_is_refused():
    with pytest.raises(kn.LimitError, match="fewer learners"):
        kn.Multiplication(learners=50_000)


def test_recomputed_frames_equal_the_original_graphs():
    model = kn.Multiplication(rng=1, learners=2, vary={"iterations": [9, 6]}, frames="all")
    pupil, expected_edges = model.learners[1], []
    for step in range(1, 10):
        model.step()
        if step in (3, 8):
            with pupil.edit() as graph:
                graph.remove_nodes_from([f"hidden {step}", f"a code {step}"])
        expected_edges.append(list(pupil.graph.edges(data="weight")))
    frames = model.result().of(2).frames
    assert [list(frame.to_networkx().edges(data="weight")) for frame in frames] == expected_edges
