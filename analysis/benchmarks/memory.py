"""Learning all 9,805 Reuters stories against a plain loop, at ten times the size, and querying.

python -m analysis.benchmarks.memory
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.memory_data import get_corpus_path
from knownet.io.documents.corpus import Document
from knownet.models.memory import equations
from knownet.text.vocabulary import STOP_WORDS

MAX_SLOWDOWN = 1.5  # of the time per document, at ten times the corpus


def report_check(text: str, met: bool) -> bool:
    print(f"{text}: {'met' if met else 'MISSED'}")
    return met


def train_memory(texts: list[Document], **settings: int) -> kn.Memory:
    memory = kn.Memory(rng=0, **settings)
    memory.learn(texts, again=True)
    return memory


def learn_with_equations(texts: list[Document]) -> nx.Graph:
    """Return long-term memory from a plain loop over `equations`, without retrieval.

    The weights are in a NetworkX graph, since a dense matrix of the vocabulary would not fit.
    """
    rng, long_term = np.random.default_rng(0), nx.Graph()
    for text in texts:
        tokens = [re.findall(r"\b[a-z][a-z0-9]{2,}", part.lower()) for part in text.paragraphs]
        paragraphs = [[word for word in part if word not in STOP_WORDS] for part in tokens]
        words, incidence = equations.build_incidence(paragraphs)
        adjacency = equations.grow_working_memory(equations.compute_fitness(incidence), 5, rng)
        long_term.add_nodes_from(words)
        for j, i in np.argwhere(adjacency).tolist():
            if long_term.has_edge(words[j], words[i]):
                long_term[words[j]][words[i]]["weight"] += 1
            else:
                long_term.add_edge(words[j], words[i], weight=1)
    return long_term


def benchmark_against_equations(texts: list[Document]) -> list[bool]:
    """Time both implementations from the stories' text to a long-term memory."""
    train_memory(texts[:10])  # load the compiled loops
    baseline_seconds, graph = measure_cpu_time(
        lambda: learn_with_equations(texts), repeats=1 if len(texts) > 100 else 5
    )
    baseline_link_count = graph.number_of_edges()
    del graph
    seconds, memory = measure_cpu_time(lambda: train_memory(texts, retrieved=0))
    mesa_seconds, _ = measure_cpu_time(
        lambda: kn.AssociativeMemory(texts, rng=0, retrieved=0, again=True).run()
    )
    retrieval_seconds, _ = measure_cpu_time(lambda: train_memory(texts), repeats=2)
    link_count, slowdown = memory.info()["edges"], retrieval_seconds / seconds
    return [
        report_speedup(
            f"Learning {len(texts):,} stories", "plain loop", baseline_seconds, seconds, 40
        ),
        report_speedup(
            "The same, stepped and recorded by Mesa",
            "plain loop",
            baseline_seconds,
            mesa_seconds,
            40,
        ),
        report_check(
            f"  links: {baseline_link_count:,} and {link_count:,}, within 1%",
            abs(link_count / baseline_link_count - 1) < 0.01,
        ),
        report_check(
            f"With retrieval: {retrieval_seconds:.3g} s, {slowdown:.1f} times that (limit 20)",
            slowdown <= 20,
        ),
    ]


def replicate_corpus(texts: list[Document]) -> list[Document]:
    """Return ten copies of `texts`, nine of them with a distinct suffix on the rare words.

    The vocabulary and the links of common words then keep growing, as they do in real text.
    """
    state = train_memory(texts, retrieved=0).state
    words, strength = state.vocabulary.words, state.long_term.strength
    rare = {word for word, s in zip(words, strength, strict=True) if s < 30}

    def suffix_rare_words(paragraph: str, suffix: str) -> str:
        parts = paragraph.split()
        return " ".join(p + suffix if p.lower() in rare else p for p in parts)

    return texts + [
        Document(text.name, tuple(suffix_rare_words(p, f"x{copy_index}") for p in text.paragraphs))
        for copy_index in range(9)
        for text in texts
    ]


def benchmark_scaling(texts: list[Document]) -> list[bool]:
    replicated, results = replicate_corpus(texts), []
    for retrieved in (0, 5):
        base_seconds, _ = measure_cpu_time(
            lambda r=retrieved: train_memory(texts, retrieved=r), repeats=1
        )
        scaled_seconds, memory = measure_cpu_time(
            lambda r=retrieved: train_memory(replicated, retrieved=r), repeats=1
        )
        info = memory.info()
        text = (
            f"Retrieving {retrieved}: {base_seconds / len(texts) * 1e6:.0f} µs a story, and "
            f"{scaled_seconds / len(replicated) * 1e6:.0f} µs at ten times the corpus "
            f"({info['nodes']:,} words, {info['edges']:,} links; limit {MAX_SLOWDOWN} times)"
        )
        results.append(report_check(text, scaled_seconds / 10 / base_seconds <= MAX_SLOWDOWN))
    return results


def measure_command(*arguments: str | Path) -> tuple[float, float]:
    """Return the CPU seconds and peak gigabytes of one ``knownet memory`` command."""
    words = [sys.executable, "-m", "knownet", "memory", *arguments]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"knownet memory {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def benchmark_commands(corpus: Path) -> list[bool]:
    with tempfile.TemporaryDirectory() as directory:
        memory = Path(directory, "reuters.memory")
        seconds, gigabytes = measure_command("learn", corpus, "--again", "--memory", memory)
        query_seconds = min(
            measure_command("associate", "coffee", "--memory", memory)[0] for _ in range(3)
        )
    return [
        report_check(f"memory learn: {seconds:.1f} s, {gigabytes:.2f} GB (limit 1)", gigabytes < 1),
        report_check(
            f"memory associate: {query_seconds:.2f} s from start to finish (limit 2)",
            query_seconds <= 2,
        ),
    ]


if __name__ == "__main__":
    reuters = get_corpus_path("reuters_modapte.jsonl.xz")
    results = benchmark_commands(
        reuters
    )  # first: a child's peak memory includes its parent's at the start
    with kn.quiet():
        stories = kn.read_corpus(reuters).documents
        benchmark_against_equations(stories[:10])  # The smallest size does not set the exit status.
        results += benchmark_against_equations(stories) + benchmark_scaling(stories)
    sys.exit(not all(results))
