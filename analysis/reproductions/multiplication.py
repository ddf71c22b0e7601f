"""Christianson and Becker's Tables 1 and 2 and Figures 3 and 4, against 100 simulated pupils.

python -m analysis.reproductions.multiplication

The accepted ranges surround the results of an independent implementation of the same model, for
the mean of 20 pupils. Each excludes chance, and the paper's value if that is not reproduced.
"""

import numpy as np

import knownet as kn
from analysis import multiplication_search as search
from analysis.reproductions.table import Row, print_rows
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.problems import Problems
from knownet.models.multiplication.trials import Trials
from knownet.utils.threads import apply_blas_limit

TITLE = "Christianson and Becker (1998): associative multiplication"

# The wrong answers of Table 2, by operands; the rest of each problem's ten trials are right.
# fmt: off
TABLE_2 = {
    (3, 8): [21, 21, 64], (3, 9): [21], (4, 2): [10], (4, 5): [30], (4, 6): [20, 20, 20, 35],
    (4, 8): [22], (4, 9): [21, 30], (5, 2): [30], (5, 7): [30, 30, 30, 30, 42],
    (5, 8): [30, 30, 30, 30, 30, 30, 34, 34, 35], (6, 3): [12, 24, 24, 24, 24, 28],
    (6, 4): [18, 18, 18], (6, 6): [42], (6, 7): [32, 49],
    (6, 8): [40, 42, 44, 44, 44, 49, 49, 64, 64], (7, 3): [24, 24], (7, 4): [22, 32],
    (7, 5): [30], (7, 6): [49], (7, 7): [29, 42, 42, 52], (7, 8): [64, 64, 64, 64, 64],
    (8, 3): [21, 34], (8, 4): [64], (8, 6): [42, 44, 44, 44, 44, 46, 49, 49, 49, 56],
    (8, 7): [46, 49, 49, 52, 62, 64, 64], (8, 8): [54],
}
# fmt: on

#: By iterations: the paper's errors and slope, and the range for our errors.
TABLE_1 = {200: (114, 1.9, (95, 123)), 400: (85, 3.6, (63, 82)), 600: (65, 1.1, (52, 70))}
#: By error type, at 400 iterations: the paper's percentage, and the accepted range.
SHARES = ((65.9, 44, 57), (20.0, 21, 35), (7.1, 5, 14), (7.1, 9, 20))
#: For each of `search.BEST_VARIANTS`: percent operand errors and close misses at 400 iterations.
VARIANT_SHARES = ((54, 27), (56, 24), (68, 11))


def build_table_2() -> Trials:
    """Return the paper's 320 trials."""
    paper = Problems.from_input("paper")
    answers = [
        (TABLE_2.get((a, b), []) + [correct] * 10)[:10]
        for a, b, correct in zip(paper.a, paper.b, paper.correct, strict=True)
    ]
    columns = np.repeat([paper.a, paper.b, paper.correct], 10, axis=1)
    return Trials(*columns, np.ravel(answers), taxonomy.PAPER_TABLES)


def compute_simulated_rows(pupil_count: int, seed: int, **settings: object) -> list[Row]:
    """Return the rows that come from training a class of `pupil_count` pupils."""
    model = kn.Multiplication(learners=pupil_count, iterations=600, rng=seed, frames=1, **settings)
    rows, tests = [], {}
    for iterations, (errors, slope, (low, high)) in TABLE_1.items():
        while model.steps < iterations:
            model.step()
        tests[iterations] = [pupil.run_test() for pupil in model.learners]
        error_counts = [test.counts.sum() for test in tests[iterations]]
        mean, (lower, upper) = np.mean(error_counts), np.percentile(error_counts, [2.5, 97.5])
        computed = f"{mean:.1f} (95% of pupils: {lower:.0f} to {upper:.0f})"
        name = f"Errors in 320 trials, {iterations} iterations"
        rows.append(Row(name, str(errors), computed, "calibrated", low <= mean <= high))
        fitted = Trials.concatenate(tests[iterations]).size_effect[0]
        name = f"Problem-size slope, {iterations} iterations"
        rows.append(Row(name, str(slope), f"{fitted:.1f}", "approximate", 1 <= fitted <= 5))

    pooled = Trials.concatenate(tests[400])
    shares = taxonomy.compute_percentages(pooled.counts)
    verdicts = "not reproduced", "not reproduced", "approximate", "not reproduced"
    for name, share, (paper, low, high), verdict in zip(
        taxonomy.OUTCOME_LABELS, shares, SHARES, verdicts, strict=False
    ):
        name = f"{name} errors, 400 iterations"
        rows.append(Row(name, f"{paper}%", f"{share:.1f}%", verdict, low <= share <= high))
    distance = taxonomy.compute_human_distance(pooled.counts)
    distinct = np.mean([test.tally.distinct_answers for test in tests[400]])
    digit_accuracy = np.mean([pupil.digit_accuracy for pupil in model.learners])
    correlation = np.corrcoef(pooled.percent_wrong, build_table_2().percent_wrong)[0, 1]
    # fmt: off
    return [
        *rows,
        Row("Operation errors", "none", f"{shares[4]:.2f}%", "reproduced", shares[4] < 0.3),
        Row("Distance from adults' shares (chance: 43.8)", "4", f"{distance:.1f}",
            "not reproduced", 12 < distance < 30),
        Row("Distinct answers a problem", "2.56", f"{distinct:.2f}", "calibrated",
            2.1 <= distinct <= 2.6),
        Row("Which problems are hard", "Table 2", f"r = {correlation:.2f}", "not reproduced",
            0.1 < correlation < 0.45),
        Row("Digits read right at 7.5% noise", "near-perfect", f"{digit_accuracy:.1%}",
            "reproduced", digit_accuracy >= 0.97),
    ]
    # fmt: on


def compute_table_2_rows() -> list[Row]:
    """Return the rows that apply the error classifier and the regression to Table 2."""
    trials = build_table_2()
    counts, (slope, intercept) = trials.counts[:4].tolist(), trials.size_effect
    line = f"{slope:.2f}x − {-intercept:.1f}"
    # fmt: off
    return [
        Row("Table 2's errors: operand/close miss/table/non-table", "56/17/6/6",
            "/".join(map(str, counts)), "approximate", counts == [56, 15, 6, 8]),
        Row("Table 2's problem-size line", "3.6x − 13", line, "approximate",
            np.allclose((slope, intercept), (3.685, -15.01), rtol=0, atol=0.01)),
    ]
    # fmt: on


@apply_blas_limit()
def compute_variant_rows() -> list[Row]:
    """Return the rows for the search's best variants, run on held-out seeds."""
    rows = []
    for (name, variant), expected in zip(search.BEST_VARIANTS.items(), VARIANT_SHARES, strict=True):
        counts, accuracy = search.evaluate_variant(variant, search.HELD_OUT_SEEDS)
        operand, close, *_ = taxonomy.compute_percentages(counts[1])
        errors = "/".join(f"{total:.0f}" for total in counts.sum(axis=1))
        computed = f"{operand:.0f}% operand, {close:.0f}% close; {errors} errors"
        computed += f"; {accuracy:.0%} of digits"
        published = "66% operand, 20% close; 114/85/65 errors"
        passed = np.allclose((operand, close), expected, rtol=0, atol=3) and accuracy < 0.97
        rows.append(Row(f"Not adopted: {name}", published, computed, "not reproduced", passed))
    return rows


def compute_rows() -> list[Row]:
    """Return all rows of the table."""
    return [
        *compute_simulated_rows(pupil_count=100, seed=1998),
        *compute_table_2_rows(),
        *compute_variant_rows(),
    ]


if __name__ == "__main__":
    print_rows(compute_rows())
