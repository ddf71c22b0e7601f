"""Networks from fluency lists, association responses and essays, and the comparison of groups."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

import knownet as kn
from analysis.benchmarks.cases import Case, build_script, build_sized_cases

_SIMULATE = "kn.simulate_fluency(graph, n, 35, rng=1)"
_GRAPH = "import networkx as nx\ngraph = nx.connected_watts_strogatz_graph(2000, 6, 0.1, seed=1)"


def _prepare_lists(command: Sequence[str], list_count: int, directory: Path) -> list[str]:
    graph = nx.powerlaw_cluster_graph(100 + 2 * list_count, 3, 0.6, seed=list_count)
    rows = (
        f"p{number},{'ab'[number % 2]},word {item}\n"
        for number, items in enumerate(kn.simulate_fluency(graph, list_count, 35, rng=1))
        for item in items
    )
    (directory / "lists.csv").write_text("participant,group,item\n" + "".join(rows))
    return ["network", command[0], "lists.csv", *command[1:]]


def _prepare_trials(trial_count: int, directory: Path) -> list[str]:
    rng, cue_count = np.random.default_rng(trial_count), trial_count // 50
    cues = rng.integers(cue_count, size=trial_count)
    responses = (cues[:, None] * 7 + rng.zipf(1.6, (trial_count, 3))) % (3 * cue_count)
    rows = (f"w{cue},w{a},w{b},w{c}\n" for cue, (a, b, c) in zip(cues, responses, strict=True))
    (directory / "trials.csv").write_text("cue,R1,R2,R3\n" + "".join(rows))
    return ["network", "associations", "trials.csv"]


def _prepare_essay(word_count: int, directory: Path) -> list[str]:
    rng, term_count = np.random.default_rng(word_count), min(word_count // 25, 2_000)
    sentences = (
        f"The concept t{a} depends on concept t{b} in t{c} ways." + (" " if index % 8 else "\n\n")
        for index, (a, b, c) in enumerate(rng.integers(term_count, size=(word_count // 10, 3)))
    )
    (directory / "essay.txt").write_text("".join(sentences))
    (directory / "terms.txt").write_text("".join(f"concept t{i}\n" for i in range(term_count)))
    return ["network", "text", "essay.txt", "--terms", "terms.txt"]


def build_cases() -> list[Case]:
    lists = partial(_prepare_lists, [""])
    preparers_by_size = {
        ((30, 100, 1_000), "lists"): {
            "network fluency": partial(_prepare_lists, ["fluency"]),
            "kn.build_fluency_network, pathfinder": build_script(
                "kn.build_fluency_network('lists.csv', 'pathfinder')", "", lists
            ),
            "network compare": partial(_prepare_lists, ["compare", "--seed", "1"]),
            "kn.compare_groups, tmfg": build_script(
                "kn.compare_groups('lists.csv', method='tmfg', rng=1)", "", lists
            ),
            "kn.simulate_fluency": build_script(_SIMULATE, _GRAPH),
        },
        ((3, 30, 300), "lists"): {
            "network fluency --method uinvite": partial(
                _prepare_lists, ["fluency", "--method", "uinvite"]
            ),
        },
        ((500, 5_000, 500_000), "words"): {
            "network text": _prepare_essay,
            "kn.build_text_network": build_script(
                "kn.build_text_network('essay.txt', 'terms.txt')", "", _prepare_essay
            ),
        },
        ((600, 30_000, 300_000), "trials"): {
            "network associations": _prepare_trials,
            "kn.build_association_network": build_script(
                "kn.build_association_network('trials.csv')", "", _prepare_trials
            ),
        },
    }
    return [
        case
        for (counts, unit), preparers in preparers_by_size.items()
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, counts, unit)
    ]
