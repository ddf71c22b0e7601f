"""Short runs and whole commands, beside another revision of knownet.

git worktree add ../baseline 02b5584
python -m analysis.benchmarks.revisions ../baseline [--novel FILE] [WORD ...]

The two sides alternate, so that load affects both. Words choose cases by name. The baseline runs
in the same environment; that commit needs ``tokenizers<1``, or ``.compile()`` on its tokenizer.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise, product
from pathlib import Path

import networkx as nx
import pandas as pd

from analysis.benchmarks.cases.reading import iter_stories, write_prose
from analysis.random_propositions import generate_propositions

type Measurement = Callable[[Path], float]

_NODE_COUNT = 50_000
_RUN_SCRIPT = """
import copy, sys, time
import numpy as np
import knownet as kn
name, size, reader_count, path, mode = sys.argv[1:]
size, reader_count, rng = int(size), int(reader_count), np.random.default_rng(0)
if name == "Landscape":
    vectors = rng.normal(0.4, 1, (size, 30))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    text = kn.Text.from_cycles([f"u{i}" for i in range(j, j + 4)] for j in range(0, size, 4))
    options, varied, bounds = {"similarity": vectors @ vectors.T}, "decay", (0.05, 0.5)
else:
    text, options, varied, bounds = kn.read_text(path), {}, "knowledge", (0.2, 2)
values, model, times = rng.uniform(*bounds, reader_count).tolist(), getattr(kn, name), []
with kn.quiet():
    for _ in range(200 if reader_count == 1 else 4):
        text = copy.copy(text) if mode == "new text" else text
        start = time.process_time()
        if mode == "sweep":
            kn.sweep(model, {varied: values}, input=text, options=options, jobs=1)
        else:
            setting = {varied: values[0]} if reader_count == 1 else {"vary": {varied: values}}
            model(text, rng=1, **options, **setting).run().summary
        times.append(time.process_time() - start)
print(min(times))
"""
_AFTER_MESA_SCRIPT = """
import gc, sys, time
gc.set_threshold(100_000)
import mesa
start = time.perf_counter()
from knownet.cli.main import run
assert run(sys.argv[1:]) == 0
print(time.perf_counter() - start)
"""


def run_python(root: Path, *arguments: object, **variables: str) -> str:
    """Run Python with the knownet in `root`, and return its output."""
    environment = {**os.environ, "PYTHONPATH": str(root), **variables}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has bytecode.
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


def measure_script(script: str, arguments: list[object], root: Path) -> float:
    """Return the time that `script` prints last."""
    return float(run_python(root, "-c", script, *arguments).split()[-1])


def measure_command_cpu(arguments: list[object], root: Path, *, save: bool = True) -> float:
    """Return the CPU seconds of a command, over all its threads; `save` adds ``--out``."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as directory:
        output_options = ["--out", Path(directory, "out")] if save else []
        run_python(root, "-m", "knownet", *arguments, *output_options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_page(page: Path, root: Path) -> float:
    """Return the wall time of ``read`` after Mesa has been imported."""
    with tempfile.TemporaryDirectory() as directory:
        return measure_script(
            _AFTER_MESA_SCRIPT, ["read", page, "--out", Path(directory, "out")], root
        )


def measure_first_demo(root: Path) -> float:
    """Return the wall time of the demo with empty caches."""
    with tempfile.TemporaryDirectory() as directory:
        caches = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"], directory)
        start = time.perf_counter()
        run_python(root, "-m", "knownet", "demo", "--out", Path(directory, "out"), **caches)
        return time.perf_counter() - start


def build_word_graph() -> nx.Graph:
    """Return the graph of adjacent tokens in news stories: 38,000 nodes, with very large hubs."""
    graph = nx.Graph()
    for paragraph in chain.from_iterable(iter_stories()):
        graph.add_edges_from(pairwise(paragraph.split()))
    return nx.relabel_nodes(graph, {token: f"word {i}" for i, token in enumerate(graph)})


_METRICS_GRAPHS = {
    "scale-free": partial(nx.barabasi_albert_graph, _NODE_COUNT, 3, seed=0),
    "small-world": partial(nx.watts_strogatz_graph, _NODE_COUNT, 8, 0.05, seed=0),
    "words": build_word_graph,
}


def build_cases(directory: Path, novel: Path | None) -> dict[str, tuple[Measurement, int]]:
    """Write the inputs to `directory`; return each case's measurement and number of rounds."""
    cases: dict[str, tuple[Measurement, int]] = {}
    for name, size in product(["Landscape", "ConstructionIntegration", "CECI"], [40, 100]):
        table = directory / f"{size}.csv"
        pd.DataFrame(unit.cells for unit in generate_propositions(size).units).to_csv(
            table, index=False
        )
        for count, mode in (1, "same text"), (1, "new text"), (200, "class"), (200, "sweep"):
            measure = partial(measure_script, _RUN_SCRIPT, [name, size, count, table, mode])
            cases[f"run {name}, {size} units, {count} reader(s), {mode}"] = measure, 2
    cases["page"] = partial(measure_page, directory / write_prose(500, directory)), 7
    cases["demo"] = measure_first_demo, 3
    for kind, build_graph in _METRICS_GRAPHS.items():
        arguments = ["metrics", path := directory / f"{kind}.csv", "--seed", 1]
        nx.to_pandas_edgelist(build_graph()).to_csv(path, index=False)
        cases[f"metrics {kind}, printed"] = partial(measure_command_cpu, arguments, save=False), 2
        cases[f"metrics {kind}, saved"] = partial(measure_command_cpu, arguments), 2
    if novel:
        cases["novel"] = partial(measure_command_cpu, ["read", novel.resolve()]), 1
    return cases


def main() -> None:
    """Print the best time of each side for each chosen case."""
    parser = argparse.ArgumentParser()
    parser.add_argument("baseline", type=Path)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--novel", type=Path, help="a text of about 125,000 words")
    options = parser.parse_intermixed_args()
    roots = options.baseline.resolve(), Path(__file__).parents[2]
    with tempfile.TemporaryDirectory() as directory:
        for name, (measure, round_count) in build_cases(Path(directory), options.novel).items():
            if not options.words or any(word in name for word in options.words):
                rounds = [[measure(root) for root in roots] for _ in range(round_count)]
                baseline, current = map(min, zip(*rounds, strict=True))
                times = f"baseline {baseline:.3g} s, now {current:.3g} s"
                print(f"{name}: {times}, {baseline / current:.1f} times")


if __name__ == "__main__":
    main()
