"""The Mesa model of associative multiplication: one pupil or a class, one iteration a step."""

from collections.abc import Sequence
from typing import Any, override

import numpy as np

from knownet.core.display import Display
from knownet.core.simulation import Simulation
from knownet.graphs.arrays import Links
from knownet.models.multiplication.equations import CODES, encode_answers
from knownet.models.multiplication.learner import TEST_INTERVAL, TRIALS_PER_PROBLEM, Pupil
from knownet.models.multiplication.parameters import MultiplicationParameters
from knownet.models.multiplication.problems import Problems
from knownet.models.multiplication.reporting import build_display
from knownet.utils.validation import check_memory_limit, validate_integer

DEFAULT_FRAMES = 50


class Multiplication(Simulation[Pupil]):
    """Christianson and Becker's model of learning the times table by rote.

    Parameters
    ----------
    problems : str, path, list, dict or DataFrame, optional
        ``"paper"`` for the paper's 32 problems, or ``"full"`` for 2 × 2 to 9 × 9. Otherwise a
        list of pairs, a dictionary from pairs to frequencies, or a DataFrame or file with the
        columns ``a``, ``b`` and optionally ``frequency`` and ``correct``.
    frames : int or "all", optional
        The number of evenly spaced steps at which the network is kept; 50 by default.

    Examples
    --------
    >>> result = Multiplication([(2, 3), (7, 8)], hidden_units=10, rng=1).run()
    >>> result.tables["problems"][["problem", "commonest_answer"]]
      problem  commonest_answer
    0   2 × 3                 6
    1   7 × 8                56
    """

    name = "multiplication"
    learner_class = Pupil
    parameter_class = MultiplicationParameters
    default_links = 2

    def __init__(
        self, problems: Any = None, *, frames: Links | None = None, **options: Any
    ) -> None:
        self.problems = Problems.from_input("paper" if problems is None else problems)
        self.sources = self.problems.sources
        self.input_notes = self.problems.notes
        self._frames = validate_integer(
            "frames", DEFAULT_FRAMES if frames is None else frames, allow_all=True
        )
        super().__init__(1, frames=self._frames, **options)  # setup() sets the number of steps

    @override
    def setup(self, parameters: Sequence[MultiplicationParameters]) -> None:
        """Set the number of steps, check the memory limit, and encode the target answers.

        Parameters
        ----------
        parameters : sequence of MultiplicationParameters
            The parameters of each learner.
        """
        self.total_steps = max(params.iterations for params in parameters)
        self._check_size(parameters)
        answers = np.repeat(self.problems.correct, TRIALS_PER_PROBLEM)
        self.targets = {name: encode_answers(code, answers) for name, code in CODES.items()}

    def _check_size(self, parameters: Sequence[MultiplicationParameters]) -> None:
        """Raise `LimitError` if the estimated memory exceeds the limit."""
        steps, problem_count = self.total_steps, len(self.problems)
        frames = steps if self._frames == "all" else min(steps, self._frames)
        hidden_count = sum(params.hidden_units or problem_count for params in parameters)
        # The frames, if every pupil's are requested, and each pupil's records and trials.
        required_bytes = 600 * hidden_count * frames + len(parameters) * (
            400 * steps + 400 * TRIALS_PER_PROBLEM * problem_count
        )
        check_memory_limit(required_bytes, "this run", "use fewer learners, iterations or --frames")

    @override
    def get_loaded_input(self) -> Problems:
        """Return the input that a sweep passes to later runs.

        Returns
        -------
        Problems
            The parsed problems.
        """
        return self.problems

    @override
    def get_input_settings(self) -> dict[str, Any]:
        """Return the input settings for ``run.json``.

        Returns
        -------
        dict
            The list of problems.
        """
        return {"problems": self.problems.descriptions}

    @override
    def display(self) -> Display:
        """Return the settings for the report and the figures.

        Returns
        -------
        Display
            The titles, charts and file descriptions.
        """
        trial_count = TRIALS_PER_PROBLEM * len(self.problems)
        return build_display(self.problems.title, trial_count, TEST_INTERVAL)
