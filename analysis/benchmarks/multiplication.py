"""Training a pupil against scikit-learn's multi-layer perceptron, at the same shapes.

python -m analysis.benchmarks.multiplication

The peer gets its fastest settings: single precision, one batch, no shuffling and no momentum. It
minimises cross-entropy, the only loss that it offers for logistic outputs. Neither side's time
includes imports or compiling.
"""

import sys
import warnings
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import knownet as kn
from analysis.benchmarks.timing import measure_cpu_time, report_speedup
from knownet.models.multiplication.equations import encode_operands

ITERATIONS = 600
ROUNDS = 9


def run_model(problems: str) -> None:
    """Run the public model. Unlike the peer, it also learns the digits and runs 31 tests."""
    kn.Multiplication(problems, iterations=ITERATIONS, rng=0).run()


def fit_peer(inputs: np.ndarray, targets: np.ndarray, hidden_count: int) -> None:
    """Train scikit-learn's network for `ITERATIONS` iterations."""
    peer = MLPClassifier(
        (hidden_count,),
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=len(inputs),
        learning_rate_init=0.01,
        momentum=0,
        max_iter=ITERATIONS,
        n_iter_no_change=ITERATIONS,
        shuffle=False,
        random_state=0,
    )
    assert peer.fit(inputs, targets).n_iter_ == ITERATIONS


def benchmark_training(problems: str, target: float) -> bool:
    """Time both on `problems`, and return whether the speed-up reaches `target`."""
    model = kn.Multiplication(problems, rng=0)
    network = model.learner.network
    inputs = np.ascontiguousarray(
        encode_operands(network.state.operand_weights, network.test_operands)[:-1].T
    )
    targets = np.ascontiguousarray(model.targets["magnitude"].T)
    hidden_count = len(model.problems)
    jobs = partial(fit_peer, inputs, targets, hidden_count), partial(run_model, problems)
    # Alternating the jobs distributes any machine load over both.
    peer_seconds, model_seconds = np.min(
        [[measure_cpu_time(job, 1)[0] for job in jobs] for _ in range(ROUNDS)], 0
    )
    task = f"Training 20-{hidden_count}-108 on {len(inputs)} trials, {ITERATIONS} iterations"
    return report_speedup(task, "scikit-learn", peer_seconds, model_seconds, target)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    with kn.quiet():
        results = [benchmark_training("paper", 4), benchmark_training("full", 3)]
    sys.exit(not all(results))
