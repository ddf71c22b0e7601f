"""The simulated pupil. A step is one iteration of backpropagation."""

from typing import Any, Protocol, override

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knownet.core.learner import Learner, LearnerModel
from knownet.core.panels import Panel
from knownet.graphs.timeline import Timeline
from knownet.models.multiplication import equations, kernels, reporting
from knownet.models.multiplication.equations import CODES, Float32Array, TrainingBatch
from knownet.models.multiplication.network import PupilNetwork, State
from knownet.models.multiplication.parameters import MultiplicationParameters
from knownet.models.multiplication.problems import Problems
from knownet.models.multiplication.taxonomy import get_table_range, summarize_errors
from knownet.models.multiplication.trials import Trials

TRIALS_PER_PROBLEM = 10  # in the training set, and in the test set
TEST_INTERVAL = 20  # iterations


class PupilModel(LearnerModel, Protocol):
    """The inputs that `Multiplication` shares among its pupils; `targets` is keyed by code."""

    problems: Problems
    targets: dict[str, Float32Array]


class Pupil(Learner[MultiplicationParameters, PupilNetwork, PupilModel]):
    """A pupil who first learns to recognise digits, and then learns the times table by rote.

    Attributes
    ----------
    digit_code : numpy.ndarray
        The coarse code, with a row for each digit.
    squared_error : float
        The error E on the training set, before the last iteration's update.
    """

    @override
    def setup(self) -> None:
        problems, params = self.model.problems, self.params
        self.digit_code = CODES[params.code]
        # With a stream for each purpose, changing one parameter does not affect the other draws.
        digit_rng, weight_rng, training_rng, test_rng = self.rng.spawn(4)
        digit_weights = equations.train_digit_network(
            self.digit_code, params.training_noise, digit_rng
        )
        hidden_count, output_count = (
            params.hidden_units or len(problems),
            2 * self.digit_code.shape[1],
        )
        lookup = equations.initialize_lookup(hidden_count, output_count, weight_rng)

        self._operands = np.repeat([problems.a, problems.b], TRIALS_PER_PROBLEM, axis=1)
        self._correct_answers = np.repeat(problems.correct, TRIALS_PER_PROBLEM)
        self._table_range = get_table_range(problems.a, problems.b)
        self._training_operands = self._draw_operand_codes(params.training_noise, training_rng)
        test_operands = self._draw_operand_codes(params.test_noise, test_rng)
        # The report shows only the first pupil's frames; the others' are recomputed on request.
        self.network = PupilNetwork(
            digit_weights,
            lookup,
            test_operands,
            self._train_iteration,
            stores_frames=self.unique_id == 1,
        )
        problem_weights = problems.compute_training_weights(params.small_bias).astype(np.float32)
        self._trial_weights = np.repeat(problem_weights, TRIALS_PER_PROBLEM)
        self._cached_batch: tuple[Float32Array, TrainingBatch] | None = None
        self.squared_error: float = np.nan

    @override
    def step(self) -> None:
        """Update the look-up network by one step of gradient descent on the whole training set.

        The training set has `TRIALS_PER_PROBLEM` noisy copies of each problem. `setup` draws the
        noise once, so a step uses no random numbers.
        """
        state, squared_error = self._train_iteration(self.network.state, self.model.steps)
        self.network.set_state(state, self.model.steps)
        if squared_error is not None:
            self.squared_error = squared_error

    def _train_iteration(self, state: State, step: int) -> tuple[State, float | None]:
        """Return `state` after iteration `step`, and the squared error before it."""
        if step > self.params.iterations:  # in a class, other pupils may train for longer
            return state, None
        batch = self._encode_training_set(state.operand_weights)
        gradient, squared_error = kernels.backpropagate(state.lookup, batch)
        return state.apply_gradient(gradient, self.params.learning_rate), squared_error

    def _encode_training_set(self, operand_weights: Float32Array) -> TrainingBatch:
        """Return the training batch, which is cached until an edit replaces `operand_weights`."""
        if self._cached_batch is None or self._cached_batch[0] is not operand_weights:
            inputs = equations.encode_operands(operand_weights, self._training_operands)
            batch = TrainingBatch(inputs, self.model.targets[self.params.code], self._trial_weights)
            self._cached_batch = operand_weights, batch
        return self._cached_batch[1]

    def _draw_operand_codes(self, noise: float, rng: np.random.Generator) -> NDArray[np.uint8]:
        """Return noisy coarse codes of the operands, indexed by operand, bit and trial."""
        codes = equations.add_noise(self.digit_code[self._operands], noise, rng)
        return np.ascontiguousarray(codes.transpose(0, 2, 1), dtype=np.uint8)

    def run_test(self) -> Trials:
        """Answer ten noisy copies of each problem, which are the same in every test.

        Returns
        -------
        Trials
            The answers with the current weights.
        """
        return self._test_state(self.network.state)

    def _test_state(self, state: State) -> Trials:
        a, b = self._operands
        answers = state.compute_answers(self.network.test_operands)
        return Trials(a, b, self._correct_answers, answers, self._table_range)

    def _test_frames(self) -> dict[int, Trials]:
        """Return the test of each earlier frame and of the current state, by step."""
        steps = [step for step in self.model.frame_steps if step < self.model.steps]
        tests = map(self._test_state, self.network.restore_states(steps))
        return {**dict(zip(steps, tests, strict=True)), self.model.steps: self.run_test()}

    @property
    def digit_accuracy(self) -> float:
        """The share of the test's operands for which the correct digit unit is the most active."""
        winners = (self.network.state.operand_weights @ self.network.test_operands).argmax(axis=1)
        return float((winners == self._operands).mean())

    @override
    def record(self) -> dict[str, Any]:
        step, record = self.model.steps, {"squared_error": self.squared_error}
        if step % TEST_INTERVAL == 0 or step in (1, self.model.total_steps):
            record |= summarize_errors(self.run_test().counts)
        return record

    @override
    def summary(self) -> dict[str, Any]:
        return {**self.run_test().summary, "digit_accuracy": self.digit_accuracy}

    @override
    def tables(self) -> dict[str, pd.DataFrame]:
        return reporting.build_tables(self.run_test())

    @override
    def panels(self) -> list[Panel]:
        return [
            reporting.build_times_table_panel(self._test_frames()),
            reporting.build_error_panel(self.run_test()),
        ]

    @override
    def timelines(self) -> dict[str, Timeline]:
        return {"answers": reporting.build_answer_timeline(self._test_frames())}

    @override
    def notes(self) -> list[str]:
        return reporting.build_notes(self.network.state.operand_weights, self.digit_code)
