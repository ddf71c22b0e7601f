"""Real pupils' answers to multiplication problems, classified as the model's are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.io.tables.frames import load_table
from knownet.models.multiplication import taxonomy
from knownet.models.multiplication.problems import parse_integer_cell
from knownet.models.multiplication.trials import Trials
from knownet.report.figures import parse_figure_formats, save_figures
from knownet.studies.answer_tables import iter_answer_records

MAX_OPERAND = 20
MAX_ANSWER = 999_999

_MAX_VALUES = {"a": MAX_OPERAND, "b": MAX_OPERAND, "answer": MAX_ANSWER}
_BLANK_ANSWERS = {"", "?", "-", "–", "—", ".", "na", "n/a", "nan", "absent", "idk", "don't know"}


@dataclass(frozen=True, eq=False)
class ClassifiedAnswers:
    """The result of `classify_answers`.

    Parameters
    ----------
    trials : Trials
        Every answer given. The figures in ``plot.multiplication`` take it.
    pupil : list of str
        The pupil who gave each answer.
    unanswered : dict of str to int
        The number of blank answers of each pupil. They count as neither right nor wrong.
    notes : list of str
        Assumptions about the table.
    source : Source
        The name and hash of the table.
    """

    trials: Trials
    pupil: list[str]
    unanswered: dict[str, int]
    notes: list[str]
    source: Source

    @property
    def summary(self) -> dict[str, Any]:
        """Counts, shares and the problem-size effect, with everyone's answers pooled."""
        sizes = {"pupils": len(self.unanswered), "unanswered": sum(self.unanswered.values())}
        return {**sizes, **self.trials.summary}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """``pupils``, and a simulated pupil's ``trials``, ``problems`` and ``error_types``."""
        trials = self.trials.table
        trials.insert(0, "pupil", self.pupil)
        counts = trials.groupby(["pupil", "outcome"]).size().unstack(fill_value=0)
        counts = counts.reindex(index=self.unanswered, columns=taxonomy.OUTCOMES, fill_value=0)
        errors = counts[list(taxonomy.ERROR_TYPES)].add_suffix("_errors")
        totals = {"trials": counts.sum(axis=1), "unanswered": pd.Series(self.unanswered)}
        pupils = pd.DataFrame({**totals, "errors": errors.sum(axis=1)}).join(errors)
        return {
            "trials": trials,
            "problems": self.trials.problems,
            "error_types": self.trials.error_types,
            "pupils": pupils.reset_index(names="pupil"),
        }

    def save(
        self, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
    ) -> Path:
        """Write the tables, and optionally the figures.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.
        figures : str or iterable of str, optional
            The formats of the figures: any of ``"png"``, ``"svg"`` and ``"pdf"``.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        inputs = describe_sources([self.source])
        record = {"inputs": inputs, "summary": self.summary, "notes": self.notes}
        with write_result_directory(path, record, force=force) as directory:
            for name, table in self.tables.items():
                write_csv(table, directory / f"{name}.csv")
            if formats := parse_figure_formats(figures):
                from knownet.plot.multiplication import error_types, problem_size, times_table

                for draw in (error_types, problem_size, times_table):
                    save_figures({draw.__name__: draw(self.trials)}, directory, formats)
        return Path(path)


def classify_answers(
    answers: PathLike | pd.DataFrame, *, encoding: str | None = None
) -> ClassifiedAnswers:
    """Classify real pupils' wrong answers into the five types of error.

    Parameters
    ----------
    answers : path-like or pandas.DataFrame
        Either a row is an answer, with the columns ``a`` and ``b`` (or
        ``problem``, written like ``4 x 7``), ``answer`` and optionally ``pupil``; or a row is a
        pupil, and each problem heads a column; or the transpose of that.
    encoding : str, optional
        The encoding of a file that is neither Unicode nor Windows-1252.

    Returns
    -------
    ClassifiedAnswers
        Each answer with its type of error, and counts by pupil and problem.

    Examples
    --------
    >>> marks = pd.DataFrame({"pupil": ["A", "B"], "4 x 7": [21, 29], "3 x 3": [9, 6]})
    >>> classify_answers(marks).tables["trials"][["pupil", "problem", "answer", "outcome"]]
      pupil problem  answer     outcome
    0     A   4 × 7      21     operand
    1     A   3 × 3       9     correct
    2     B   4 × 7      29  close_miss
    3     B   3 × 3       6   operation
    """
    table = load_table(answers, "answers", encoding)
    if not table.rows:
        raise table.build_error("the table has no answers")

    rows, pupil, unanswered = [], [], dict[str, int]()
    notes = list(table.source.notes)
    parsed: dict[tuple[str, ...], list[int]] = {}  # a cache, as answers repeat
    for record in iter_answer_records(table, notes):
        name, cells = record.cells["pupil"], tuple(map(record.cells.__getitem__, _MAX_VALUES))
        is_blank = cells[-1].lower() in _BLANK_ANSWERS
        if cells not in parsed:
            parsed[cells] = [
                parse_integer_cell(table, record, *pair)
                for pair in [*_MAX_VALUES.items()][: 3 - is_blank]
            ]
        unanswered[name] = unanswered.get(name, 0) + is_blank
        if not is_blank:
            rows.append(parsed[cells])
            pupil.append(name)
    if not rows:
        raise table.build_error("no problem was answered")

    first, second, responses = np.array(rows).T
    correct = first * second
    if len(responses) > 2 and responses.max() <= 1 < np.median(correct):
        raise table.build_error(
            "every answer is 0 or 1, like marks; give the numbers that pupils wrote"
        )
    low, high = tables = taxonomy.get_table_range(first, second)
    if tables != taxonomy.PAPER_TABLES:
        notes.append(
            f"Operand and table errors refer to the tables of {low} to {high}, to take in every "
            "operand; the paper uses 2 to 9."
        )
    if (responses == correct).all():
        notes.append("No answer is wrong. If that column is the key, name the pupils' 'response'.")
    if blank_count := sum(unanswered.values()):
        notes.append(f"Left blank, and counted as neither right nor wrong: {blank_count:,}.")
    trials = Trials(first, second, correct, responses, tables)
    return ClassifiedAnswers(trials, pupil, unanswered, notes, table.source)
