"""Reading models at the papers' size, with their summaries, against a plain loop.

python -m analysis.benchmarks.small_runs
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

import knownet as kn
from analysis.benchmarks.ceci import run_baseline
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from analysis.random_propositions import generate_propositions
from knownet.graphs.arrays import Floats
from knownet.models.construction_integration import equations as ci
from knownet.models.construction_integration.learner import CIReader
from knownet.models.landscape.equations import simulate_reading

UNITS_PER_CYCLE = 4


def benchmark_landscape(unit_count: int, reader_count: int) -> bool:
    """Time both from the cosines to the mean strength; return whether speed and accuracy pass."""
    rng = np.random.default_rng(0)
    vectors = rng.normal(0.4, 1, (unit_count, 30))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T
    cycles = np.arange(unit_count).reshape(-1, UNITS_PER_CYCLE).tolist()
    text = kn.Text.from_cycles([[f"unit{i}" for i in units] for units in cycles])
    decays = rng.uniform(0.05, 0.5, reader_count).tolist()

    def run_model() -> float:
        model = kn.Landscape(text, similarity=cosines, vary={"decay": decays}, rng=1)
        return float(model.run().summary["mean_strength"])

    def run_loop() -> float:
        parameter_sets = (kn.LandscapeParameters(decay=decay) for decay in decays)
        matrices = (simulate_reading(cosines, cycles, params)[1] for params in parameter_sets)
        return float(np.mean([matrix.sum() - matrix.trace() for matrix in matrices])) / unit_count

    repeats = 50 if reader_count == 1 else 3
    model_seconds, strength = measure_cpu_time(run_model, repeats)
    loop_seconds, expected = measure_cpu_time(run_loop, repeats)
    task = f"LS-R, {reader_count} reader(s) of {unit_count} units"
    is_met = report_speedup(task, "plain loop", loop_seconds, model_seconds, 1)
    error = abs(strength / expected - 1)
    print(f"  relative error in mean strength: {error:.1e}")
    return is_met and error < 1e-5


def run_ci_loop(reader: CIReader) -> Floats:
    """Return the diagonal of M from a loop over CI's equations, in the cycles of `reader`."""
    text, params, size = reader.text, reader.params, len(reader.text.units)
    kinds = np.array([unit.kind for unit in text.units])
    contradictory, has_shared_cycle = np.zeros((2, size, size), dtype=bool)
    for i, j in text.contradictions:
        contradictory[i, j] = contradictory[j, i] = True
    memory, activation = np.zeros((size, size)), np.zeros(size)
    for cycle in reader.network.cycles:
        units = list(cycle.units)
        links, is_knowledge, is_text = (
            np.ix_(units, units),
            kinds[units] == "K",
            kinds[units] == "T",
        )
        w = ci.build_connectivity(
            [set(text.units[i].concepts) for i in units], contradictory[links]
        )
        w = ci.scale_knowledge_links(w, is_knowledge[:, None] | is_knowledge, params.knowledge)
        activation[list(cycle.new)] = kinds[list(cycle.new)] == "T"
        a = ci.integrate_activation(w, activation[units], params.tolerance, params.max_iterations)[
            0
        ]
        is_textbase = np.outer(is_text, is_text) & ~has_shared_cycle[links]
        memory[links] += ci.compute_memory_change(w, a, is_textbase)
        activation[units], has_shared_cycle[links] = a, True
    return memory.diagonal()


def benchmark_propositional(
    model_class: type[kn.Simulation], run_loop: Callable[..., Floats], count: int, reader_count: int
) -> bool:
    """Time both up to the predicted recall. The loop is given each cycle's propositions."""
    text = generate_propositions(count)
    knowledge = np.random.default_rng(0).uniform(0.2, 2, reader_count).tolist()

    def run_model() -> kn.Result:
        result = model_class(text, vary={"knowledge": knowledge}, rng=1).run()
        assert result.summary
        return result

    model_seconds, result = measure_cpu_time(run_model, 50 if reader_count == 1 else 3)
    sample = result.model.learners[::20]  # The loop's time is scaled up from these readers.
    loop_seconds, expected = measure_cpu_time(lambda: [run_loop(reader) for reader in sample])
    task = f"{model_class.__name__}, {reader_count} reader(s) of {count} propositions"
    loop_seconds *= reader_count / len(sample)
    is_met = report_speedup(task, "plain loop", loop_seconds, model_seconds, 1)
    error = np.abs(np.array([reader.compute_recall_values() for reader in sample]) - expected).max()
    print(f"  largest error in recall: {error:.1e}")
    return is_met and error < 1e-4


if __name__ == "__main__":
    benchmarks = [
        benchmark_landscape,
        partial(benchmark_propositional, kn.ConstructionIntegration, run_ci_loop),
        partial(benchmark_propositional, kn.CECI, lambda reader: run_baseline(reader).recall),
    ]
    results = []
    with kn.quiet():
        for benchmark, reader_count in product(benchmarks, (1, 200)):
            benchmark(40, reader_count)  # The smallest size does not set the exit status.
            results.append(benchmark(100, reader_count))
    sys.exit(not all(results))
