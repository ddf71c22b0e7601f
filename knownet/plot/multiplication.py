"""The figures of associative multiplication, for simulated pupils and for real ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator

from knownet.core.result import Result
from knownet.errors import InputError, ParameterError
from knownet.models.multiplication import reporting, taxonomy
from knownet.models.multiplication.learner import TEST_INTERVAL, Pupil
from knownet.models.multiplication.trials import Trials
from knownet.plot.axes import prepare_axes, set_labels
from knownet.plot.registry import FigureSet
from knownet.plot.styles import BLUE, GREY, INK, ORANGE

__all__ = ["coarse_code", "error_types", "problem_size", "times_table"]


def error_types(
    source: Result | Trials, ax: Axes | None = None, *, iterations: Sequence[int] = ()
) -> Axes:
    """Draw each type's share of the errors, beside adults' and chance: the paper's Figure 3.

    Parameters
    ----------
    source
        The result of `Multiplication` or of `classify_answers`. A class's trials are pooled.
    ax
        The Axes to draw on; new ones by default.
    iterations
        Draw a bar for the model after each of these, instead of one for the end of the run.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    table = _collect_trials(source).error_types
    source_label = "Model" if isinstance(source, Result) else "Pupils"
    percent_by_label = {
        f"{source_label} ({table['errors'].sum():,} errors)": table["percent"].to_numpy()
    }
    if len(iterations):
        percent_by_label = {
            f"{source_label}, {step} iterations": _compute_error_percentages(source, step)
            for step in iterations
        }
    opacities = np.linspace(1, 0.4, len(percent_by_label))[::-1]
    bars = [
        ("Adults (Girelli et al., 1996)", table["human_percent"], ORANGE, 1.0),
        *(
            (name, percent_by_label[name], BLUE, opacity)
            for name, opacity in zip(percent_by_label, opacities, strict=True)
        ),
        ("Chance", table["chance_percent"], GREY, 1.0),
    ]
    ax = prepare_axes(ax, 4.6 + 0.7 * len(bars), 4.2)
    width, positions = 0.84 / len(bars), np.arange(len(table))
    for i, (name, percent, color, opacity) in enumerate(bars):
        x = positions + (i - (len(bars) - 1) / 2) * width
        container = ax.bar(x, percent, 0.92 * width, color=color, alpha=opacity, label=name)
        ax.bar_label(container, fmt="%.0f", fontsize=9, color=INK, padding=1)
    ax.set_xticks(positions, taxonomy.OUTCOME_LABELS)
    ax.margins(y=0.2)
    ax.legend(frameon=False, loc="best")
    return set_labels(ax, "Types of error", "", "Percent of errors")


def problem_size(source: Result | Trials, ax: Axes | None = None) -> Axes:
    """Draw the error rate against the sum of the operands, with its line: the paper's Figure 4.

    Parameters
    ----------
    source
        The result of `Multiplication` or of `classify_answers`. A class's trials are pooled.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    trials = _collect_trials(source)
    size = trials.tally.a + trials.tally.b
    ax = prepare_axes(ax, 6.7, 4.2)
    ax.scatter(
        size, trials.percent_wrong, color=BLUE, alpha=0.55, lw=0, label="A problem", clip_on=False
    )
    slope, intercept = trials.size_effect
    if np.isfinite(slope):
        size_range = np.array([size.min(), size.max()])
        line = f"y = {slope:.1f}x {'+' if intercept >= 0 else '-'} {abs(intercept):.0f}"
        ax.plot(
            size_range,
            intercept + slope * size_range,
            color=INK,
            lw=1.5,
            label=line.replace("-", "−"),
        )
    ax.set_ylim(0, min(100, 1.15 * trials.percent_wrong.max() + 5))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(frameon=False, loc="best")
    return set_labels(ax, "Problem-size effect", "Sum of the operands", "Percent wrong")


def times_table(source: Result | Trials, ax: Axes | None = None) -> Axes:
    """Draw each problem's error rate and most frequent answer: the paper's Table 2.

    Parameters
    ----------
    source
        The result of `Multiplication` or of `classify_answers`. A class's trials are pooled.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    grid = reporting.build_times_table_panel({0: _collect_trials(source)})
    ax = prepare_axes(
        ax, 2.2 + 0.55 * max(len(grid.columns), 6), 1.2 + 0.5 * max(len(grid.rows), 4)
    )
    error_rates = grid.values[0]
    mesh = ax.pcolormesh(100 * error_rates, cmap="Blues", vmin=0, vmax=100, ec="white", lw=2)
    for (row, column), share in np.ndenumerate(error_rates):
        text, text_color = grid.texts[0][row][column], "white" if share > 0.6 else INK
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=text_color)
    ax.set_xticks(np.arange(len(grid.columns)) + 0.5, grid.columns)
    ax.set_yticks(np.arange(len(grid.rows)) + 0.5, grid.rows)
    ax.invert_yaxis()
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    ax.figure.colorbar(mesh, ax=ax, label="Percent wrong")
    return set_labels(ax, "Commonest answers")


def coarse_code(result: Result, ax: Axes | None = None) -> Axes:
    """Draw the code units that represent each digit: the paper's Figure 1.

    Parameters
    ----------
    result
        The result of `Multiplication`.
    ax
        The Axes to draw on; new ones by default.

    Returns
    -------
    Axes
        The Axes that were drawn on.
    """
    code = _get_pupils(result)[0].digit_code
    ax = prepare_axes(ax, 9, 3)
    edges = np.arange(code.shape[1] + 1) + 0.5, np.arange(11) - 0.5
    ax.pcolormesh(*edges, code, cmap=ListedColormap(["#eef2f6", BLUE]), ec="white", lw=1)
    ax.set_yticks(range(10))
    ax.invert_yaxis()
    return set_labels(ax, "The coarse code", "Code unit", "Digit")


def _get_pupils(result: object) -> list[Pupil]:
    if not (isinstance(result, Result) and isinstance(result.learner, Pupil)):
        raise InputError("this figure needs the result of Multiplication(...).run()")
    return [result.of(number).learner for number in result.numbers]


def _collect_trials(source: Result | Trials) -> Trials:
    if isinstance(trials := getattr(source, "trials", source), Trials):
        return trials
    return Trials.concatenate([pupil.run_test() for pupil in _get_pupils(source)])


def _compute_error_percentages(source: Result | Trials, step: int) -> Any:
    if not isinstance(source, Result):
        raise ParameterError("iterations applies to a simulated run, not to real pupils")
    tests = source.records.dropna(subset="errors").query("step == @step")
    if tests.empty:
        raise ParameterError(
            f"there was no test after {step} iterations; there is one every {TEST_INTERVAL}, "
            f"up to {source.model.steps}"
        )
    return taxonomy.compute_percentages(
        [tests[f"{name}_errors"].sum() for name in taxonomy.ERROR_TYPES]
    )


FIGURES = FigureSet(
    {
        "error_types": error_types,
        "problem_size": problem_size,
        "times_table": times_table,
        "coarse_code": coarse_code,
    },
    in_report=("error_types", "problem_size"),
)
