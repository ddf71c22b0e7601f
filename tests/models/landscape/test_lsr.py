import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import knownet as kn
from knownet.models.landscape import equations, kernels, network, reporting
from knownet.models.landscape.windows import plan_windows

COSINES = [[1, 0.5, 0.1], [0.5, 1, -0.2], [0.1, -0.2, 1]]
DEFAULTS = kn.LandscapeParameters()
ABC = kn.Text.from_cycles([["a"], ["b"], ["c"]])


def make_random_text(seed, word_count=30, sentence_count=12):
    """Return prose of recurring synthetic words, and random cosines for them."""
    rng = np.random.default_rng(seed)
    cycles = [rng.integers(word_count, size=rng.integers(1, 8)) for _ in range(sentence_count)]
    text = kn.Text.from_prose("\n\n".join(" ".join(f"w{i}x" for i in c) + "." for c in cycles))
    vectors = rng.normal(0.2, 1, (len(text.units), 12))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return text, vectors @ vectors.T


def get_history(result):
    table = result.tables["activation"].pivot(index="step", columns="node", values="activation")
    return table[list(result.model.text.units)].fillna(0).to_numpy()


def test_equations_match_the_worked_example():
    activations, strengths = equations.simulate_reading(COSINES, ABC.cycles, DEFAULTS)
    assert activations[-1] == pytest.approx([0.065141, 0.204171, 1], abs=1e-6)
    assert activations.sum(axis=0) == pytest.approx([1.264241, 1.204171, 1.000899], abs=1e-6)
    row_sums = strengths.sum(axis=1) - strengths.diagonal()
    assert row_sums == pytest.approx([0.849948, 0.875724, 0.343351], abs=1e-6)


def test_spreading_is_clipped_at_max_activation():
    assert equations.spread_activation(np.array([1.0, 8]), 0.5, 2).tolist() == [0.5, 2]


def test_input_levels_are_lower_bounds():
    activation = np.array([0.5, 1.5, 0.5, 0.25])
    result = equations.activate_input_units(activation, {0: 1, 1: 0.5, 2: 0.5}, max_activation=2)
    assert result.tolist() == [2, 1.5, 1, 0.25]


@pytest.mark.parametrize(("capacity", "expected"), [(2, [0.5, 1.5]), (5, [1, 3])])
def test_capacity_scales_only_a_larger_total(capacity, expected):
    assert equations.limit_total_activation(np.array([1.0, 3]), capacity).tolist() == expected


def test_model_matches_the_worked_example():
    nodes = kn.Landscape(ABC, similarity=COSINES).run().nodes
    assert nodes["activation"].tolist() == pytest.approx([0.065141, 0.204171, 1], abs=1e-6)
    assert nodes["strength"].tolist() == pytest.approx([0.849948, 0.875724, 0.343351], abs=1e-6)
    summed = [1.264241, 1.204171, 1.000899]
    assert nodes["summed_activation"].tolist() == pytest.approx(summed, abs=1e-6)


PARAMETERS = st.fixed_dictionaries(
    {
        "decay": st.sampled_from([0, 0.1, 0.5, 1]),
        "capacity": st.sampled_from([0.5, 5, 1e6]),
        "learning_rate": st.sampled_from([0, 0.003, 0.9, 20, 1000]),
        "semantic_strength": st.sampled_from([0, 1, 3, 1000]),
        "max_activation": st.sampled_from([0.05, 1, 5, 1000]),
    }
)


@given(st.integers(0, 999), PARAMETERS)
def test_kernel_matches_equations_across_parameter_ranges(seed, parameters):
    text, cosines = make_random_text(seed)
    result = kn.Landscape(text, similarity=cosines, **parameters).run()
    expected, strengths = equations.simulate_reading(
        cosines, text.cycles, kn.LandscapeParameters(**parameters)
    )
    assert np.allclose(get_history(result), expected, rtol=1e-4, atol=1e-6)
    assert np.allclose(result.learner.connections, strengths, rtol=1e-4, atol=1e-6)


@given(st.integers(0, 999), PARAMETERS)
def test_invariants_hold_after_every_cycle(seed, parameters):
    text, cosines = make_random_text(seed, sentence_count=6)
    model = kn.Landscape(text, similarity=cosines, **parameters)
    reader, previous = model.learner, model.learner.connections.to_numpy()
    while model.running:
        model.step()
        assert reader.activation.between(0, parameters["max_activation"]).all()
        assert reader.activation.sum() <= parameters["capacity"] * (1 + 1e-12)
        strengths = reader.connections.to_numpy()
        assert np.allclose(strengths, strengths.T, rtol=1e-12)
        assert (strengths >= previous * (1 - 1e-12)).all()
        previous = strengths


def test_strength_identity_holds_across_row_blocks():
    text, cosines = make_random_text(1, word_count=900, sentence_count=250)
    result = kn.Landscape(text, similarity=cosines).run()
    history, strengths = get_history(result), result.learner.connections.to_numpy(copy=True)
    assert len(strengths) > 512
    assert (
        np.abs(history - equations.simulate_reading(cosines, text.cycles, DEFAULTS)[0]).max() < 1e-5
    )
    semantic = np.maximum(cosines, 0).sum(axis=1) - 1
    identity = semantic + 0.9 * (history * (history.sum(axis=1, keepdims=True) - history)).sum(
        axis=0
    )
    assert np.abs(result.nodes["strength"] - identity).max() < 1e-10
    assert np.abs(strengths.sum(axis=1) - strengths.diagonal() - identity).max() < 1e-10
    np.fill_diagonal(strengths, 0)
    strongest = {frozenset((i, j)) for i, row in enumerate(strengths) for j in np.argsort(-row)[:3]}
    assert (
        set(
            map(frozenset, zip(result.graph_arrays.source, result.graph_arrays.target, strict=True))
        )
        == strongest
    )


@pytest.mark.parametrize("links", [2, "all"])
def test_each_frame_is_the_graph_of_its_step_and_hides_unread_units(links):
    text, cosines = make_random_text(2)
    model, graphs, read = kn.Landscape(text, similarity=cosines, links=links), [], set()
    for cycle in text.cycles:
        model.step()
        read |= {text.units[i] for i in cycle}
        strengths = model.learner.connections
        assert set(model.graph) == read
        assert all(
            w == pytest.approx(strengths.at[u, v]) for u, v, w in model.graph.edges(data="weight")
        )
        graphs.append(model.graph)
    for frame, graph in zip(model.run().frames, graphs, strict=True):
        assert np.allclose(nx.to_numpy_array(frame.to_networkx()), nx.to_numpy_array(graph))


def test_single_window_equals_the_exact_model():
    text, cosines = make_random_text(3)
    exact, windowed = (kn.Landscape(text, similarity=cosines, window=w).run() for w in (None, 30))
    pd.testing.assert_frame_equal(exact.nodes, windowed.nodes)
    assert not any("windows" in note for note in windowed.notes)


def test_each_window_matches_equations_with_its_replay():
    cosines = make_random_text(4, word_count=900, sentence_count=30)[1][:50, :50]
    text = kn.Text.from_cycles([f"u{i}", f"u{i + 1}"] for i in range(0, 50, 2))
    result = kn.Landscape(text, similarity=cosines, window=20, links="all").run()
    expected = np.zeros((25, 50))
    for replay_start, start, stop in ((0, 0, 20), (16, 20, 40), (36, 40, 50)):
        cycles = [[i, i + 1] for i in range(0, stop - replay_start, 2)]
        history, _ = equations.simulate_reading(
            cosines[replay_start:stop, replay_start:stop], cycles, DEFAULTS
        )
        expected[start // 2 : stop // 2, replay_start:stop] = history[(start - replay_start) // 2 :]
    assert np.allclose(get_history(result), expected, atol=1e-6)
    strengths = np.maximum(cosines, 0) + 0.9 * expected.T @ expected
    np.fill_diagonal(strengths, 0)
    assert np.allclose(nx.to_numpy_array(result.graph), strengths, atol=1e-5)
    assert "not the exact model" in result.notes[0]


@given(st.integers(0, 999), st.integers(10, 25))
def test_windows_cover_every_cycle_once(seed, window):
    text, _ = make_random_text(seed, sentence_count=25)
    windows = plan_windows(text.cycles, len(text.units), window)
    assert [c for _, start, stop, _ in windows for c in range(start, stop)] == list(range(25))
    for replay_start, start, stop, units in windows:
        assert set(units) == {u for cycle in text.cycles[replay_start:stop] for u in cycle}
        assert len({u for cycle in text.cycles[start:stop] for u in cycle}) <= window


def test_prior_replaces_cosines_and_adds_nodes():
    prior = nx.Graph([("A", "c", {"weight": 0.9}), ("a", "idea", {"weight": 0.8})])
    result = kn.Landscape(ABC, similarity=COSINES, prior=prior).run()
    cosines = [[1, 0.5, 0.9, 0.8], [0.5, 1, 0, 0], [0.9, 0, 1, 0], [0.8, 0, 0, 1]]
    history, strengths = equations.simulate_reading(cosines, ABC.cycles, DEFAULTS)
    assert result.nodes["summed_activation"].tolist() == pytest.approx(
        history.sum(axis=0), abs=1e-6
    )
    assert result.nodes["strength"].tolist() == pytest.approx(
        strengths.sum(1) - strengths.diagonal(), abs=1e-6
    )
    assert result.nodes["order"].tolist() == [2, 3, 4, 1]


def test_edit_affects_only_later_cycles():
    model = kn.Landscape(ABC, similarity=COSINES)
    model.step()
    model.step()
    with model.learner.edit() as graph:
        graph.remove_edge("a", "b")
        graph["b"]["c"]["weight"] = 2
        graph.nodes["a"]["activation"] = 0.75
    history, strengths = equations.simulate_reading(COSINES, ABC.cycles[:2], DEFAULTS)
    strengths[0, 1] = strengths[1, 0] = 0
    strengths[1, 2] = strengths[2, 1] = 2
    a = 0.1 * equations.compute_net_input(strengths, np.array([0.75, *history[1, 1:]]))
    a[2] = 1
    assert not model.graph.has_edge("a", "b")
    result = model.run()
    assert np.allclose(get_history(result), [*history, a], atol=1e-6)
    assert np.allclose(
        model.learner.connections, equations.update_strengths(strengths, a, 0.9), atol=1e-6
    )


def test_removed_unit_is_hidden_until_read_again():
    model = kn.Landscape(kn.Text.from_prose("Wolves howl. Sheep run. Wolves hunt."))
    model.step()
    with model.learner.edit() as graph:
        graph.remove_node("wolf")
    assert model.learner.strength["wolf"] == model.learner.activation["wolf"] == 0
    assert ["wolf" in frame.nodes for frame in model.run().frames] == [False, False, True]


def test_negative_or_windowed_prior_raises_edit_error():
    with pytest.raises(kn.EditError, match="no negative links"):
        kn.Landscape(ABC, prior=nx.Graph([("a", "b", {"weight": -1})]))
    with pytest.raises(kn.EditError, match="exact model"):
        kn.Landscape(prior=nx.path_graph(2), window=10)


def test_each_reader_of_a_class_equals_that_reader_alone():
    class_result = kn.Landscape(vary={"capacity": [2, 9]}).run()
    pd.testing.assert_frame_equal(class_result.of(2).nodes, kn.Landscape(capacity=9).run().nodes)
    assert not class_result.of(1).nodes.equals(class_result.of(2).nodes)


def test_current_share_and_filtered_activation_table_match_history(monkeypatch):
    full = kn.Landscape().run()
    history, cycles = get_history(full), full.model.text.cycles
    shares = [a[cycle].sum() / a.sum() for a, cycle in zip(history, cycles, strict=True)]
    assert full.steps["current_share"].tolist() == pytest.approx(shares)
    assert full.summary["current_share"] == pytest.approx(np.mean(shares))
    monkeypatch.setattr(reporting, "MAX_FULL_TABLE_ROWS", 10)
    filtered = kn.Landscape().run()
    assert np.array_equal(
        get_history(filtered), np.where(history >= 0.01 * history.max(1, keepdims=True), history, 0)
    )
    assert "omits" in filtered.notes[0]


def test_limit_errors_name_the_remedy():
    text = kn.Text.from_cycles([f"u{i}"] for i in range(15_001))
    with pytest.raises(kn.LimitError, match=r"15,001 units.*--window"):
        kn.Landscape(text)
    with pytest.raises(kn.LimitError, match="smaller number of links"):
        kn.Landscape(text, window=100, links="all")
    with pytest.raises(kn.LimitError, match="fewer learners"):
        kn.Landscape(text, window=5000, learners=50)


@pytest.mark.parametrize(("study", "expected"), [("cutler", 0.16), ("cyoa", 0.35)])
def test_strength_has_the_expected_correlation_with_recall(data, study, expected):
    scores, control = [], []
    for path in sorted((data / "recall" / study).glob("*.csv")):
        strength, recall = (
            kn.Landscape(kn.read_text(path)).run().learner.strength,
            pd.read_csv(path),
        )
        scores.append(spearmanr(strength, recall["recall"]).statistic)
        shuffled = (strength.sample(frac=1, random_state=seed) for seed in range(10))
        control += [spearmanr(values, recall["recall"]).statistic for values in shuffled]
    assert np.mean(scores) == pytest.approx(expected, abs=0.02)
    assert np.mean(control) != pytest.approx(expected, abs=0.02)


@given(st.integers(0, 999), PARAMETERS)
def test_threaded_kernel_matches_equations_for_any_core_count(seed, parameters):
    text, cosines = make_random_text(seed)
    single_thread_steps, runs = kn.Landscape(text, similarity=cosines, **parameters).run().steps, []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "_MAX_SINGLE_THREAD_UNITS", 0)
        patch.setattr(network, "BLOCK_ROWS", 4)
        for core_count in (1, 3):
            patch.setattr("os.process_cpu_count", lambda core_count=core_count: core_count)
            result = kn.Landscape(text, similarity=cosines, **parameters).run()
            runs.append((get_history(result).tolist(), result.edges.to_dict()))
        assert np.allclose(result.steps["strength"], single_thread_steps["strength"], rtol=1e-4)
    assert runs[0] == runs[1]
    expected, strengths = equations.simulate_reading(
        cosines, text.cycles, kn.LandscapeParameters(**parameters)
    )
    assert np.allclose(runs[0][0], expected, rtol=1e-4, atol=1e-6)
    for u, v, _, weight in result.edges.itertuples(index=False):
        assert weight == pytest.approx(
            strengths[text.units.index(u), text.units.index(v)], 1e-4, 1e-6
        )
