"""The gamma rule, one student at a time and in ensembles."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from analysis.reproductions import concept_maps as published
from knownet.models.concept_map import equations
from knownet.models.concept_map.ensemble import METRICS, grow_ensemble
from knownet.models.concept_map.equations import (
    GrowthPlan,
    compute_log_weights,
    compute_probabilities,
)
from knownet.models.concept_map.likelihood import LinkSample
from knownet.models.concept_map.parameters import GrowthParameters

MIXED = {
    "module_sizes": [6, 9, 5],
    "alpha": [1, 3, 5],
    "decay": [1, 0.3, 2],
    "attempts": [0.6, 3.4, 2],
    "cross_alpha": [6, 1],
    "cross_attempts": [0.3, 1.5],
}


def has_expected_means(maps, preset):
    return (
        np.abs(maps[list(METRICS)].mean().to_numpy() - published.EXPECTED_MEANS[preset])
        <= published.TOLERANCES
    ).all()


@pytest.mark.parametrize("preset", published.EXPECTED_MEANS)
def test_ensembles_have_the_expected_means(preset):
    maps = kn.grow_maps(5000, preset=preset, rng=2)
    assert has_expected_means(maps, preset)
    assert 0.15 <= maps["cross_share"].mean() <= 0.20
    assert np.abs(maps["flux_into"] - maps["flux_around"] - 0.5).max() < 1e-9


@pytest.mark.parametrize(
    ("options", "flux"),
    [
        ({"decay": 3 / 2, "cross_decay": 3}, 1.5),
        ({"module_sizes": 34, "alpha": 1, "decay": 0}, 4.7),
    ],
)
def test_wrong_interpretations_miss_the_expected_means(options, flux):
    maps = kn.grow_maps(5000, rng=2, **options)
    assert not has_expected_means(maps, "m-G1")
    assert not all(row.passed for row in published.compute_preset_rows("m-G1", maps))
    assert maps["flux_into"].mean() == pytest.approx(flux, abs=0.15)


def test_reproduction_of_tables_3_and_4_passes():
    assert [row.quantity for row in published.compute_rows() if not row.passed] == []


@pytest.mark.parametrize(("alpha", "decay", "i"), [(2, 2 / 3, 5), (2.5, 0.4, 16), (7, 1 / 3, 33)])
def test_the_corrected_eq_2_equals_the_sum(alpha, decay, i):
    z, k = np.exp(-decay), np.arange(1000.0)

    def compute_lerch(a):
        return (z**k * (k + a) ** (alpha - 1)).sum()

    total = np.exp(compute_log_weights(np.arange(1, i + 1), alpha, decay)).sum()
    assert z * (compute_lerch(1) - z**i * compute_lerch(i + 1)) == pytest.approx(total, rel=1e-9)
    assert compute_lerch(1) - z ** (alpha - 1) * compute_lerch(i + 1) != pytest.approx(
        total, rel=0.1
    )  # as printed


def test_extreme_parameters_neither_overflow_nor_underflow():
    assert compute_probabilities(np.arange(1000, 2000), 100, 100)[0] == pytest.approx(1)
    assert compute_probabilities(np.arange(1, 2000), 100, 0).sum() == pytest.approx(1)


def test_metrics_match_worked_values():
    adjacency = nx.to_numpy_array(nx.DiGraph([(1, 2), (2, 3), (1, 3), (3, 4), (1, 4)]))
    assert equations.compute_degrees(adjacency).tolist() == [3, 2, 3, 2]
    assert equations.compute_clustering(adjacency) == pytest.approx([2 / 3, 1, 2 / 3, 1])
    assert np.allclose(
        equations.compute_fluxes(adjacency), np.divide([[0, 3, 3, 2], [0, 2, 1, 0]], 2.5)
    )


def test_each_pool_has_the_parameters_of_its_module():
    plan = GrowthPlan.from_parameters(GrowthParameters.from_values(MIXED))

    def list_pools(concept):
        return [(list(candidates), *rest) for candidates, *rest in plan.iter_pools(concept)]

    assert list_pools(0) == []
    assert list_pools(2) == [([0, 1], 1, 1, 0.6)]
    assert list_pools(6) == [([*range(6)], 6, 1 / 3, 0.3)]
    assert list_pools(8) == [([*range(6)], 6, 1 / 3, 0.3), ([6, 7], 3, 0.3, 3.4)]
    assert list_pools(16) == [([*range(15)], 1, 1 / 3, 1.5), ([15], 5, 2, 2)]


@pytest.mark.parametrize(("is_fixed", "variance"), [(True, 0.21), (False, 2.3)])
def test_attempt_counts_have_the_mean_and_variance_of_their_rule(is_fixed, variance):
    rng = np.random.default_rng(0)
    counts = [equations.draw_attempt_count(2.3, is_fixed, rng) for _ in range(10_000)]
    assert (np.mean(counts), np.var(counts)) == pytest.approx((2.3, variance), rel=0.05)


@pytest.mark.parametrize("rule", ["poisson", "fixed"])
@pytest.mark.parametrize("changes", [{}, {"attempts": [0, 40, 11.5]}])
def test_kernel_matches_equations_for_the_same_seed(rule, changes):
    params = GrowthParameters.from_values({**MIXED, **changes, "rule": rule, "ensemble": 50})
    expected = equations.simulate_maps(params, np.random.default_rng(1))
    assert np.allclose(grow_ensemble(params, np.random.default_rng(1)).by_node, expected)
    assert not np.allclose(grow_ensemble(params, np.random.default_rng(2)).by_node, expected)


@pytest.mark.parametrize("point", [(2, 0.5, 1.5), (7, 0.1, 0.3), (0.3, 2, 9)])
def test_likelihood_kernel_matches_link_probabilities(point):
    adjacency = nx.to_numpy_array(kn.ConceptMapGrowth(module_sizes=12, rng=1).run().graph)
    expected = 0
    for concept in range(1, 12):
        probabilities = equations.compute_link_probabilities(concept - np.arange(concept), *point)
        is_linked = adjacency[:concept, concept] > 0
        expected += np.log(np.where(is_linked, probabilities, 1 - probabilities)).sum()
    sample = LinkSample.from_links(*np.nonzero(adjacency), [12])
    assert sample.compute_log_likelihood(*point) == pytest.approx(expected)


def test_expected_link_count_matches_the_ensemble_mean():
    expected = (
        GrowthPlan.from_parameters(GrowthParameters.from_values(MIXED))
        .compute_expected_lengths()
        .sum()
    )
    links = kn.grow_maps(20_000, rng=1, **MIXED)["links"]
    assert abs(links.mean() - expected) < 4 * links.sem()


@given(
    sizes=st.lists(st.integers(1, 6), min_size=1, max_size=4),
    attempts=st.floats(0, 8),
    rule=st.sampled_from(["poisson", "fixed"]),
    seed=st.integers(0, 999),
)
def test_student_map_equals_the_first_map_of_the_ensemble(sizes, attempts, rule, seed):
    result = kn.ConceptMapGrowth(
        module_sizes=sizes, attempts=attempts, rule=rule, ensemble=2, frames=1, rng=seed
    ).run()
    graph, first = result.graph, result.tables["ensemble"].iloc[0]
    assert list(graph) == [str(i + 1) for i in range(sum(sizes))]
    assert all(int(u) < int(v) for u, v in graph.edges)
    adjacency = nx.to_numpy_array(graph)
    expected = [
        2 * graph.number_of_edges() / len(graph),
        nx.average_clustering(graph.to_undirected()),
        *(flux.mean() for flux in equations.compute_fluxes(adjacency)),
    ]
    assert first[list(METRICS)].tolist() == pytest.approx(expected, nan_ok=True)


def test_a_step_adds_one_concept_and_keeps_the_rest():
    model, previous_links = kn.ConceptMapGrowth(rng=1), set()
    for step in range(1, 35):
        model.step()
        links = set(model.graph.edges)
        assert len(model.graph) == step
        assert previous_links <= links
        assert {v for _, v in links - previous_links} <= {str(step)}
        previous_links = links
    assert model.graph.nodes["17"]["module"] == "A" != model.graph.nodes["18"]["module"]


def test_one_fixed_attempt_grows_a_tree_in_each_module():
    options = {"rule": "fixed", "attempts": 1, "cross_attempts": 0, "module_sizes": "5:6:7"}
    graph = kn.ConceptMapGrowth(rng=1, **options).run().graph
    assert nx.is_branching(graph)
    assert sorted(map(len, nx.weakly_connected_components(graph))) == [5, 6, 7]


def test_removed_concept_is_never_an_ancestor():
    model = kn.ConceptMapGrowth(module_sizes=8, rule="fixed", attempts=1, decay=50, rng=1)
    for _ in range(4):
        model.step()
    with model.learner.edit() as graph:
        graph.remove_node("4")
    assert list(model.run().graph.edges) == [
        tuple(pair) for pair in ("12", "23", "35", "56", "67", "78")
    ]


def test_presets_and_sizes_can_vary_in_a_class():
    vary = {"preset": ["m-G1", "M-g2"], "module_sizes": ["3:3", 9]}
    result = kn.ConceptMapGrowth(vary=vary, attempts=1, rng=1).run()
    assert list(result.learners["alpha"]) == [2, 2.5]
    assert list(result.learners["attempts"]) == [1, 1]
    assert "alpha" in result.model.varied
    assert "attempts" not in result.model.varied
    assert [len(result.of(number).graph) for number in (1, 2)] == [6, 9]


def test_ensemble_is_deterministic_for_a_seed():
    first, repeated, other = (kn.grow_maps(7000, rng=seed) for seed in (1, 1, 2))
    assert first.equals(repeated)
    assert not first.equals(other)
    assert not first.duplicated().any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "m-G4"}, "preset must be"),
        ({"alpha": [1, 2, 3]}, "alpha has 3 values"),
        ({"cross_decay": "1:2"}, "each module after the first"),
        ({"alpha": "2:-1"}, "alpha must be above 0"),
        ({"alpha": "2,5"}, "decimal point"),
        ({"decay": "1/0"}, "decay must be"),
        ({"attempts": "nan"}, "attempts must be"),
        ({"module_sizes": []}, "module_sizes must be"),
        ({"module_sizes": [1500, 1500]}, "limit of 2,000"),
    ],
)
def test_invalid_parameter_error_names_the_parameter(options, message):
    with pytest.raises(kn.ParameterError, match=message):
        kn.ConceptMapGrowth(**options)


def test_the_node_by_node_plots_are_scaled_as_in_the_paper(tmp_path):
    graph = nx.DiGraph([(3, 4), (1, 2), (2, 3), (1, 3), (1, 4)])
    axes = kn.plot.concept_map.node_by_node(graph)
    plotted = [ax.lines[0].get_ydata() for ax in axes.flat]
    expected = [[1.2, 0.8, 1.2, 0.8], [2 / 3, 1, 2 / 3, 1], [0, 3, 3, 2], [0, 2, 1, 0]]
    assert np.allclose(plotted, expected)
    kn.plot.save(axes, tmp_path / "nodes.svg")
