"""Cases for the memory, spaces, spreading activation, multiplication and sweeps."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import networkx as nx
import numpy as np
import pandas as pd

import knownet as kn
from analysis.benchmarks.cases import Case, build_script, build_sized_cases

_WORDS = np.array(["q" + "".join(letters) for letters in product(ascii_lowercase, repeat=3)])
_CUE, _RATED_WORDS = str(_WORDS[50]), _WORDS[:12]
_LEARN = """
with kn.Memory.open("new.memory", rng=1) as memory:
    for document in kn.read_corpus("corpus.jsonl").documents:
        memory.learn(document)
"""
_QUERY = f"""
memory, words = kn.Memory.load("knownet.memory"), {_RATED_WORDS.tolist()}
memory.associate(words[0]), memory.search(words[0]), memory.search(by="links"), memory.info()
memory.disambiguate(words[0], words[3:], words[1:3]), memory.taxonomy(), memory.get_weights(words)
memory.compare("ratings.csv", similarities=True), memory.export(words[0]), memory.feedback(1, 2)
memory.save("copy.memory")
"""
_SIMULATE = """
result = kn.AssociativeMemory("corpus.jsonl", rng=1, retrieved=0, links=5).run()
kn.save(result, "out")
for draw in kn.plot.memory.FIGURES.functions.values():
    kn.plot.save(draw(result), "figure.png")
"""
_TRAIN = "kn.train_space('corpus.jsonl').save('s'); kn.read_space('s').nearest('qaab')"
_CLASS = """
result = kn.Multiplication("full", learners=n, rng=1).run()
for draw in kn.plot.multiplication.FIGURES.functions.values():
    kn.plot.save(draw(result), "figure.png")
"""


def _write_corpus(document_count: int, directory: Path) -> Path:
    """Write documents of four paragraphs with 20 content words each, by Zipf's law."""
    shares = 1 / np.arange(10, 10 + len(_WORDS))
    words = np.random.default_rng(7).choice(
        _WORDS, (document_count, 4, 20), p=shares / shares.sum()
    )
    words[0, 0, 0] = _CUE
    lines = (json.dumps({"paragraphs": list(map(" and ".join, text))}) for text in words.tolist())
    (path := directory / "corpus.jsonl").write_text("\n".join(lines))
    return path


def _prepare_learning(options: Sequence[str], document_count: int, directory: Path) -> list[str]:
    return ["memory", "learn", str(_write_corpus(document_count, directory)), *options]


def _prepare_query(arguments: Sequence[str], document_count: int, directory: Path) -> list[str]:
    with kn.quiet(), kn.Memory.open(directory / "knownet.memory", rng=1, retrieved=0) as memory:
        memory.learn(_write_corpus(document_count, directory))
    ratings = np.random.default_rng(7).random((len(_RATED_WORDS),) * 2)
    pd.DataFrame(ratings + ratings.T, _RATED_WORDS, _RATED_WORDS).to_csv(directory / "ratings.csv")
    return ["memory", *arguments]


def _prepare_spreading(node_count: int, directory: Path) -> list[str]:
    links = nx.barabasi_albert_graph(node_count, 5, seed=7).edges
    rows = (f"w{u},w{v},{1 + (u + v) % 9}\n" for u, v in links)
    (directory / "words.csv").write_text("source,target,weight\n" + "".join(rows))
    return ["spread", "words.csv", "--undirected", "--start", "w7"]


def _prepare_multiplication(pupil_count: int, _: Path) -> list[str]:
    return ["multiply", "--learners", str(pupil_count), "--seed", "7"]


def _prepare_classification(pupil_count: int, directory: Path) -> list[str]:
    a, b = np.array(list(product(range(2, 10), repeat=2))).T
    operand_errors = np.random.default_rng(7).choice(
        [-1, 0, 1], (pupil_count, len(a)), p=[0.05, 0.9, 0.05]
    )
    rows = [["pupil", *map("{}x{}".format, a, b, strict=False)]]
    rows += [[f"p{i}", *map(str, row)] for i, row in enumerate((a * (b + operand_errors)).tolist())]
    (directory / "class.csv").write_text("\n".join(map(",".join, rows)))
    return ["multiply", "classify", "class.csv"]


def _prepare_sweep(run_count: int, _: Path) -> list[str]:
    return ["sweep", "concept_map", "--set", "decay=0.2..1:5", "--replicates", str(run_count // 5)]


def build_cases() -> list[Case]:
    queries = {
        "info": [],
        "associate": [_CUE],
        "search": [_CUE],
        "feedback": ["--accept", "1"],
        "disambiguate": [_CUE, *_WORDS[3:9], "--sense", _WORDS[1], "--sense", _WORDS[2]],
        "taxonomy": [],
        "compare": ["ratings.csv", "--similarities"],
        "export": [_CUE],
    }
    preparers_by_size = {
        ((30, 400, 4000), "documents"): {
            "memory learn": partial(_prepare_learning, []),
            "memory learn --out": partial(_prepare_learning, ["--out", "run"]),
            **{
                f"memory {name}": partial(_prepare_query, [name, *arguments])
                for name, arguments in queries.items()
            },
            "memory export, whole": partial(_prepare_query, ["export"]),
            "kn.read_corpus, kn.Memory learning one at a time": build_script(
                _LEARN, "", _write_corpus
            ),
            "kn.Memory, every query": build_script(_QUERY, "", partial(_prepare_query, [])),
            "kn.train_space, kn.read_space": build_script(_TRAIN, "", _write_corpus),
        },
        ((10, 100, 1000), "documents"): {
            "kn.AssociativeMemory, kn.save, kn.plot.memory": build_script(
                _SIMULATE, "", _write_corpus
            ),
        },
        ((50, 5000, 50_000), "nodes"): {"spread": _prepare_spreading},
        ((1, 10, 100), "pupils"): {"multiply": _prepare_multiplication},
        ((1, 2, 20), "pupils"): {"kn.Multiplication, kn.plot.multiplication": build_script(_CLASS)},
        ((30, 500, 5000), "pupils"): {
            "multiply classify": _prepare_classification,
            "kn.classify_answers": build_script(
                "kn.classify_answers('class.csv').tables", "", _prepare_classification
            ),
        },
        ((20, 200, 2000), "runs"): {"sweep": _prepare_sweep},
    }
    return [
        case
        for (counts, unit), preparers in preparers_by_size.items()
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, counts, unit)
    ]
