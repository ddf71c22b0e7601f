"""The result of a sweep: a row for each run, and a summary with confidence intervals."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.result import Result
from knownet.errors import ParameterError
from knownet.sweeps.grid import RUN_COLUMNS, Grid, to_cell
from knownet.sweeps.worker import Job, Outcome

CONFIDENCE = 0.95
LINKS_COLUMN = "strongest_links"

_MAX_INPUT_NOTES = 5
_RESERVED_COLUMNS = (*RUN_COLUMNS, "measure", "n", "mean", "sd", "low", "high")


class Sweep:
    """The result of `sweep`, which constructs it.

    Parameters
    ----------
    job : Job
        The model, its arguments and the grid.
    outcomes : iterable of Outcome
        The outcome of every run, in order.
    resumed : int
        The number of runs that an earlier attempt had finished.
    notes : iterable of str, optional
        Notes about the execution.

    Attributes
    ----------
    runs : pandas.DataFrame
        A row for each run: ``run``, ``replicate``, ``seed``, the grid's parameters, the measures,
        the other parameters, and ``error``, which is empty unless the run failed. If a pruned
        graph was measured, ``strongest_links`` is the number of links kept for each node.
    model : str
        The name of the model.
    seed : int
        The seed that repeats the whole sweep.
    grid : dict of str to list
        The values of each parameter.
    replicates : int
        The number of runs at each combination.
    measures : list of str
        The numeric result columns of ``runs``.
    pruned_measures : list of str
        The measures that are metrics of a pruned graph.
    resumed : int
        The number of runs that an earlier attempt had finished.
    """

    def __init__(
        self, job: Job, outcomes: Iterable[Outcome], resumed: int, notes: Iterable[str] = ()
    ) -> None:
        self._job, self.model, plan = job, job.model_name, job.plan
        self.seed, self.replicates, self.resumed = plan.seed, plan.replicates, resumed
        self.grid = {name: list(map(to_cell, axis)) for name, axis in plan.grid.items()}
        self._notes = dict.fromkeys(notes)
        columns: dict[str, Grid] = {"measures": {}, "parameters": {}}
        errors, links, pruned_names = [], [], set[str]()
        for row, outcome in enumerate(outcomes):
            data = json.loads(outcome.data)
            errors.append(outcome.error)
            if len(self._notes) < _MAX_INPUT_NOTES:
                self._notes |= dict.fromkeys(data.get("notes", ()))
            if pruning := data.get("pruning", {}):
                self._notes[pruning["note"]] = None
                pruned_names.update(pruning["measures"])
            links.append(pruning.get("links"))
            for section, by_name in columns.items():
                for name, value in data.get(section, {}).items():
                    if name not in by_name:
                        by_name[name] = [None] * len(plan)
                    by_name[name][row] = value

        runs = np.arange(1, len(plan) + 1)
        points, replicates = np.divmod(runs - 1, plan.replicates)
        table = {"run": runs, "replicate": replicates + 1, "seed": plan.get_seed(runs)}
        indices = np.unravel_index(points, [*map(len, self.grid.values()), 1])
        for (name, axis), index in zip(self.grid.items(), indices, strict=False):
            table[name] = _build_column(axis).take(index)
        self.measures: list[str] = []
        self.pruned_measures: list[str] = []
        for name, values in columns["measures"].items():
            parameter_values = (
                table[name].tolist() if name in table else columns["parameters"].get(name)
            )
            if parameter_values and all(
                b in (a, None) for a, b in zip(parameter_values, values, strict=True)
            ):
                continue  # the model's summary only repeats a parameter
            column = f"{name}_result" if name in (*table, "error", LINKS_COLUMN) else name
            table[column] = _build_column(values)
            if {type(value) for value in values if value is not None} <= {bool, int, float}:
                self.measures.append(column)
                self.pruned_measures += [column] if name in pruned_names else []
        for name, values in columns["parameters"].items():
            column = f"{name}_parameter" if name in (*table, "error", LINKS_COLUMN) else name
            table[column] = _build_column(values)
        if counts := set(links) - {None}:
            is_constant = len(counts) == 1 and "links" not in self.grid
            table[LINKS_COLUMN] = _build_column([*counts] * len(plan) if is_constant else links)
        self.runs = pd.DataFrame({**table, "error": errors})

    def __repr__(self) -> str:
        return f"<Sweep of {self.model}: {len(self.runs):,} runs, {self.failed:,} failed>"

    @property
    def failed(self) -> int:
        """The number of runs that ended in an error."""
        return int((self.runs["error"] != "").sum())

    @cached_property
    def axes(self) -> Grid:
        """The values of each parameter that varies, by its column name in `summary`."""
        return {_escape_name(name): axis for name, axis in self.grid.items() if len(axis) > 1}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each combination and measure: ``n``, ``mean``, ``sd``, ``low`` and ``high``.

        The last two bound Student's 95% interval of the mean over the ``n`` replicates with a
        finite value. Metrics of a pruned graph also have ``strongest_links``.
        """
        from scipy.special import stdtrit

        points = np.arange(len(self.runs)) // self.replicates
        values = self.runs[self.measures].astype(float).replace([np.inf, -np.inf], np.nan)
        n, mean, sd = (np.ravel(values.groupby(points).agg(f)) for f in ("count", "mean", "std"))
        t_value = stdtrit(np.maximum(n - 1, 1), (1 + CONFIDENCE) / 2)
        margin = t_value * sd / np.sqrt(np.maximum(n, 1))
        settings = self.runs[list(self.grid)].iloc[:: self.replicates].rename(columns=_escape_name)
        table = settings.loc[settings.index.repeat(len(self.measures))].reset_index(drop=True)
        statistics = {"n": n, "mean": mean, "sd": sd, "low": mean - margin, "high": mean + margin}
        table = table.assign(measure=self.measures * len(settings), **statistics)
        if self.pruned_measures:
            links = self.runs[LINKS_COLUMN].astype("Int64").groupby(points).first()
            table[LINKS_COLUMN] = links.repeat(len(self.measures)).array
            table.loc[~table["measure"].isin(self.pruned_measures), LINKS_COLUMN] = pd.NA
        return table

    @property
    def notes(self) -> list[str]:
        """Assumptions about the input, pruning of the graphs, and failures."""
        notes = list(self._notes)
        if self.failed:
            first = self.runs[self.runs["error"] != ""].iloc[0]
            notes.append(
                f"{self.failed:,} of {len(self.runs):,} runs failed, and the summary leaves them "
                f"out. Run {first['run']}: {first['error']}"
            )
        deviations = self.summary["sd"].dropna()
        if len(deviations) and not deviations.any():
            notes.append("Replicates had different seeds and the same results: one is enough.")
        return notes

    def rerun(self, run: int) -> Result:
        """Repeat one run, to get its graphs and tables or its traceback.

        Parameters
        ----------
        run : int
            A value of the column ``run``.

        Returns
        -------
        Result
            The full result of that run.
        """
        if run not in range(1, len(self.runs) + 1):
            raise ParameterError(f"run must be from 1 to {len(self.runs)}, not {run}")
        return self._job.build_model(int(run)).run()


def _escape_name(name: str) -> str:
    """Return the column name of a grid parameter in `Sweep.summary`."""
    return f"{name}_parameter" if name in _RESERVED_COLUMNS else name


def _build_column(values: list[Any]) -> pd.api.extensions.ExtensionArray:
    """Return `values` as an array in which integers and booleans keep their type beside None."""
    types = set(map(type, values))
    is_nullable = type(None) in types and types - {type(None)} in ({int}, {bool})
    return pd.array(values) if is_nullable else pd.Series(values).array
