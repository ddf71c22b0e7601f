"""The error rates of ``compare_groups``, and each method's recovery of a known graph.

python -m analysis.fluency_validity [SPLITS]

False positives come from random splits of one group of people, and need KNOWNET_DATA.
"""

import os
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import knownet as kn
from knownet.graphs.estimation.methods import ESTIMATORS

PERMUTATIONS = 39  # the fewest at which a two-sided test has a level of exactly 5%
METHODS = ("conceptual", "pathfinder", "tmfg")


def measure_false_positives(table: pd.DataFrame, method: str, split_count: int) -> pd.Series:
    """Return each test's rejection rate over random splits of the participants in `table`."""
    rng, participants, rows = np.random.default_rng(1), table["participant"].unique(), []
    for split in range(split_count):
        size = len(participants) // (2 if split % 2 else 3)  # equal and unequal groups in turn
        group = table["participant"].isin(rng.choice(participants, size, replace=False))
        result = kn.compare_groups(
            table.assign(group=group), method=method, permutations=PERMUTATIONS, rng=rng
        )
        p_values = [t.set_index(t.columns[0])["p_value"] for t in (result.metrics, result.overlap)]
        rows.append(pd.concat(p_values) <= 0.05)
    return pd.DataFrame(rows).mean()


def measure_coverage(method: str, study_count: int) -> pd.DataFrame:
    """Return the intervals' coverage and the tests' power for groups from two different graphs."""
    rng = np.random.default_rng(1)
    graphs = [nx.connected_watts_strogatz_graph(100, 6, p, seed=1) for p in (0.1, 0.3)]
    tables = pd.concat(
        kn.compare_groups(
            *(kn.simulate_fluency(graph, 30, 25, rng=rng) for graph in graphs),
            method=method,
            permutations=PERMUTATIONS,
            rng=rng,
        ).metrics
        for _ in range(study_count)
    ).reset_index(drop=True)
    rates = {"power": tables["p_value"] <= 0.05}
    for name in ("first", "second", "excess"):
        expected = tables.groupby("metric")[name].transform("mean").round(9)
        rates[name] = expected.between(tables[f"{name}_low"] - 1e-9, tables[f"{name}_high"] + 1e-9)
    return pd.DataFrame(rates).groupby(tables["metric"], sort=False).mean()


def measure_recovery(list_count: int) -> dict[str, float]:
    """Return each method's mean link overlap with five graphs from which lists were simulated."""
    rows = []
    for seed in range(5):
        graph = nx.connected_watts_strogatz_graph(60, 4, 0.2, seed=seed)
        lists = kn.simulate_fluency(graph, list_count, 25, rng=seed)
        estimates = {method: kn.build_fluency_network(lists, method) for method in ESTIMATORS}
        rows.append(
            {m: kn.pathfinding.similarity(g, graph)["similarity"] for m, g in estimates.items()}
        )
    return dict(pd.DataFrame(rows).mean())


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    lists = pd.read_csv(Path(os.environ["KNOWNET_DATA"], "human/fluency/lists.csv"))
    lists = lists.query("category == 'animals' and experiment == 3")
    with kn.quiet():
        print("Recovery, by list count:")
        print(pd.DataFrame({n: measure_recovery(n) for n in (10, 30, 100)}).round(2), flush=True)
        for method in METHODS:
            print(f"{method}: coverage of 95% intervals, and power")
            print(measure_coverage(method, count // 3).round(2), flush=True)
        for method in METHODS:
            print(f"{method}: false positives at p <= 0.05")
            print(measure_false_positives(lists, method, count).round(3).to_string(), flush=True)
