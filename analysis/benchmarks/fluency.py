"""The fluency estimators against SNAFU, and the permutation test. Needs KNOWNET_DATA.

python -m venv snafu && snafu/bin/pip install pysnafu==2.1.2 "networkx<3" scipy
python -m analysis.benchmarks.fluency snafu/bin/python

SNAFU runs in an environment of its own, since it needs NetworkX 2.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.plain_fluency import compute_log_likelihood

_SNAFU_SCRIPT = """
import json, sys, time, numpy, snafu
method, lists = json.load(sys.stdin)
index = {}
lists = [[index.setdefault(word, len(index)) for word in items] for items in lists]
words, start = list(index), time.process_time()
if method == "uinvite":
    matrix = snafu.uinvite(lists, snafu.DataModel({}), len(words), debug=False, seed=1)[0]
else:
    estimate = snafu.pathfinder if method == "pathfinder" else snafu.communityNetwork
    matrix = estimate(lists, len(words))
seconds = time.process_time() - start
print(json.dumps([seconds, [(words[i], words[j]) for i, j in numpy.argwhere(matrix)]]))
"""


def benchmark_method(python: str, method: str, lists: list[list[str]], target: float) -> bool:
    """Compare time and result with SNAFU, which the interpreter `python` runs."""
    process = subprocess.run(
        [python, "-c", _SNAFU_SCRIPT],
        input=json.dumps([method, lists]).encode(),
        capture_output=True,
        check=True,
    )
    snafu_seconds, links = json.loads(process.stdout)
    snafu_graph = nx.Graph(map(tuple, links))
    seconds, graph = measure_cpu_time(partial(kn.build_fluency_network, lists, method))
    task = f"{method}, {len(lists)} lists"
    is_fast = report_speedup(task, "SNAFU", snafu_seconds, seconds, target)
    if method != "uinvite":
        similarity = kn.pathfinding.similarity(graph, snafu_graph)["similarity"]
        print(f"  share of links in common: {similarity:g}")
        return is_fast and similarity == 1
    actual, expected = (compute_log_likelihood(g, lists) for g in (graph, snafu_graph))
    print(f"  log-likelihood: SNAFU {expected:.2f}, knownet {actual:.2f}")
    return is_fast and actual >= expected - 1e-6


def benchmark_permutations(table: pd.DataFrame, method: str) -> bool:
    """Time 1,000 permutations of two groups of 50 lists."""
    lists = [rows["item"].tolist() for _, rows in table.groupby(["participant", "list"])]
    compare = partial(kn.compare_groups, lists[:150:3], lists[-150::3], method=method, rng=1)
    compare(permutations=19)  # loads the compiled code
    seconds, _ = measure_cpu_time(compare, repeats=1)
    print(f"1,000 permutations of two groups of 50, {method}: {seconds:.1f} s (target 10)")
    return seconds <= 10


if __name__ == "__main__":
    data = Path(os.environ["KNOWNET_DATA"])
    golden_lists = json.loads((data / "golden/snafu.json").read_text())["lists"]
    animals = pd.read_csv(data / "human/fluency/lists.csv").query("category == 'animals'")
    with kn.quiet():
        for method in ("conceptual", "pathfinder"):  # These do not set the exit status.
            benchmark_method(sys.argv[1], method, golden_lists[:10], 0)
        results = [
            benchmark_method(sys.argv[1], "conceptual", golden_lists, 50),
            benchmark_method(sys.argv[1], "pathfinder", golden_lists, 50),
            benchmark_method(sys.argv[1], "uinvite", golden_lists[:3], 20),
            *(benchmark_permutations(animals, m) for m in ("conceptual", "pathfinder", "tmfg")),
        ]
    sys.exit(not all(results))
