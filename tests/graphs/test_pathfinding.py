import json
import math
from decimal import Decimal
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.graphs.pathfinding import average, coherence, correlation, similarity


def compute_expected_links(distances, q, r):
    """Extend every path by one link, q - 1 times, in decimals that cannot overflow."""
    cost = np.array([[Decimal(x) ** (1 if r == math.inf else r) for x in row] for row in distances])
    join, best = np.maximum if r == math.inf else np.add, cost
    for _ in range(q - 1):
        best = join(best[:, :, None], cost[None]).min(axis=1)
    keep = (cost <= best) & np.isfinite(distances)
    return {(i, j) for i, j in np.argwhere(keep).tolist() if i != j}


@pytest.mark.parametrize("r", [1, 2, 900, math.inf])
@given(n=st.integers(2, 9), q=st.integers(1, 9), symmetric=st.booleans(), seed=st.integers(0, 999))
def test_links_match_definition(r, n, q, symmetric, seed):
    distances = np.random.default_rng(seed).choice([0, 1, 2, 3, 4, 5, 9, np.inf], (n, n))
    distances = np.maximum(distances, distances.T) if symmetric else distances
    np.fill_diagonal(distances, 0)
    assert set(kn.pathfinder(distances, q, r).to_directed().edges) == compute_expected_links(
        distances, q, r
    )


@pytest.mark.parametrize(("q", "r"), [(None, 1), (None, math.inf), (3, 1), (2, math.inf)])
def test_links_match_definition_across_cache_blocks(q, r):
    distances = np.random.default_rng(1).random((75, 75))
    np.fill_diagonal(distances, 0)
    join, best = np.maximum if r == math.inf else np.add, distances
    for _ in range((q or 74) - 1):
        best = join(best[:, :, None], distances[None]).min(axis=1)
    actual = nx.to_numpy_array(kn.pathfinder(distances, q, r)) > 0
    assert np.array_equal(actual | np.eye(75, dtype=bool), distances <= best)


def test_results_match_pypathfinder(data):
    golden = json.loads((data / "golden/pathfinder.json").read_text())
    tables, count = {}, 0
    for name, expected in golden["sets"].items():
        table = kn.read_proximities(data / f"pathfinder/{name}.prx.csv", similarities=False)
        tables[name] = table
        # PyPathfinder rounds to three decimals at both stages.
        assert coherence(table) == pytest.approx(expected["coherence"], abs=0.001)
        for net in expected["nets"]:
            graph = kn.pathfinder(table.to_numpy(), float(net["q"]), float(net["r"]))
            assert graph.is_directed() != expected["symmetric"]
            assert sorted(map(list, graph.edges)) == sorted(net["links"])
            count += 1
    assert count == 48
    psy, bio = tables["psy"], tables["bio"]
    limited, free, related = golden["similarity"].values()
    names = {"mean": "expected", "adjsimilarity": "adjusted_similarity"}
    for expected, (a, b) in ((limited, (3, 5)), (free, (None, None))):
        actual = similarity(kn.pathfinder(psy, a), kn.pathfinder(bio, b))
        for key in ("possible", "common", "union", "similarity", "variance", *names):
            assert actual[names.get(key, key)] == pytest.approx(expected[key], abs=5e-5)
    assert correlation(psy, bio) == pytest.approx(related, abs=5e-4)


def test_coherence_matches_loop_and_is_near_zero_for_noise():
    rng = np.random.default_rng(0)
    points = rng.random((30, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    pairs = list(combinations(range(30), 2))
    indirect = [np.corrcoef(np.delete(distances[[i, j]], [i, j], axis=1))[0, 1] for i, j in pairs]
    expected = -np.corrcoef(indirect, [distances[pair] for pair in pairs])[0, 1]
    assert coherence(distances + 1e6) == pytest.approx(expected)
    assert expected > 0.8
    assert abs(coherence(rng.random((30, 30)))) < 0.15
    assert math.isnan(coherence(np.ones((5, 5))))


def test_expected_overlap_matches_random_networks():
    nets = [nx.gnm_random_graph(10, 12, seed=seed) for seed in range(300)]
    actual = pd.DataFrame(similarity(nx.cycle_graph(10), net) for net in nets)
    assert actual["common"].mean() == pytest.approx(actual["expected"][0], abs=0.2)
    assert actual["common"].var() == pytest.approx(actual["variance"][0], rel=0.2)
    assert (actual["p_value"] < 0.05).mean() < 0.05
    assert similarity(nets[0], nets[0].to_directed())["p_value"] < 1e-9


def test_tables_are_aligned_by_label_and_missing_values_skipped():
    one = pd.DataFrame([[0, 1, np.nan], [1, 0, 2], [np.nan, 2, 0]], [*"abc"], [*"abc"])
    two = (one.fillna(2) * 3).loc[[*"cab"], [*"bca"]]
    assert average([one, two]).loc["a"].tolist() == [0, 2, 6]
    assert average([one, one, two], median=True).loc["a"].tolist() == [0, 1, 6]
    assert correlation(one, two) == pytest.approx(1)


def test_closer_terms_get_heavier_links_even_at_distance_zero():
    graph = kn.pathfinder([[0, 0, 9], [0, 0, 2], [9, 2, 0]])
    assert graph[0][1] == {"weight": 1, "distance": 0}
    assert graph[1][2] == {"weight": 1 / 3, "distance": 2}
    assert [len(kn.pathfinder(np.zeros((n, n)))) for n in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1]],), "square"),
        (([[0, -1], [1, 0]],), "negative"),
        (([[0]], 1.5), "q must"),
        (([[0]], None, 0.5), "r must"),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, message):
    with pytest.raises(kn.InputError, match=message):
        kn.pathfinder(*arguments)
