import json

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from analysis.random_propositions import generate_propositions
from analysis.reproductions.ci_ceci import compute_ci_rows
from knownet.models.construction_integration import equations, kernels
from knownet.models.construction_integration.equations import integrate_activation

CI = kn.ConstructionIntegration


def build_text(*rows):
    return kn.Propositions.from_rows(rows)


def test_heat_example_reproduces_published_w_a_and_m():
    assert all(row.passed for row in compute_ci_rows())
    reader = CI().run().learner
    assert reader.activation["K1"] == pytest.approx(reader.activation["INF1"], abs=1e-12)
    assert (reader.get_cycle().iterations, reader.buffer) == (6, ["T5", "T1"])


def test_every_reproduction_check_fails_with_doubled_knowledge(monkeypatch):
    monkeypatch.setattr(kn, "ConstructionIntegration", lambda text: CI(text, knowledge=2))
    assert not any(row.passed for row in compute_ci_rows())


def test_the_contradiction_is_detected_until_the_belief_is_too_strong(data):
    cases = json.loads((data / "reading/contradiction.json").read_text())["prototype"]["ci"]
    for case in cases:
        settings = {"knowledge": case["belief_weight"], "reinstate": case["reinstate"]}
        result = CI(kn.sample("superconductors.csv"), **settings).run()
        pair, reader = ["COLD", "HOT"], result.learner
        expected = [case[name] for name in ("cold", "hot", "M_cold", "M_hot")]
        assert [*reader.activation[pair], *reader.recalled[pair]] == pytest.approx(
            expected, abs=1e-4
        )
        assert result.summary["detected_COLD_HOT"] == case["detected"]


@given(st.integers(0, 10**6), st.integers(0, 3), st.booleans(), st.integers(1, 2))
def test_sparse_memory_matches_equations_on_dense_matrices(seed, buffer_size, reinstate, readings):
    text = generate_propositions(24, 3, seed)
    settings = {"buffer_size": buffer_size, "reinstate": reinstate, "readings": readings}
    reader = CI(text, knowledge=1.3, **settings).run().learner
    kinds = np.array([unit.kind for unit in text.units])
    contradictory, has_shared_cycle = np.zeros((2, 24, 24), dtype=bool)
    for i, j in text.contradictions:
        contradictory[i, j] = contradictory[j, i] = True
    concepts = [set(unit.concepts) for unit in text.units]
    w = equations.build_connectivity(concepts, contradictory)
    w = equations.scale_knowledge_links(w, (kinds == "K")[:, None] | (kinds == "K"), 1.3)
    expected, activation = np.zeros((24, 24)), np.zeros(24)
    for cycle in reader.network.cycles:
        units, block = list(cycle.units), np.ix_(cycle.units, cycle.units)
        for i in cycle.new:
            activation[i] = 1 if kinds[i] == "T" else activation[i] * (i in cycle.carried)
        activation[units] = integrate_activation(
            w[block], activation[units], 0.001, 1000
        ).activation
        is_textbase = (np.outer(kinds == "T", kinds == "T") & ~has_shared_cycle)[block]
        expected[block] += equations.compute_memory_change(w[block], activation[units], is_textbase)
        has_shared_cycle[block] = True
    np.testing.assert_allclose(reader.memory, expected, atol=1e-9)


@given(st.integers(0, 10**6))
def test_without_inhibition_any_start_reaches_the_dominant_eigenvector(seed):
    rng = np.random.default_rng(seed)
    w = nx.to_numpy_array(nx.connected_watts_strogatz_graph(8, 2, 0.5, seed=seed)) + np.eye(8)
    dominant = np.abs(np.linalg.eigh(w)[1][:, -1])
    final = integrate_activation(w, rng.random(8), 1e-8, 100_000)
    np.testing.assert_allclose(final.activation, dominant / dominant.max(), atol=1e-5)


@pytest.mark.parametrize(
    ("w", "start", "status", "final"),
    [
        ([[1, -1], [-1, 1]], [1, 1], "dead", [0, 0]),
        ([[1, -1], [-1, 1]], [1, 0.9], "settled", [1, 0]),
        ([[0, 1], [1, 0]], [1, 0], "oscillating", [0.5, 0.5]),
        ([[0, 1, 0], [0, 0, 1], [1, 0, 0]], [1, 0, 0], "oscillating", [1 / 3] * 3),
        ([[1, 0], [0, 0.99]], [1, 1], "max_iterations", [1, 0.99**20]),
    ],
)
def test_integration_status_and_final_activation(w, start, status, final):
    outcome = integrate_activation(np.array(w, float), np.array(start, float), 0.001, 20)
    assert outcome.status == status
    assert outcome.activation == pytest.approx(final)


def test_a_dead_cycle_is_reported_and_empties_the_buffer():
    result = CI(
        build_text(("T1", 1, "A(x)"), ("T2", 1, "B(x)")), overrides={("T1", "T2"): -1}
    ).run()
    assert result.records[["status", "buffer"]].values.tolist() == [["dead", ""]]
    assert result.summary["unsettled_cycles"] == 1
    assert "no activation left" in result.notes[0]


def test_weaker_component_decays_to_zero():
    result = CI(build_text(("T1", 1, "A(x)"), ("T2", 1, "B(x)"), ("T3", 1, "C(y)"))).run()
    assert result.records["cycle_components"].item() == 2
    assert result.learner.activation["T3"] < 0.002


def test_missing_overlap_reinstates_most_recent_related_proposition():
    text = build_text(("T1", 1, "A(x)"), ("T2", 2, "B(x)"), ("T3", 3, "C(y)"), ("T4", 4, "D(x)"))
    assert CI(text, buffer_size=0).run().records["reinstated"].tolist() == ["", "T1", "", "T2"]
    assert CI(text, buffer_size=0, reinstate=False).run().summary["reinstatements"] == 0


def test_overrides_come_from_pairs_lists_or_a_matrix(file):
    sources = [
        {("K1", "T1"): 2.5},
        file("list.csv", "From;To;Weight\nt1;K1;2,5\n"),
        file("matrix.csv", ",T1,K1\nT1,,2.5\nK1,,\n"),
    ]
    for overrides in sources:
        change = CI(overrides=overrides).run().learner.connectivity()
        change -= CI().run().learner.connectivity()
        assert change.loc["T1", "K1"] == change.loc["K1", "T1"] == 1.5
        assert np.count_nonzero(change) == 2
    with pytest.raises(kn.InputError, match=r"bad\.csv, row 2: unknown id 'T9'"):
        CI(overrides=file("bad.csv", "source,target,weight\nT1,T9,1\n"))
    with pytest.raises(kn.InputError, match="two different weights"):
        CI(overrides={("K1", "T1"): 2, ("T1", "K1"): 3})


def test_unused_override_gets_a_note():
    result = CI(kn.sample("superconductors.csv"), overrides={("T1", "HOT"): 2}).run()
    assert "'T1 - HOT'" in result.notes[-1]


def test_kernel_matches_equations_for_every_status():
    rng, statuses = np.random.default_rng(0), set()
    for _ in range(300):
        size = rng.integers(0, 7)
        upper = np.triu(rng.choice([-1.0, 0, 0, 1], (size, size)))
        arguments = upper + np.triu(upper, 1).T, rng.random(size), 0.001, 25
        outcome = kernels.integrate_activation(*arguments)
        expected = integrate_activation(*arguments)
        assert (outcome.iterations, outcome.status) == (expected.iterations, expected.status)
        np.testing.assert_allclose(outcome.activation, expected.activation, atol=1e-12)
        statuses.add(outcome.status)
    assert statuses == {"settled", "dead", "oscillating", "max_iterations"}
