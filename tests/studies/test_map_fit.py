"""The likelihood, parameter recovery, and fits of real maps."""

import math

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, stats

import knownet as kn
from knownet.models.concept_map.likelihood import LinkSample

TRUE_PARAMETERS = (2, 2 / 3, 2)
SIZES = (17, 17)


def compute_means(sizes, cross, alpha, decay, attempts):
    """Return μ for every pair, computed from its definition."""
    mu, start = np.zeros((sum(sizes), sum(sizes))), 0
    for size in sizes:
        for v in range(start, start + size):
            if ancestors := range(start) if cross else range(start, v):
                w = np.array(
                    [(v - u) ** (alpha - 1) * math.exp(-decay * (v - u)) for u in ancestors]
                )
                mu[list(ancestors), v] = attempts * w / w.sum()
        start += size
    return mu


def sample_evidence(trials, maps):
    """Return samples of `maps` maps each, drawn pair by pair independently of the model's code."""
    rng, probability = (
        np.random.default_rng(1),
        -np.expm1(-compute_means(SIZES, False, *TRUE_PARAMETERS)),
    )
    return [
        LinkSample.concatenate(
            [LinkSample.from_links(*np.nonzero(matrix), SIZES) for matrix in sample]
        )
        for sample in rng.random((trials, maps, 34, 34)) < probability
    ]


@pytest.mark.parametrize("cross", [False, True])
@pytest.mark.parametrize("point", [TRUE_PARAMETERS, (0.05, 0, 0.01), (30, 0.1, 20), (0.5, 10, 3)])
def test_the_likelihood_is_the_sum_over_all_pairs(cross, point):
    sizes, linked = (5, 9, 6), np.triu(np.random.default_rng(1).random((20, 20)) < 0.2, 1)
    mu = compute_means(sizes, cross, *point)
    expected = np.log(-np.expm1(-mu[linked & (mu > 0)])).sum() - mu[~linked].sum()
    evidence = LinkSample.from_links(*np.nonzero(linked), sizes, cross)
    assert evidence.compute_log_likelihood(*point) == pytest.approx(expected, rel=1e-9)
    assert LinkSample.concatenate([evidence] * 3).compute_log_likelihood(*point) == pytest.approx(
        3 * expected
    )


def test_no_other_search_finds_a_better_maximum():
    for evidence in sample_evidence(5, 1):
        other = optimize.minimize(
            lambda p, e=evidence: -e.compute_log_likelihood(*np.abs(p)),
            TRUE_PARAMETERS,
            method="Nelder-Mead",
        )
        assert evidence.compute_log_likelihood(*evidence.best) >= -other.fun - 1e-6


@pytest.mark.parametrize("maps", [1, 8])
def test_the_95_percent_region_covers_the_truth(maps):
    trials = sample_evidence(300, maps)

    def compute_coverage(point):
        losses = [
            e.compute_log_likelihood(*e.best) - e.compute_log_likelihood(*point) for e in trials
        ]
        return np.mean(2 * np.array(losses) <= stats.chi2.ppf(0.95, 3))

    assert 0.90 <= compute_coverage(TRUE_PARAMETERS) <= 0.99
    assert compute_coverage((2, 0.4, 2)) < 0.5


def test_each_interval_covers_the_truth():
    estimates = np.array([evidence.compute_estimates() for evidence in sample_evidence(120, 2)])
    truth = np.array([*TRUE_PARAMETERS, 3])

    def compute_coverage(values):
        return ((estimates[..., 1] <= values) & (values <= estimates[..., 2])).mean(axis=0)

    assert (compute_coverage(truth) >= 0.89).all()  # three standard errors below 0.95
    assert (compute_coverage(truth * 1.6) < 0.5).all()


def test_parameters_are_recovered_from_simulated_maps():
    result = kn.ConceptMapGrowth(learners=100, frames=1, rng=1).run()
    links = [result.of(number).graph_arrays for number in result.numbers]
    within, cross = (
        LinkSample.concatenate(
            [LinkSample.from_links(g.source, g.target, SIZES, cross) for g in links]
        )
        for cross in (False, True)
    )
    assert (np.abs(within.best - TRUE_PARAMETERS) <= (0.3, 0.1, 0.15)).all()
    assert (np.abs(cross.best - (2, 1 / 3, 0.7)) <= (0.8, 0.08, 0.07)).all()


def test_outlier_map_falls_outside_the_fitted_ensemble():
    result = kn.ConceptMapGrowth(learners=10, frames=1, rng=1).run()
    graphs = {f"s{number}": result.of(number).graph for number in result.numbers}
    fit = kn.fit_maps(graphs | {"chain": nx.path_graph(range(1, 35), nx.DiGraph)}, rng=1)
    checks = fit.checks.set_index("map")
    assert not checks.loc["chain", "inside"].any()
    assert checks.loc["chain", "percentile"].max() < 1
    assert checks.drop("chain")["inside"].mean() > 0.8
    assert fit.lengths["expected"].sum() == pytest.approx(fit.lengths["observed"].sum(), rel=0.03)
    assert list(fit.maps["modules"]) == [2] * 10 + [1]
    assert len(kn.ConceptMapGrowth(**fit.parameters, rng=1).run().graph) == 34


def test_cyclic_empty_disconnected_and_rootless_maps_have_results(tmp_path):
    maps = {
        "rootless": nx.DiGraph(["ab", "bc", "ca", "aa"]),
        "disconnected": nx.DiGraph(["ab", "cd"]),
        "undirected": nx.Graph(["ab", "bc"]),
        "pair": nx.MultiDiGraph(["ab", "ab", "ba"]),
        "empty": nx.DiGraph(),
        "unlinked": nx.empty_graph("abc"),
    }
    fit = kn.fit_maps(maps, rng=1)
    rows = fit.maps.set_index("map")
    assert list(rows["links"][:4]) == [3, 2, 2, 1]
    assert list(rows.loc["rootless", ["order", "backward_links", "self_loops"]]) == [
        "derived",
        1,
        1,
    ]
    assert all("no link" in problem for problem in rows["problem"][4:])
    assert fit.by_map.query("map == 'pair' and parameter == 'alpha'")["estimate"].isna().all()
    assert "was derived" in (fit.save(tmp_path / "fit") / "report.html").read_text("utf-8")
    with pytest.raises(kn.InputError, match="no link"):
        kn.fit_maps(nx.DiGraph())


def test_column_options_select_the_edge_list_columns(file):
    links = [(1, 2), (1, 3), (2, 3), (3, 4), (2, 5)]
    rows = "".join(f"x,{new} c,7,{old} c,9\n" for old, new in links)
    path = file("map.csv", "rater,later,rt,earlier,confidence\n" + rows)
    columns = {"source_column": "earlier", "target_column": "later", "weight_column": "confidence"}
    fit = kn.fit_maps(path, rng=1, **columns)
    assert fit.estimates.equals(kn.fit_maps(nx.DiGraph(links), rng=1).estimates)
    assert fit.maps["backward_links"].item() == 0
    with pytest.raises(kn.InputError, match="absent"):
        kn.fit_maps(path, **columns | {"weight_column": "absent"})


def test_saving_never_replaces_an_input_map(tmp_path):
    out = kn.fit_maps(nx.path_graph(range(1, 6), nx.DiGraph), rng=1).save(tmp_path / "fit")
    (out / "maps.csv").write_text(content := "source,target\na,b\nb,c\n")
    with pytest.raises(kn.OutputError, match="is an input"):
        kn.fit_maps(out / "maps.csv", rng=1).save(out, force=True)
    assert (out / "maps.csv").read_text() == content


def test_unlinked_modules_give_zero_cross_attempts():
    graph = nx.DiGraph([(1, 2), (1, 3), (2, 3), (4, 5), (4, 6)])
    estimates = kn.fit_maps(graph, module_sizes=[3, 3]).estimates.set_index("parameter")
    assert (
        estimates.loc["cross_attempts", "estimate"] == 0 < estimates.loc["cross_attempts", "high"]
    )
    assert np.isnan(estimates.loc["cross_alpha", "estimate"])
    with pytest.raises(kn.InputError, match="6 concepts, but the modules add up to 7"):
        kn.fit_maps(graph, module_sizes=[3, 4])


def test_fit_is_independent_of_node_and_edge_order(data):
    graph = kn.read_graph(data / "maps/expert_02.cxl")
    shuffled = graph.__class__()
    shuffled.add_nodes_from(reversed(list(graph)))
    shuffled.add_edges_from(reversed(list(graph.edges())))
    first, second = (kn.fit_maps(version, rng=1) for version in (graph, shuffled))
    assert first.estimates.equals(second.estimates)
    assert first.checks.equals(second.checks)
