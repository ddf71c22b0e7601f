"""Koponen (2012), Tables 3 and 4, against ensembles of 5,000 maps.

    python -m analysis.reproductions.concept_maps

Each published column is one graph, so it counts as reproduced if it lies in the central 95% of
the ensemble. N is not in the paper and was set to match D, which is therefore no evidence.
"""

import pandas as pd

import knownet as kn
from analysis.reproductions.table import Row, Verdict, print_rows

TITLE = "Koponen (2012): the growth of concept maps"
METRICS = {"degree": "D", "clustering": "C", "flux_into": "Φ", "flux_around": "Ψ"}
TABLE_3 = {
    "m-G1": (3.71, 0.19, 2.73, 3.06),
    "m-G2": (4.47, 0.33, 3.20, 2.81),
    "m-G3": (3.58, 0.24, 3.09, 3.01),
}
#: D, C and Φ of the master map and the students' maps, from Tables 3 and 4.
STUDENTS = {
    "Gm": (4.18, 0.18, 2.82),
    "G1": (3.47, 0.25, 3.00),
    "G2": (4.24, 0.48, 3.31),
    "G3": (2.85, 0.24, 1.84),
    "G4": (3.06, 0.15, 2.76),
    "G5": (3.18, 0.25, 2.97),
    "G6": (3.18, 0.16, 3.12),
    "G7": (3.72, 0.21, 3.19),
    "G8": (4.07, 0.17, 2.70),
}
#: The published values that lie outside the ensemble's central 95%.
OUTLIERS = {("m-G2", "clustering"), ("m-G1", "flux_around")}
#: The ensemble means of an independent implementation, in the order of `METRICS`.
EXPECTED_MEANS = {
    "m-G1": (3.64, 0.208, 2.29, 1.79),
    "m-G2": (4.50, 0.195, 3.41, 2.91),
    "m-G3": (3.78, 0.168, 3.00, 2.50),
}
TOLERANCES = (0.03, 0.005, 0.03, 0.03)  # about five standard errors


def is_inside(value: float, column: pd.Series) -> bool:
    """Return whether `value` lies in the central 95% of `column`."""
    return bool(column.quantile(0.025) <= value <= column.quantile(0.975))


def compute_preset_rows(preset: str, maps: pd.DataFrame) -> list[Row]:
    """Return the rows that compare the column `preset` of Table 3 with the ensemble `maps`."""
    rows = []
    for (metric, symbol), published, expected_mean, tolerance in zip(
        METRICS.items(), TABLE_3[preset], EXPECTED_MEANS[preset], TOLERANCES, strict=True
    ):
        column, is_outlier = maps[metric], (preset, metric) in OUTLIERS
        low, high = column.quantile([0.025, 0.975])
        computed = f"{column.mean():.2f} ({low:.2f} to {high:.2f})"
        verdict: Verdict = "not reproduced" if is_outlier else "reproduced"
        if metric == "degree":
            verdict = "calibrated"
        elif metric == "flux_around":  # the published pair violates an identity
            difference = TABLE_3[preset][2] - published
            computed += f"; Φ − Ψ is always 0.5, but published as {difference:.2f}"
            verdict = verdict if is_outlier else "approximate"
        # The intervals are wide enough to admit wrong models, so the mean is checked too.
        is_mean_expected = abs(column.mean() - expected_mean) <= tolerance
        passed = is_mean_expected and is_inside(published, column) != is_outlier
        rows.append(Row(f"{preset}, {symbol}", f"{published:.2f}", computed, verdict, passed))
    share = maps["cross_share"].mean()
    quantity = f"{preset}, links between modules"
    return [*rows, Row(quantity, "15 to 20%", f"{share:.1%}", "calibrated", 0.15 <= share <= 0.2)]


def compute_student_row(maps: pd.DataFrame) -> Row:
    """Return the row that compares the students' maps with the m-G3 ensemble `maps`."""
    outliers = [
        name
        for name, values in STUDENTS.items()
        if not all(is_inside(v, maps[metric]) for metric, v in zip(METRICS, values, strict=False))
    ]
    inside_count = len(STUDENTS) - len(outliers)
    computed = f"{inside_count} of 9 inside m-G3 on D, C and Φ; not {' or '.join(outliers)}"
    passed = outliers == ["G2", "G3"]
    return Row("Students' maps", "similar to the model", computed, "approximate", passed)


def compute_rows() -> list[Row]:
    """Return all rows of the table."""
    ensembles = {preset: kn.grow_maps(5_000, preset=preset, rng=1) for preset in TABLE_3}
    rows = [row for item in ensembles.items() for row in compute_preset_rows(*item)]
    return [*rows, compute_student_row(ensembles["m-G3"])]


if __name__ == "__main__":
    print_rows(compute_rows())
