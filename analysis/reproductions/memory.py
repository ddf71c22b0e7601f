"""Dragoni et al. (2004): degree exponent, small-world statistics, coherence, and human norms.

    python -m analysis.reproductions.memory

The paper does not identify its texts, so 100 Reuters stories and two medical articles are used.
"""

from collections import Counter

import networkx as nx
import numpy as np

import knownet as kn
from analysis.memory_data import (
    compute_auc,
    format_mean_sd,
    get_corpus_path,
    load_documents,
    load_usf_pairs,
    shuffle_words,
)
from analysis.reproductions.table import Row, print_rows
from knownet.graphs.pathfinding import coherence
from knownet.graphs.power_law import log_log_exponent
from knownet.io.documents.corpus import Document
from knownet.models.memory import equations
from knownet.models.memory.network import MemoryState
from knownet.text.vocabulary import Vocabulary

TITLE = "Dragoni et al. (2004): working and long-term memory"
SEEDS, COHERENCE_SEEDS = range(10), range(30)


def train_memory(texts: list[Document], seed: int, **settings: float) -> kn.Memory:
    """Return a memory that has learned `texts`."""
    memory = kn.Memory(rng=seed, **settings)
    memory.learn(texts)
    return memory


def grow_merged_memory(texts: list[Document], seed: int, directed: bool = False) -> nx.Graph:
    """Return the working memory of all `texts` read as one document."""
    paragraphs = [paragraph for text in texts for paragraph in text.paragraphs]
    model = kn.AssociativeMemory([paragraphs], rng=seed, retrieved=0, directed=directed)
    model.step()
    return model.working_memory()


def fit_exponent(graph: nx.Graph | np.ndarray) -> float:
    """Return the maximum-likelihood exponent of a graph or of its degrees."""
    return kn.metrics.degree_exponent(graph)["exponent"]


def fit_control_exponents(texts: list[Document]) -> list[float]:
    """Return the exponents of attachment without the degree, and with equal fitness."""
    split = Vocabulary().split
    _, incidence = equations.build_incidence([split(p) for text in texts for p in text.paragraphs])
    fitness, rng = equations.compute_fitness(incidence), np.random.default_rng(0)
    controls = (
        equations.grow_working_memory(fitness, 5, rng, attachment_rule=lambda u, _: u / u.sum()),
        equations.grow_working_memory(np.sign(fitness), 5, rng),
    )
    return [fit_exponent(adjacency.sum(axis=0) + adjacency.sum(axis=1)) for adjacency in controls]


def check_exponents(texts: list[Document]) -> list[Row]:
    """Return the rows for the degree exponent of working memory."""
    graphs = [grow_merged_memory(texts, seed) for seed in SEEDS]
    undirected = [fit_exponent(graph) for graph in graphs]
    directed = [fit_exponent(grow_merged_memory(texts, seed, directed=True)) for seed in SEEDS]
    shuffled = [fit_exponent(grow_merged_memory(shuffle_words(texts, s), s)) for s in SEEDS]
    slopes = [np.mean([log_log_exponent(graph, k) for graph in graphs]) for k in (1, 5)]
    without_degree, without_fitness = fit_control_exponents(texts)
    return [
        Row(
            "Degree exponent of one working memory of 100 Reuters stories, maximum likelihood",
            "3.2657",
            f"{format_mean_sd(undirected)}; controls: {without_degree:.1f} without the degree, "
            f"{without_fitness:.2f} with equal fitness. Shuffled words give "
            f"{format_mean_sd(shuffled)}, so it tests the mechanism, not meaning",
            "approximate",
            3.1 <= np.mean(undirected) <= 3.4
            and without_degree > 3.8
            and without_fitness < 2.8
            and 2.8 <= np.mean(shuffled) <= 3.8,
        ),
        Row(
            "The same by the paper's method, a log-log slope",
            "3.2657",
            f"{slopes[0]:.2f} over all degrees, {slopes[1]:.2f} from degree 5",
            "not reproduced",
            1.8 <= slopes[0] <= 2.2 and 2.6 <= slopes[1] < 3.1,
        ),
        Row(
            "The same with directed links, maximum likelihood",
            "not in the available text",
            format_mean_sd(directed),
            "data unavailable",
            3.2 <= np.mean(directed) <= 3.7,
        ),
    ]


def check_small_world(name: str, graph: nx.Graph) -> Row:
    """Compare the path length and clustering of `graph` with those of a random graph."""
    actual = kn.metrics.summary(graph)
    control = kn.metrics.summary(nx.gnm_random_graph(actual["nodes"], actual["edges"], seed=0))
    return Row(
        f"Small world: {name}",
        "short paths, high clustering; the figures are not in the available text",
        f"{actual['nodes']:,} words, degree {actual['degree']:.1f}, path length "
        f"{actual['path_length']:.2f}, clustering {actual['clustering']:.2f}, exponent "
        f"{fit_exponent(graph):.2f}; random graph: {control['path_length']:.2f} and "
        f"{control['clustering']:.3f}",
        "approximate",
        actual["largest_component_share"] > 0.95
        and 0.8 < actual["path_length"] / control["path_length"] < 1.2
        and actual["clustering"] > 5 * control["clustering"],
    )


def measure_coherence(texts: list[Document], shuffle: bool) -> dict[int | None, list[float]]:
    """Return each run's coherence over the 40 and 100 most frequent words, and all (None)."""
    split = Vocabulary().split
    counts = Counter(word for text in texts for p in text.paragraphs for word in split(p))
    words = [word for word, _ in counts.most_common()]
    results: dict[int | None, list[float]] = {40: [], 100: [], None: []}
    for seed in COHERENCE_SEEDS:
        memory = train_memory(shuffle_words(texts, seed) if shuffle else texts, seed)
        weights = memory.get_weights(words).to_numpy()
        for size, values in results.items():
            block = weights[:size, :size]
            values.append(coherence(block.max() - block))
    return results


def check_coherence(name: str, texts: list[Document], is_calibrated: bool) -> Row:
    """Compare coherence with the published value and with that of shuffled text."""
    actual, control = measure_coherence(texts, False), measure_coherence(texts, True)
    gain = {size: np.mean(actual[size]) - np.mean(control[size]) for size in actual}
    cells = "; ".join(
        f"{size or 'all'} words {format_mean_sd(actual[size], 3)} "
        f"(shuffled {np.mean(control[size]):.3f})"
        for size in actual
    )
    if is_calibrated:
        cells += ". The match depends on the article, the words scored and β"
        in_range = 0.38 <= np.mean(actual[40]) <= 0.52 and gain[40] >= 0.2
    else:
        in_range = all(0.12 <= np.mean(values) <= 0.32 for values in actual.values())
    return Row(
        f"Coherence over 30 runs, {name} article",
        "0.45",
        cells,
        "calibrated" if is_calibrated else "not reproduced",
        in_range and gain[None] > 0.01,
    )


def check_human_norms() -> Row:
    """Score the USF pairs. Rare words seldom co-occur, so the check needs 20 occurrences."""
    texts = load_documents("train") + load_documents("test")
    state, control = (train_memory(corpus, 0).state for corpus in (texts, shuffle_words(texts, 0)))
    tokens = np.concatenate([document.tokens for document in state.documents.entries])
    counts = dict(zip(state.vocabulary.words, np.bincount(tokens[tokens >= 0]), strict=True))
    pairs = load_usf_pairs()[["cue", "target"]]
    pair_counts = pairs.map(lambda word: counts.get(word, 0)).min(axis=1)

    def score_pairs(state: MemoryState, min_count: int) -> float:
        word_ids = pairs[pair_counts >= min_count].map(state.vocabulary.numbers.get)
        cues, targets = word_ids.to_numpy(np.int32).T.copy()
        permuted = np.random.default_rng(0).permutation(targets)
        return compute_auc(*(state.long_term.lookup_weights(cues, t) for t in (targets, permuted)))

    auc, control_auc = score_pairs(state, 20), score_pairs(control, 20)
    return Row(
        "Weights from all of Reuters tell people's associations (USF) from re-paired ones, AUC",
        "planned, not done",
        f"{auc:.3f} on {(pair_counts >= 20).sum():,} pairs of words that occur 20 times (shuffled "
        f"text {control_auc:.3f}); {score_pairs(state, 1):.3f} on all {(pair_counts >= 1).sum():,} "
        f"({score_pairs(control, 1):.3f})",
        "data unavailable",
        auc >= 0.55 and abs(control_auc - 0.5) <= 0.02,
    )


@kn.quiet()
def compute_rows() -> list[Row]:
    """Return all rows of this table."""
    news, weight_loss, acupuncture = (
        kn.read_corpus(get_corpus_path(name)).documents
        for name in ("reuters100.jsonl", "medical_weightloss.json", "medical_acupuncture.json")
    )
    normed = load_usf_pairs().query("normed == 1 and cue != target")
    graphs = {
        "long-term memory of 100 Reuters stories": train_memory(news, 0).export(),
        "long-term memory of the weight-loss article": train_memory(weight_loss, 0).export(),
        "people's associations (USF)": nx.from_pandas_edgelist(normed, "cue"),
    }
    return [
        *check_exponents(news),
        *(check_small_world(name, graph) for name, graph in graphs.items()),
        check_coherence("weight-loss", weight_loss, is_calibrated=True),
        check_coherence("acupuncture", acupuncture, is_calibrated=False),
        check_human_norms(),
    ]


if __name__ == "__main__":
    print_rows(compute_rows())
