"""Answers to multiplication problems, by simulated or real pupils, and their statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.problems import format_problem


class Tally(NamedTuple):
    """Statistics of the trials, with an entry for each distinct problem."""

    a: Ints
    b: Ints
    correct: Ints
    trials: Ints
    errors: Ints
    distinct_answers: Ints
    commonest_answer: Ints


@dataclass(frozen=True, eq=False)
class Trials:
    """A set of answers to multiplication problems.

    Parameters
    ----------
    a, b : numpy.ndarray
        The operands of each trial.
    correct, answer : numpy.ndarray
        The correct answer and the answer given in each trial.
    tables : tuple of int
        The first and the last times table that the error types refer to.

    Examples
    --------
    >>> trials = Trials(*np.array([[4, 7, 28, 28], [4, 7, 28, 21], [2, 3, 6, 5]]).T, (2, 9))
    >>> trials.table[["problem", "answer", "outcome"]]
      problem  answer    outcome
    0   4 × 7      28    correct
    1   4 × 7      21    operand
    2   2 × 3       5  operation
    """

    a: Ints
    b: Ints
    correct: Ints
    answer: Ints
    tables: taxonomy.TableRange

    @classmethod
    def concatenate(cls, parts: Sequence[Trials]) -> Trials:
        """Combine the trials of several pupils.

        Parameters
        ----------
        parts : sequence of Trials
            The sets to combine. The first supplies ``tables``.

        Returns
        -------
        Trials
            All trials, in order.
        """
        a, b, correct, answer = np.hstack([part._columns for part in parts])
        return cls(a, b, correct, answer, parts[0].tables)

    def select_trials(self, selection: Mask | Ints) -> Trials:
        """Select a subset of the trials.

        Parameters
        ----------
        selection : numpy.ndarray
            A Boolean mask, or trial indices.

        Returns
        -------
        Trials
            The selected trials.
        """
        a, b, correct, answer = (column[selection] for column in self._columns)
        return replace(self, a=a, b=b, correct=correct, answer=answer)

    @cached_property
    def counts(self) -> Ints:
        """The number of errors of each type, in the order of `taxonomy.ERROR_TYPES`."""
        wrong_trials = self.select_trials(self.answer != self.correct)
        return taxonomy.count_types(taxonomy.classify_outcomes(*wrong_trials._columns, self.tables))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each trial, with its ``outcome``: ``correct``, or the type of error."""
        outcome = np.array(taxonomy.OUTCOMES)[
            taxonomy.classify_outcomes(*self._columns, self.tables)
        ]
        columns = dict(zip(("a", "b", "correct", "answer"), self._columns, strict=True))
        problems = list(map(format_problem, self.a.tolist(), self.b.tolist(), strict=False))
        return pd.DataFrame({"problem": problems, **columns, "outcome": outcome})

    @cached_property
    def tally(self) -> Tally:
        """`problems` as arrays. Of equally common answers, the lowest counts as commonest."""
        key = self.a * (self.b.max() + 1) + self.b
        _, first_trials, problem_indices = np.unique(key, return_index=True, return_inverse=True)
        answers, answer_indices = np.unique(self.answer, return_inverse=True)
        answer_counts = np.zeros((len(first_trials), len(answers)), dtype=np.int64)
        np.add.at(answer_counts, (problem_indices, answer_indices), 1)
        errors = np.bincount(
            problem_indices[self.answer != self.correct], minlength=len(first_trials)
        )
        distinct, commonest = (
            np.count_nonzero(answer_counts, axis=1),
            answers[answer_counts.argmax(axis=1)],
        )
        problem = self.a[first_trials], self.b[first_trials], self.correct[first_trials]
        return Tally(*problem, answer_counts.sum(axis=1), errors, distinct, commonest)

    @property
    def percent_wrong(self) -> Floats:
        """The percentage of wrong answers to each problem of `tally`."""
        return 100 * self.tally.errors / self.tally.trials

    @property
    def problems(self) -> pd.DataFrame:
        """A row for each problem: its numbers of trials and errors, and its answers."""
        names = list(map(format_problem, self.tally.a, self.tally.b, strict=False))
        columns = {"problem": names, **self.tally._asdict(), "percent_wrong": self.percent_wrong}
        return pd.DataFrame(columns)

    @property
    def error_types(self) -> pd.DataFrame:
        """A row for each error type: its count and share, and the shares of adults and chance."""
        chance = taxonomy.compute_chance_percentages(
            self.tally.a, self.tally.b, self.tally.correct, self.tables
        )
        return pd.DataFrame(
            {
                "type": taxonomy.ERROR_TYPES,
                "errors": self.counts,
                "percent": taxonomy.compute_percentages(self.counts),
                "human_percent": taxonomy.HUMAN_PERCENTAGES,
                "chance_percent": chance,
            }
        )

    @property
    def size_effect(self) -> tuple[float, float]:
        """The slope and intercept of the regression of `percent_wrong` on a + b."""
        return taxonomy.fit_size_effect(self.tally.a + self.tally.b, self.percent_wrong)

    @property
    def summary(self) -> dict[str, Any]:
        """The counts, the shares and the problem-size effect, as plain values."""
        return {
            "trials": len(self.a),
            **taxonomy.summarize_errors(self.counts),
            **taxonomy.label_by_type(taxonomy.compute_percentages(self.counts), "_percent"),
            "distance_from_humans": taxonomy.compute_human_distance(self.counts),
            "size_slope": self.size_effect[0],
            "distinct_answers": float(self.tally.distinct_answers.mean()),
        }

    @property
    def _columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        return self.a, self.b, self.correct, self.answer
