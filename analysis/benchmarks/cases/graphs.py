"""Graph files, metrics, spreading, Pathfinder, and growing, fitting and comparing maps."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

import knownet as kn
from analysis.benchmarks.cases import Case, build_script, build_sized_cases

_GRAPH = "graph = kn.read_graph('links.csv', directed=False)"
_FORMATS = "for suffix in 'gexf graphml gml net cxl txt csv xlsx'.split():\n    "
_WRITE = _FORMATS + "kn.write_graph(graph, f'g.{suffix}')"
_READ = _FORMATS + "kn.read_graph(f'g.{suffix}')"
_FRAMES = "frames = [graph.subgraph(list(graph)[: n * k // 10]).copy() for k in range(1, 11)]"
_METRICS = "for name in kn.metrics.__all__:\n    getattr(kn.metrics, name)(graph)"
_SPREAD = "table = kn.spread(kn.SpreadingNetwork(graph), {'word 7': 100})"
_RATINGS = "ratings = kn.read_proximities('ratings.csv', similarities=False)"
_RATERS = """
other = kn.pathfinding.average([ratings, ratings**2])
kn.pathfinding.similarity(kn.pathfinder(ratings), kn.pathfinder(other, r=1))
kn.pathfinding.coherence(ratings), kn.pathfinding.correlation(ratings, other)
"""
_GROW = "result = kn.ConceptMapGrowth(module_sizes=[n // 2] * 2, rng=1).run()"


def _prepare_graph(command: Sequence[str], node_count: int, directory: Path) -> list[str]:
    graph = nx.powerlaw_cluster_graph(node_count, 3, 0.3, seed=node_count)
    rows = (f"word {u},word {v},{1 + (u + v) % 7}\n" for u, v in graph.edges)
    (directory / "links.csv").write_text("Source,Target,Weight\n" + "".join(rows))
    return [command[0], "links.csv", *command[1:]]


def _prepare_ratings(term_count: int, directory: Path) -> list[str]:
    names = [f"term {i}" for i in range(term_count)]
    distances = squareform(pdist(np.random.default_rng(term_count).random((term_count, 5))))
    pd.DataFrame(distances.round(4), names, names).to_csv(directory / "ratings.csv")
    return ["pathfinder", "ratings.csv", "--distances"]


def _prepare_ensemble(maps: int, _: Path) -> list[str]:
    return ["maps", "grow", "--ensemble", str(maps), "--seed", "1"]


def _prepare_class(command: Sequence[str], student_count: int, directory: Path) -> list[str]:
    (directory / "class").mkdir()
    result = kn.ConceptMapGrowth(learners=student_count + 1, rng=student_count).run()
    for i, number in enumerate(result.numbers):
        graph = nx.DiGraph(result.of(number).graph.edges)
        labels = {node: f"{node}. idea {node}" for node in graph}
        name = f"class/student {i}.cxl" if i else "key.cxl"
        kn.write_graph(nx.relabel_nodes(graph, labels), directory / name)
    return ["maps", command[0], "class", *command[1:]]


def build_cases() -> list[Case]:
    links, maps = partial(_prepare_graph, [""]), partial(_prepare_class, [""])
    preparers_by_size = {
        ((50, 2_000, 20_000), "nodes"): {
            "convert": partial(_prepare_graph, ["convert", "out.gexf"]),
            "metrics": partial(_prepare_graph, ["metrics", "--seed", "1"]),
            "kn.write_graph, eight formats": build_script(_WRITE, _GRAPH, links),
            "kn.read_graph, kn.read_graphs, eight formats": build_script(
                _READ, f"{_GRAPH}\n{_WRITE}", links
            ),
            "kn.write_timeline, ten frames": build_script(
                "kn.write_timeline(frames, 't.gexf')", f"{_GRAPH}\n{_FRAMES}", links
            ),
            "kn.metrics, every function": build_script(_METRICS, _GRAPH, links),
            "kn.spread, kn.SpreadingNetwork": build_script(_SPREAD, _GRAPH, links),
            "kn.save_spreading": build_script(
                "kn.save_spreading(graph, table, 'out')", f"{_GRAPH}\n{_SPREAD}", links
            ),
        },
        ((50, 200, 2_000), "nodes"): {
            "maps order": lambda count, directory: [
                "maps",
                *_prepare_graph(["order"], count, directory),
            ],
            "kn.suggest_order": build_script("kn.suggest_order(graph)", _GRAPH, links),
        },
        ((25, 100, 1_000), "terms"): {
            "pathfinder": _prepare_ratings,
            "kn.read_proximities, kn.read_raters": build_script(_RATINGS, "", _prepare_ratings),
            "kn.pathfinder, kn.pathfinding": build_script(_RATERS, _RATINGS, _prepare_ratings),
        },
        ((1, 10_000, 100_000), "maps"): {
            "maps grow": _prepare_ensemble,
            "kn.grow_maps": build_script("kn.grow_maps(n, rng=1)"),
        },
        ((34, 200, 2_000), "concepts"): {
            "kn.ConceptMapGrowth, saved with figures": build_script(
                f"{_GROW}\nkn.save(result, 'out', figures='png')"
            ),
        },
        ((10, 30, 300), "maps"): {
            "maps fit": partial(_prepare_class, ["fit", "--seed", "1"]),
            "maps compare": partial(_prepare_class, ["compare", "--reference", "key.cxl"]),
            "kn.fit_maps": build_script("kn.fit_maps('class', rng=1)", "", maps),
            "kn.compare_maps": build_script("kn.compare_maps('class', 'key.cxl')", "", maps),
        },
    }
    return [
        case
        for (counts, unit), preparers in preparers_by_size.items()
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, counts, unit)
    ]
