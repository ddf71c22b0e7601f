"""Significance tests on the difference between the conditions of each item."""

from collections.abc import Sequence

import numpy as np
from scipy import special  # scipy.stats takes longer to import than a study takes to run

from knownet.graphs.arrays import Floats

_TOLERANCE = 1e-12  # a smaller standard deviation is rounding error


def compute_paired_test(values: Floats, controls: Floats) -> dict[str, float]:
    """Return the paired t test, two-sided, with the 95% interval of the mean difference.

    ``d`` is Cohen's d_z: the mean difference over the standard deviation of the differences.
    If the differences do not vary, there is no test, and ``t``, ``p`` and ``d`` are NaN.

    Examples
    --------
    >>> test = compute_paired_test(np.array([2.0, 4.0, 6.0]), np.array([1.0, 2.0, 3.0]))
    >>> round(test["t"], 3), test["df"], test["d"]
    (3.464, 2, 2.0)
    """
    differences = values - controls
    n, mean, deviation = len(differences), float(differences.mean()), float(differences.std(ddof=1))
    d = mean / deviation if deviation > _TOLERANCE else np.nan
    margin = float(special.stdtrit(n - 1, 0.975)) * deviation / n**0.5
    return {
        "items": n,
        "mean": float(values.mean()),
        "control_mean": float(controls.mean()),
        "difference": mean,
        "low": mean - margin,
        "high": mean + margin,
        "t": d * n**0.5,
        "df": n - 1,
        "p": float(2 * special.stdtr(n - 1, -abs(d) * n**0.5)),
        "d": d,
        "higher_in": int((differences > _TOLERANCE).sum()),
    }


def compute_interaction_test(differences: Sequence[Floats], within_items: bool) -> dict[str, float]:
    """Test whether the effect differs between the levels of a second factor.

    The interaction of a two-way ANOVA is the one-way ANOVA on each item's difference between
    the conditions. ``differences`` has those for each level, within items in the same order.
    No correction for sphericity is made.
    """
    pooled = np.concatenate(differences)
    effect = sum(len(level) * (level.mean() - pooled.mean()) ** 2 for level in differences)
    residuals = [level - level.mean() for level in differences]
    df, df_error = len(differences) - 1, len(pooled) - len(differences)
    if within_items:
        residuals = list(residuals - np.mean(residuals, axis=0))
        df_error = df * (len(differences[0]) - 1)
    error = float(np.square(np.concatenate(residuals)).sum())
    error = error if error > _TOLERANCE**2 else np.nan
    f = float(effect / df / (error / df_error))
    return {
        "F": f,
        "df": df,
        "df_error": df_error,
        "p": float(special.fdtrc(df, df_error, f)),
        "partial_eta_squared": float(effect / (effect + error)),
    }
