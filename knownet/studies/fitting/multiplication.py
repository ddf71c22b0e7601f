"""The fitting problem of the multiplication model: match the error rate of each problem."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, override

import numpy as np

from knownet.errors import InputError, ParameterError
from knownet.graphs.arrays import Floats, Ints
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import MISSING_VALUE_TOKENS, Record, Table
from knownet.models.multiplication.equations import add_noise
from knownet.models.multiplication.learner import Pupil
from knownet.models.multiplication.model import Multiplication
from knownet.models.multiplication.parameters import MultiplicationParameters
from knownet.models.multiplication.problems import (
    OPERAND_NAMES,
    Problems,
    format_problem,
    parse_integer_cell,
    read_problem_records,
)
from knownet.studies.fitting.problem import Criterion, Problem, Setting, draw_counts
from knownet.utils.formatting import format_count, format_names

DEFAULT_PUPIL_COUNT = 2
TEST_TRIAL_COUNT = 200  # for each pupil and problem
FOLD_COUNT = 4
MIN_PROBLEM_COUNT = 2 * FOLD_COUNT

_EVALUATIONS = 16
_ALIASES = {**OPERAND_NAMES, "error_rates": "error_rate", "error_proportion": "error_rate"}


class ErrorRateCriterion(Criterion):
    """The mean squared error of the predicted error rates in each fold of problems."""

    score_name = "RMSE"
    loss_name = "mean squared error"
    block_noun = "fold"

    def __init__(self, observed: Floats, folds: Ints) -> None:
        super().__init__([f"fold {number}" for number in range(1, FOLD_COUNT + 1)])
        membership = folds[:, None] == np.arange(FOLD_COUNT)
        self._observed, self._weights = observed, membership / membership.sum(axis=0)

    @override
    def compute_losses(self, predictions: Floats) -> Floats:
        losses: Floats = (predictions - self._observed) ** 2 @ self._weights
        return losses

    @override
    def resample_losses(self, predictions: Floats, rng: np.random.Generator) -> Floats:
        weights = draw_counts(len(self._observed), rng) * self._weights.mean(axis=1)
        losses: Floats = weights @ (predictions - self._observed).T ** 2
        return losses

    @override
    def is_above_chance(self, predictions: Floats, rng: np.random.Generator) -> bool:
        """Compare the best setting with one error rate for all problems."""
        constant = np.full((1, len(self._observed)), self._observed.mean())
        return bool(
            self.compute_losses(predictions).mean(axis=1).min()
            < self.compute_losses(constant).mean()
        )

    @override
    def to_scores(self, losses: Floats) -> Floats:
        return np.sqrt(losses)


def build_multiplication_problem(
    data: Any, options: Mapping[str, Any], *, measures: Sequence[str], seed: int
) -> Problem:
    """Return the problem of fitting `Multiplication` to the error rates in the table `data`."""
    if list(measures) not in ([], ["error_rate"]):
        raise ParameterError(f"measure must be error_rate, not {format_names(measures)}")
    options = {"learners": DEFAULT_PUPIL_COUNT, **options}
    encoding = options.pop("encoding", None)
    table = load_table(data, "data", encoding)
    rates = _read_error_rates(table)
    source = options.pop("problems", None)
    problems = Problems.from_input(list(rates) if source is None else source, encoding)
    taught = list(zip(problems.a.tolist(), problems.b.tolist(), strict=True))
    if untaught := [format_problem(*pair) for pair in rates if pair not in taught]:
        raise InputError(f"problems lacks {format_names(untaught)}, which {table.location} has")
    operands, observed = np.array(list(rates)), np.array(list(rates.values()))
    correct = problems.correct[[taught.index(pair) for pair in rates]]
    test_noise = options.pop("test_noise", MultiplicationParameters().test_noise)

    @lru_cache(maxsize=1)  # test_noise does not affect training
    def train_pupils(**setting: Any) -> list[Pupil]:
        # With one seed, all settings get the same pupils.
        model = Multiplication(problems, frames=1, rng=seed, **options, **setting)
        model.run_for(model.total_steps)
        return list(model.learners)

    def predict(settings: Sequence[Setting]) -> Floats:
        rows = []
        for setting in map(dict, settings):
            noise, rng = float(setting.pop("test_noise", test_noise)), np.random.default_rng(seed)
            pupils = train_pupils(**setting)
            rows.append([_test_pupil(pupil, operands, correct, noise, rng) for pupil in pupils])
        means: Floats = np.mean(rows, axis=1)
        return means

    folds = _assign_folds(operands)
    criterion = ErrorRateCriterion(observed, folds)
    baseline_losses = {}
    for name, degree in (("product", 1), ("mean", 0)):
        design, predicted = np.vander(operands.prod(axis=1), degree + 1), np.zeros(len(observed))
        for fold in range(FOLD_COUNT):
            coefficients = np.linalg.lstsq(design[folds != fold], observed[folds != fold])[0]
            predicted[folds == fold] = design[folds == fold] @ coefficients
        baseline_losses[name] = criterion.compute_losses(predicted.clip(0, 1)[None])[0]
    note = (
        f"Each setting is the mean of the same {format_count(options['learners'], 'pupil')}; "
        "the intervals do not include the variation between simulated pupils."
    )
    return Problem(
        predict,
        criterion,
        _EVALUATIONS,
        baseline_losses,
        settings={"measure": "error_rate", "learners": options["learners"]},
        sources=[table.source, *(() if source is None else problems.sources)],
        notes=[*table.source.notes, note],
    )


def _test_pupil(
    pupil: Pupil, operands: Ints, correct: Ints, noise: float, rng: np.random.Generator
) -> Floats:
    """Return the error rate for each row of `operands`, in `TEST_TRIAL_COUNT` noisy trials.

    The pupil's own test has 10 trials a problem, whose sampling error exceeds adults' error rates.
    """
    codes = add_noise(pupil.digit_code[np.repeat(operands.T, TEST_TRIAL_COUNT, axis=1)], noise, rng)
    answers = pupil.network.state.compute_answers(codes.transpose(0, 2, 1).astype(np.uint8))
    rates: Floats = (answers.reshape(len(operands), -1) != correct[:, None]).mean(axis=1)
    return rates


def _assign_folds(operands: Ints) -> Ints:
    """Return each problem's fold. Folds span all sizes, and a × b shares one with b × a."""
    keys = operands.prod(axis=1) * 10 + operands.min(axis=1)
    folds: Ints = np.unique(keys, return_inverse=True)[1] % FOLD_COUNT
    return folds


def _read_error_rates(table: Table) -> dict[tuple[int, int], float]:
    """Return the error rate of each pair of operands in `table`, in sorted order."""
    has_counts = table.has_columns("errors", "trials") and not table.has_columns(
        "error_rate", aliases=_ALIASES
    )
    columns = ["errors", "trials"] if has_counts else ["error_rate"]
    rates: dict[tuple[int, int], float] = {}
    row_numbers: dict[tuple[int, int], int] = {}
    for record in read_problem_records(table, columns, [], _ALIASES):
        pair = parse_integer_cell(table, record, "a", 9), parse_integer_cell(table, record, "b", 9)
        if pair in row_numbers:
            raise table.build_error(
                f"{format_problem(*pair)} is already in row {row_numbers[pair]}; keep the rows of "
                "one task or group",
                record.number,
            )
        row_numbers[pair] = record.number
        if record.cells[columns[0]].casefold() not in MISSING_VALUE_TOKENS:
            rates[pair] = _parse_error_rate(table, record, columns)
    if (count := len({frozenset(pair) for pair in rates})) < MIN_PROBLEM_COUNT:
        raise table.build_error(
            f"a fit needs error rates for at least {MIN_PROBLEM_COUNT} problems, not {count}"
        )
    return dict(sorted(rates.items()))


def _parse_error_rate(table: Table, record: Record, columns: Sequence[str]) -> float:
    """Return the rate in `record`: its one column, or the quotient of its two."""
    values = [table.parse_number(record.cells[name], record.number, name) for name in columns]
    numerator, denominator = (*values, 1.0)[:2]
    if denominator <= 0 or not 0 <= numerator <= denominator:
        actual = " of ".join(record.cells[name] for name in columns)
        raise table.build_error(
            f"an error rate is a share from 0 to 1 (or 0% to 100%), not {actual}", record.number
        )
    return numerator / denominator
