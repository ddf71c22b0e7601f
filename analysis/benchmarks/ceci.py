"""CECI's kernels against a plain loop over its equations, and the scaling of reading time.

python -m analysis.benchmarks.ceci [--full]

The plain loop takes minutes for the whole class, so it is timed on every twentieth reader and
scaled by their share of the iterations. ``--full`` times it on all readers.
"""

import copy
import sys
from typing import NamedTuple

import numpy as np

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.random_propositions import generate_propositions
from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.models.ceci import equations
from knownet.models.ceci.learner import CECIReader

VARIED_PARAMETERS = {
    "knowledge": lambda rng: rng.uniform(0, 2),
    "inference_skill": lambda rng: rng.uniform(0.3, 0.85),
    "tolerance": lambda rng: rng.uniform(0.0003, 0.0008),
}


class BaselineResult(NamedTuple):
    """The weights p, the recall from the model's cues, and the iteration count of reading."""

    weights: Floats
    recall: Floats
    iteration_count: int


def build_word_matrices(text: kn.Propositions) -> tuple[list[str], Mask, Floats]:
    """Return the words, which of them each proposition has, and the input t of each cycle."""
    words = list(dict.fromkeys(word for unit in text.units for word in unit.words))
    has_word = np.array([[word in unit.words for word in words] for unit in text.units])
    word_input = [
        [counts[word] / total for word in words]
        for counts in text.word_counts
        for total in [counts.total() or 1]
    ]
    return words, has_word, np.array(word_input)


def list_inferences(text: kn.Propositions, units: list[int]) -> Ints:
    """Return (i, j, k) as indices into `units` for each Y-connection that lies within them."""
    triples = [(i, *text.units[i].premises) for i in units if text.units[i].premises]
    rows = [[units.index(i) for i in triple] for triple in triples if set(triple) <= set(units)]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def run_baseline(reader: CECIReader) -> BaselineResult:
    """Repeat the run of a finished `reader` with `equations` on dense matrices.

    Only the membership of each cycle is taken from `reader`, so its selection is not timed.
    """
    text, params = reader.text, reader.params
    size, kinds = len(text.units), np.array([unit.kind for unit in text.units])
    words, has_word, word_input = build_word_matrices(text)
    prior = params.knowledge * np.array([params.priors.get(u.id, u.prior) for u in text.units])
    contradictory, established = np.zeros((2, size, size), dtype=bool)
    for i, j in text.contradictions:
        contradictory[i, j] = contradictory[j, i] = True
    trainable = ~contradictory & ~np.eye(size, dtype=bool) & (kinds != "INF")[:, None]
    formable = trainable & ~np.outer(kinds == "K", kinds == "K")
    word_weights, weights = params.word_weight * has_word, params.inhibition * contradictory
    inference_weights, activation = np.full(size, params.inference_skill), np.zeros(size)

    iteration_count = 0
    for cycle in reader.network.cycles:
        reading_index, cycle_index = divmod(cycle.step - 1, len(text.cycles))
        units, presented = np.array(cycle.units), np.flatnonzero(word_input[cycle_index])
        links, word_links = np.ix_(units, units), np.ix_(units, presented)
        inferences = list_inferences(text, list(cycle.units))
        inferred = units[inferences[:, 0]]
        inputs = equations.Inputs(word_input[cycle_index, presented], prior[units], inferences)
        masks = equations.LearningMasks(
            word=has_word[word_links],
            delta=formable[links] & ~established[links],
            hebb=trainable[links] & established[links],
            anti_hebb=contradictory[links],
        )
        state = equations.Variables(
            activation[units] * np.isin(units, cycle.carried),
            word_weights[word_links],
            weights[links],
            inference_weights[inferred],
        )
        fixed_count = params.reread_iterations if reading_index else params.iterations
        for iteration in range(1, (fixed_count or params.max_iterations) + 1):
            previous = state.activation
            state = equations.run_iteration(state, inputs, masks, params, iteration)
            change = state.activation - previous
            if not fixed_count and (change @ change) ** 0.5 < params.tolerance:
                break
        iteration_count += iteration
        word_weights[word_links] = equations.apply_external_decay(
            word_weights[word_links],
            state.word_weights - word_weights[word_links],
            params.external_decay,
        )
        activation[units], weights[links] = state.activation, state.weights
        inference_weights[inferred] = state.inference_weights
        established[links] |= formable[links]

    cue_input = word_input.sum(axis=0) / np.maximum(np.count_nonzero(word_input, axis=0), 1)
    cue_input *= np.isin(words, list(reader.model.cues.words))
    inferences = list_inferences(text, list(range(size)))
    state = equations.Variables(
        activation, word_weights, weights, inference_weights[inferences[:, 0]]
    )
    recall = equations.compute_recall(state, equations.Inputs(cue_input, prior, inferences), params)
    return BaselineResult(weights, recall, iteration_count)


def benchmark_class(sample_interval: int, target: float) -> bool:
    """Time 200 readers from the propositions to their cued recall, against `run_baseline`."""
    text = generate_propositions(300)

    def run_class() -> list[CECIReader]:
        model = kn.CECI(text, learners=200, vary=VARIED_PARAMETERS, rng=0)
        model.run()
        for reader in model.learners:
            reader.recall()
        return model.learners

    seconds, readers = measure_cpu_time(run_class)
    sample = readers[::sample_interval]
    sample_seconds, baselines = measure_cpu_time(
        lambda: [run_baseline(reader) for reader in sample], 1
    )
    error = max(
        np.abs(baseline.recall - reader.recall()).max()
        for baseline, reader in zip(baselines, sample, strict=True)
    )
    iteration_count = sum(reader.summary()["total_iterations"] for reader in readers)
    scale = iteration_count / sum(baseline.iteration_count for baseline in baselines)
    print(
        f"{iteration_count:,} iterations. The plain loop was timed on {len(sample)} readers, "
        f"whose recall differs from the kernel's by at most {error:.1g}."
    )
    task = "200 readers, 300 propositions"
    return report_speedup(task, "plain", sample_seconds * scale, seconds, target) and error < 1e-4


def benchmark_scaling(model_class: type[kn.Simulation], max_exponent: float) -> bool:
    """Fit time ∝ length^exponent, and return whether the exponent is at most `max_exponent`."""
    lengths = [1_000, 4_000, 16_000]
    # Each run gets a copy, since the cycles of a short text are cached between its models.
    times = [
        measure_cpu_time(lambda text=text: model_class(copy.copy(text), rng=0).run().summary, 2)[0]
        for text in map(generate_propositions, lengths)
    ]
    exponent = np.polyfit(np.log(lengths), np.log(times), 1)[0]
    timings = ", ".join(f"{n:,} in {t:.2g} s" for n, t in zip(lengths, times, strict=True))
    passed = bool(exponent <= max_exponent)
    print(
        f"{model_class.__name__}: {timings}; exponent {exponent:.2f} "
        f"(at most {max_exponent}: {'met' if passed else 'MISSED'})"
    )
    return passed


if __name__ == "__main__":
    with kn.quiet():
        kn.CECI().run().learner.recall()  # compiles or loads the kernels
        checks = [
            benchmark_class(1 if "--full" in sys.argv else 20, target=20),
            benchmark_scaling(kn.CECI, max_exponent=1.2),
            benchmark_scaling(kn.ConstructionIntegration, max_exponent=1.2),
        ]
    sys.exit(not all(checks))
