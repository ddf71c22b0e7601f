"""Figures of experiments: probes, predictions against human data, and fits."""

from collections.abc import Mapping
from typing import Any, ClassVar, Protocol

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from knownet.errors import ParameterError
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.styles import BLUE, GREY, INK, ORANGE, truncate_label

_MEASURE_TITLES = {"activation": "LS-R activation", "cosine": "Plain cosine"}
_PREDICTOR_LABELS = {
    "prediction": "Your prediction",
    "predicted_recall": "Predicted recall",
    "strength": "LS-R strength",
    "summed_activation": "LS-R summed activation",
    "memory_strength": "CI memory strength",
    "cued_recall": "CECI cued recall",
    "length": "Length in words",
    "position": "Earlier position",
    "summed_cosines": "Summed cosines",
}
_MAX_PLOTTED_TRIALS = 600
_PROFILE_BIN_COUNT = 16


class ProbeTables(Protocol):
    """The attributes of a probe experiment that its figure reads."""

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each passage."""

    @property
    def tests(self) -> pd.DataFrame:
        """A row for each paired test."""

    @property
    def settings(self) -> Mapping[str, object]:
        """The settings, with the name of the second ``factor``."""


class EvaluationTables(Protocol):
    """The attributes of an evaluation that its figure reads."""

    baselines: ClassVar[tuple[str, ...]]

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each measure, predictor and text or group of texts."""


class FitTables(Protocol):
    """The attributes of a parameter fit that its figure reads."""

    @property
    def estimates(self) -> pd.DataFrame:
        """A row for each free parameter."""

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each setting, with its ``loss``."""

    @property
    def settings(self) -> Mapping[str, Any]:
        """The settings, with the name of the ``loss`` and the ``log_thresholds`` of the scales."""


def probes(result: ProbeTables, measure: str = "activation", ax: Axes | None = None) -> Axes:
    """Plot each item's difference from its control passage, with the mean and its 95% interval.

    Parameters
    ----------
    result : Probes
        The result of `probe`.
    measure : str, default "activation"
        ``"activation"`` or ``"cosine"``.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes with the plot.
    """
    tests = result.tests[result.tests["measure"] == measure]
    ax = prepare_axes(ax, max(5, 2 + 1.6 * len(tests)), 4.4)
    by_condition = result.trials.pivot(index=["level", "item"], columns="condition", values=measure)
    labels = []
    for x, test in enumerate(tests.itertuples()):
        items = (by_condition[test.condition] - by_condition[test.control]).loc[test.level]
        jittered_x = x - 0.12 + np.linspace(-0.1, 0.1, len(items))
        ax.scatter(jittered_x, items, s=22, color=GREY, alpha=0.75, linewidths=0)
        ax.errorbar(x + 0.12, test.difference, test.high - test.difference, fmt="o", color=BLUE)
        name = [test.level, test.condition if tests["condition"].nunique() > 1 else ""]
        p = "p < .001" if test.p < 0.001 else f"p = {test.p:.3f}".replace("0.", ".")
        outcome = "no test" if np.isnan(test.t) else f"t({test.df}) = {test.t:.2f}\n{p}"
        labels.append("\n".join([*(truncate_label(part, 18) for part in name if part), outcome]))
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.set_xticks(range(len(labels)), labels, parse_math=False)
    ax.set_xlim(-0.6, len(labels) - 0.4)
    first = tests.iloc[0]
    condition = (
        truncate_label(first["condition"], 18) if tests["condition"].nunique() == 1 else "condition"
    )
    difference = f"{condition} − {truncate_label(first['control'], 18)}"
    return set_labels(
        ax, _MEASURE_TITLES[measure], str(result.settings["factor"] or ""), difference
    )


def evaluation(
    result: EvaluationTables, measure: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot each predictor's correlation with human data, its 95% interval, and a dot per text.

    Parameters
    ----------
    result : Evaluation
        The result of `evaluate`.
    measure : str, optional
        ``"recall"`` or ``"importance"``; by default the first that the data has.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw on. By default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes
        The Axes with the plot.
    """
    measure = measure or result.scores["measure"].iloc[0]
    scores = result.scores[result.scores["measure"] == measure]
    overall, texts = scores[scores["level"] == "all"], scores[scores["level"] == "text"]
    ax = prepare_axes(ax, 7.5, 4.2)
    for y, row in enumerate(overall.itertuples()):
        text_rhos = texts.loc[texts["predictor"] == row.predictor, "rho"]
        color = ORANGE if row.predictor in result.baselines else BLUE
        if len(text_rhos) > 1:
            ax.scatter(text_rhos, np.full(len(text_rhos), y + 0.22), s=14, color=GREY, linewidths=0)
        ax.plot([row.low, row.high], [y, y], color=color, linewidth=2)
        ax.plot(row.rho, y, "o", color=color, markersize=8)
        if row.predictor == "length":
            ax.axvline(row.rho, color=ORANGE, linewidth=0.8, linestyle=":")
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.set_yticks(range(len(overall)), [_PREDICTOR_LABELS[name] for name in overall["predictor"]])
    ax.set_ylim(len(overall) - 0.4, -0.6)
    x_label = "Spearman ρ with 95% interval; baselines in orange"
    legend = ", texts in grey" if texts["name"].nunique() > 1 else ""
    return set_labels(ax, f"Agreement with human {measure}", x_label + legend)


def fit_loss(
    result: FitTables, parameter: str | None = None, ax: Axes | None = None
) -> Axes | list[Axes]:
    """Plot the loss of a fit's trials against a parameter, with the estimate and its interval.

    The line follows the lowest loss near each value. Where it is flat, the data cannot tell the
    values apart.

    Parameters
    ----------
    result : ParameterFit
        The result of `fit_parameters`.
    parameter : str, optional
        A free parameter. By default, each gets its own Axes.
    ax : matplotlib.axes.Axes, optional
        The Axes to draw one parameter on. By default, a new figure's.

    Returns
    -------
    matplotlib.axes.Axes or list of matplotlib.axes.Axes
        The Axes of the one parameter, or a list for several.
    """
    rows = {row["parameter"]: row for row in result.estimates.to_dict("records")}
    if parameter is None and len(rows) == 1:
        (parameter,) = rows
    if parameter in rows:
        return _draw_loss(result, rows[parameter], prepare_axes(ax, 4.6, 3.6))
    if parameter is not None or ax is not None:
        raise ParameterError(f"parameter must be one of {', '.join(rows)}, not {parameter}")
    column_count = 2 if len(rows) == 4 else min(len(rows), 3)
    row_count = -(-len(rows) // column_count)
    figure = plt.figure(figsize=(4.6 * column_count, 3.6 * row_count), layout="constrained")
    axes = [figure.add_subplot(row_count, column_count, i + 1) for i in range(len(rows))]
    return [
        _draw_loss(result, row, prepare_axes(each, 0, 0))
        for row, each in zip(rows.values(), axes, strict=True)
    ]


def _draw_loss(result: FitTables, estimate: Mapping[Any, Any], ax: Axes) -> Axes:
    """Draw the loss against the parameter that the row `estimate` describes."""
    name, trials = estimate["parameter"], result.trials.dropna(subset="loss")
    threshold = result.settings["log_thresholds"].get(name)
    if threshold:
        ax.set_xscale("asinh", linear_width=threshold)
        ax.xaxis.set_major_formatter("{x:g}")
    scaled = np.arcsinh(trials[name] / threshold) if threshold else trials[name]
    bins = np.rint(_PROFILE_BIN_COUNT * (scaled - scaled.min()) / (np.ptp(scaled) or 1))
    profile = trials.loc[trials["loss"].groupby(bins).idxmin()]
    shown = trials.iloc[:: -(-len(trials) // _MAX_PLOTTED_TRIALS)]
    ax.scatter(shown[name], shown["loss"], s=7, color=GREY, alpha=0.5, linewidths=0)
    ax.plot(profile[name], profile["loss"], color=BLUE, linewidth=2)
    ax.plot(estimate["estimate"], trials["loss"].min(), "o", color=INK, markersize=7)
    if not np.isnan(estimate["low"]):
        ax.axvspan(estimate["low"], estimate["high"], color=BLUE, alpha=0.1, linewidth=0)
    if estimate["lower_bound"] <= estimate["default"] <= estimate["upper_bound"]:
        ax.axvline(estimate["default"], color=ORANGE, linewidth=1.5, linestyle="--")
        x_label = "Default in orange"
    else:
        x_label = "Estimate in black"
    x_label += "" if np.isnan(estimate["low"]) else "; 95% interval shaded"
    title = f"{truncate_label(name, 22)}: {estimate['status']}"
    return set_labels(ax, title, x_label, f"In-sample {result.settings['loss']}")
