"""Sanjosé, Vidal-Abarca and Padilla's example about heat, in CI and CECI.

python -m analysis.reproductions.ci_ceci
"""

import numpy as np
from numpy.typing import ArrayLike

import knownet as kn
from analysis.reproductions.table import Row, Verdict, print_rows

TITLE = "Construction-Integration and CECI (Sanjosé, Vidal-Abarca and Padilla)"

# The paper's figures, for T1 to T7, K1, K2 and INF1. Matrices are indexed [target, source].
W = [
    [1, 1, 1, 0, 1, 1, 0, 1, 1, 1],
    [1, 1, 1, 0, 1, 0, 0, 0, 1, 0],
    [1, 1, 1, 0, 1, 0, 0, 0, 0, 0],
    [0, 0, 0, 1, 1, 0, 0, 0, 0, 0],
    [1, 1, 1, 1, 1, 1, 0, 1, 1, 1],
    [1, 0, 0, 0, 1, 1, 1, 1, 0, 1],
    [0, 0, 0, 0, 0, 1, 1, 0, 0, 0],
    [1, 0, 0, 0, 1, 1, 0, 1, 1, -1],
    [1, 1, 0, 0, 1, 0, 0, 1, 1, 1],
    [1, 0, 0, 0, 1, 1, 0, -1, 1, 1],
]
A = [0.97, 0.66, 0.53, 0.2, 1, 0.66, 0.13, 0.57, 0.76, 0.57]
M = [
    [1.93, 1.64, 1.51, 0, 1.97, 1.64, 0, 0.55, 0.74, 0.55],
    [1.64, 1.44, 1.35, 0, 1.66, 0, 0, 0, 0.51, 0],
    [1.51, 1.35, 1.28, 0, 1.53, 0, 0, 0, 0, 0],
    [0, 0, 0, 1.04, 1.2, 0, 0, 0, 0, 0],
    [1.97, 1.66, 1.53, 1.2, 2, 1.66, 0, 0.57, 0.76, 0.57],
    [1.64, 0, 0, 0, 1.66, 1.43, 1.09, 0.38, 0, 0.38],
    [0, 0, 0, 0, 0, 1.09, 1.02, 0, 0, 0],
    [0.55, 0, 0, 0, 0.57, 0.38, 0, 0.33, 0.44, -0.33],
    [0.74, 0.51, 0, 0, 0.76, 0, 0, 0.44, 0.58, 0.44],
    [0.55, 0, 0, 0, 0.57, 0.38, 0, -0.33, 0.44, 0.33],
]
P = [
    [0, 0.02, 0.03, 0.02, 0.06, 0.04, 0.02, 0.05, 0.02, 0.02],
    [0.02, 0, 0.01, 0.01, 0.02, 0.02, 0.01, 0.02, 0.01, 0.01],
    [0.03, 0.02, 0, 0.02, 0.04, 0.03, 0.02, 0.03, 0.01, 0.02],
    [0.02, 0.01, 0.01, 0, 0.02, 0.02, 0.01, 0.02, 0.01, 0.01],
    [0.08, 0.04, 0.06, 0.04, 0, 0.08, 0.04, 0.09, 0.04, 0.04],
    [0.04, 0.02, 0.03, 0.02, 0.06, 0, 0.02, 0.05, 0.02, 0.02],
    [0.02, 0.01, 0.01, 0.01, 0.02, 0.02, 0, 0.02, 0.01, 0.01],
    [-0.01, 0, -0.01, 0, -0.02, -0.01, 0, 0, 0, -0.52],
    [0, 0, 0, 0, 0, 0, 0, 0, -0.01, 0],
    [0, 0, 0, 0, 0, 0, 0, -0.52, 0, 0],
]
READERS = {
    "Reader-1": {"prior_K1": 0.35, "prior_K2": 0.05},
    "Reader-2": {"prior_K1": 0.1, "prior_K2": 0.1},
}
FINAL = {
    "Reader-1": [0.48, 0.31, 0.4, 0.31, 0.61, 0.48, 0.31, 0.35, 0.22, 0.42],
    "Reader-2": [0.46, 0.28, 0.38, 0.28, 0.59, 0.46, 0.28, 0, 0.25, 0.54],
}
RECALL = {
    "Reader-1": [0.24, 0.05, 0.08, 0.05, 0.28, 0.24, 0.05, 0.44, 0.1, 0.09],
    "Reader-2": [0.22, 0.03, 0.06, 0.03, 0.25, 0.22, 0.03, 0.07, 0.16, 0.38],
}
INFERENCE = {"Reader-1": 0.612, "Reader-2": 0.701}
INHIBITION = {"Reader-1": -0.52, "Reader-2": -0.50}
WINNER_AND_LOSER = {"Reader-1": ("K1", "INF1"), "Reader-2": ("INF1", "K1")}


def compare_values(
    quantity: str, published: ArrayLike, computed: ArrayLike, tolerance: float, verdict: Verdict
) -> Row:
    """Return a row that passes if every entry of `computed` is within `tolerance`."""
    published, computed = np.asarray(published, dtype=float), np.asarray(computed, dtype=float)
    error = float(np.abs(published - computed).max())
    error_text = f"within {error:.3f}" if error else "all equal"
    if published.ndim == 0:
        cells = f"{published:g}", f"{computed:.3f}"
    elif published.size > 10:
        cells = f"{published.size} entries", error_text
    else:
        cells = format_vector(published), f"{format_vector(computed)} ({error_text})"
    return Row(quantity, *cells, verdict, error <= tolerance)


def format_vector(values: np.ndarray) -> str:
    """Return `values` to two decimals, as the paper prints them."""
    return " ".join(f"{value:.2f}" for value in values)


def compute_ci_rows() -> list[Row]:
    """Compare CI with the paper, which prints two decimals and gives no stopping criterion."""
    reader = kn.ConstructionIntegration(kn.sample("heat.csv")).run().learner
    return [
        compare_values("CI: connectivity W", W, reader.connectivity(), 0, "reproduced"),
        compare_values("CI: final activation", A, reader.activation, 0.006, "reproduced"),
        compare_values("CI: memory M", M, reader.memory, 0.006, "reproduced"),
    ]


def compute_ceci_rows(name: str) -> list[Row]:
    """Compare CECI with the paper's reader `name`.

    The tolerances state how close the printed constants come, not the paper's precision. A row
    that is not reproduced passes only while it keeps the documented value.
    """
    reader = kn.CECI(kn.sample("heat.csv"), **READERS[name]).run().learner
    recall, weights = reader.recall("heat"), reader.weights
    winner, loser = WINNER_AND_LOSER[name]
    published_recall, is_loser = np.array(RECALL[name]), recall.index == loser
    best, inhibition = recall.idxmax(), weights.loc["K1", "INF1"]

    approximate = [
        ("final activation", FINAL[name], reader.activation, 0.035),
        ("Y-connection", INFERENCE[name], reader.inference_weights["INF1"], 0.02),
        (f"recall, without {loser}", published_recall[~is_loser], recall[~is_loser], 0.04),
    ]
    # Each entry: the quantity, its published and computed values, and the documented value.
    not_reproduced = [(f"recall of {loser}", published_recall[is_loser].item(), recall[loser], 0)]
    if name == "Reader-1":
        is_other = np.array(P) > -0.5
        other_weights = weights.to_numpy()[is_other]
        approximate.append(("other weights", np.array(P)[is_other], other_weights, 0.025))
        # The initial weight of -0.5 is closer to the published one than the learned weight is.
        not_reproduced.append(("K1–INF1 weight", INHIBITION[name], inhibition, -0.562))
    else:
        approximate.append(("K1–INF1 weight", INHIBITION[name], inhibition, 0.005))

    prefix = f"CECI, {name}: "
    rows = [Row(f"{prefix}best recalled", winner, best, "reproduced", best == winner)]
    for quantity, published, computed, tolerance in approximate:
        row = compare_values(prefix + quantity, published, computed, tolerance, "approximate")
        rows.append(row)
    for quantity, published, computed, documented in not_reproduced:
        cells = prefix + quantity, f"{published:g}", f"{computed:.3f}"
        rows.append(Row(*cells, "not reproduced", bool(abs(computed - documented) < 0.001)))
    return rows


def compute_rows() -> list[Row]:
    """Return the published results beside knownet's."""
    return [
        *compute_ci_rows(),
        *(row for name in READERS for row in compute_ceci_rows(name)),
        Row.without_value(
            "CECI against two students' recall",
            "sensitivity 0.92, specificity 0.84, effectiveness 0.94",
            "the text and protocols are not in the paper",
        ),
        Row.without_value(
            "Detecting contradictions (Otero and Kintsch)",
            "CECI fits better than CI",
            "shown on a text written for this project; not fitted",
        ),
    ]


if __name__ == "__main__":
    with kn.quiet():
        print_rows(compute_rows())
