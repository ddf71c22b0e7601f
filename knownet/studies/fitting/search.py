"""The search for the lowest loss: a Sobol design, refined by SciPy's differential evolution.

Rank correlations and integer parameters make the loss a step function, so no method that needs
gradients applies.
"""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from scipy.optimize import differential_evolution
from scipy.stats import qmc

from knownet.core.parameters import Parameters
from knownet.errors import InputError, ParameterError
from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.studies.fitting.problem import Problem, Setting
from knownet.studies.fitting.ranges import SearchRange
from knownet.utils.arrays import ensure_capacity
from knownet.utils.progress import track_progress

_MIN_POPULATION, _MAX_POPULATION = 6, 32
_SETTINGS_PER_CALL = 256
_MAX_SLICE_STEPS = 16
_PROFILE_POSITIONS = np.linspace(0, 1, 5)


class Trials:
    """The settings that were simulated, each once. Searches refer to them by index.

    Attributes
    ----------
    values
        By trial and free parameter.
    predictions, losses
        By trial and observation, and by trial and block. The arrays may have spare rows, and a
        setting that is invalid or has no finite prediction has infinite losses.
    """

    def __init__(
        self,
        problem: Problem,
        ranges: Sequence[SearchRange],
        parameter_class: type[Parameters],
        fixed: Setting,
    ) -> None:
        self.problem, self.ranges = problem, ranges
        self._parameter_class, self._fixed = parameter_class, fixed
        self._indices: dict[tuple[float, ...], int] = {}
        self.default_prediction = problem.predict([{}])
        self.values = np.zeros((0, len(ranges)))
        self.predictions = self.default_prediction[:0]
        self.losses = np.zeros((0, len(problem.criterion.block_names)))
        self.invalid_reason = "the loss is not finite"

    def __len__(self) -> int:
        return len(self._indices)

    def get_positions(self, indices: Ints) -> Floats:
        """Return the positions in the unit cube of the trials `indices`."""
        columns = zip(self.ranges, self.values[indices].T, strict=True)
        return np.column_stack([each.to_positions(values) for each, values in columns])

    def get_setting(self, values: Sequence[float] | Floats) -> dict[str, float]:
        """Return one row of `values` as keywords of the model."""
        return {r.name: r.to_builtin(value) for r, value in zip(self.ranges, values, strict=True)}

    def compute_mean_losses(self, indices: Ints, blocks: Ints | None = None) -> Floats:
        """Return the mean loss of the trials `indices` in `blocks`, by default in all."""
        losses = self.losses[indices]
        means: Floats = (losses if blocks is None else losses[:, blocks]).mean(axis=1)
        return means

    def find_best(self, indices: Ints, blocks: Ints | None = None) -> int:
        """Return the first of the trials `indices` with the lowest mean loss in `blocks`."""
        return int(indices[self.compute_mean_losses(indices, blocks).argmin()])

    def evaluate_positions(self, positions: Floats) -> Ints:
        """Return the trial index of each row of `positions`, simulating new settings."""
        columns = zip(self.ranges, positions.T, strict=True)
        return self.evaluate_values(np.column_stack([r.to_values(x) for r, x in columns]))

    def evaluate_values(self, values: Floats) -> Ints:
        """Return the trial index of each row of `values`, simulating new settings."""
        keys = list(map(tuple, values.tolist()))
        new_keys = [key for key in dict.fromkeys(keys) if key not in self._indices]
        for batch in batched(new_keys, _SETTINGS_PER_CALL, strict=False):
            self._add_trials(batch)
        return np.array([self._indices[key] for key in keys], dtype=np.int64)

    def _add_trials(self, keys: Sequence[tuple[float, ...]]) -> None:
        start, stop = len(self), len(self) + len(keys)
        self.values = ensure_capacity(self.values, stop)
        self.predictions = ensure_capacity(self.predictions, stop)
        self.losses = ensure_capacity(self.losses, stop, np.inf)
        self.values[start:stop] = keys
        self._indices.update(zip(keys, range(start, stop), strict=True))
        settings = dict(enumerate(map(self.get_setting, keys), start))
        if valid := [index for index, setting in settings.items() if self._is_valid(setting)]:
            self.predictions[valid] = self.problem.predict([settings[index] for index in valid])
            losses = self.problem.criterion.compute_losses(self.predictions[valid])
            self.losses[valid] = np.where(np.isfinite(losses), losses, np.inf)

    def _is_valid(self, setting: Setting) -> bool:
        """Return whether the model accepts `setting`, which may break a rule on combinations."""
        try:
            self._parameter_class.from_values({**self._fixed, **setting})
        except ParameterError as error:
            self.invalid_reason = str(error)
            return False
        return True


class Search:
    """Searches among `trials`, each with a budget of about `evaluations` settings.

    Half of the budget is a design that does not depend on the data, so all searches share it.
    """

    def __init__(self, trials: Trials, evaluations: int, seed: int) -> None:
        self.trials, self._evaluations, self._seed = trials, evaluations, seed
        ranges = trials.ranges
        sampler = qmc.Sobol(len(ranges), rng=seed)
        positions = sampler.random_base2(round(np.log2(evaluations / 2)))
        # The defaults come first, so they win ties.
        defaults = [r.default if r.low <= r.default <= r.high else r.low for r in ranges]
        parts = [trials.evaluate_values(np.array([defaults], dtype=float))]
        batches = np.array_split(positions, max(min(len(positions) // 8, 16), 1))
        parts += map(trials.evaluate_positions, track_progress(batches, "Sampling parameters"))
        self.design = _concatenate_unique(parts)
        if not np.isfinite(trials.compute_mean_losses(self.design)).any():
            raise InputError(f"no setting within the bounds is valid: {trials.invalid_reason}")

    def minimize(self, blocks: Ints | None = None) -> Ints:
        """Return the trials of a search that sees only the losses of `blocks`."""
        free = np.ones(len(self.trials.ranges), dtype=bool)
        starts = self._select_starts(self.design, blocks, self._evaluations // 2)
        visited = self._evolve(starts, free, blocks, self._evaluations // 2)
        return _concatenate_unique([self.design, visited])

    def refine(self, candidates: Ints) -> Ints:
        """Return the trials of a search that starts from good `candidates` that lie far apart.

        If parameters trade off, such a population lies along the ridge, and moves along it.
        """
        ordered = candidates[np.argsort(self.trials.compute_mean_losses(candidates), kind="stable")]
        cells = np.rint(self.trials.get_positions(ordered) * _MAX_SLICE_STEPS)
        distinct = ordered[np.unique(cells, axis=0, return_index=True)[1]]
        starts = self._select_starts(distinct, None, self._evaluations)
        return self._evolve(starts, np.ones(cells.shape[1], dtype=bool), None, self._evaluations)

    def slice_parameter(self, best: int, axis: int) -> Ints:
        """Return trials along the range of parameter `axis`, with the others as in `best`."""
        positions = np.linspace(0, 1, min(self._evaluations // 4, _MAX_SLICE_STEPS) + 1)
        values = np.tile(self.trials.values[best], (len(positions), 1))
        values[:, axis] = self.trials.ranges[axis].to_values(positions)
        return self.trials.evaluate_values(values)

    def profile_parameter(self, candidates: Ints, axis: int) -> Ints:
        """Return the trials of searches that hold parameter `axis` at fixed values.

        If other parameters can compensate for this one, these trials reach the lowest loss too.
        """
        free = np.arange(len(self.trials.ranges)) != axis
        parts, budget = [candidates[:0]], self._evaluations // 4
        best = self.trials.get_positions(np.array([self.trials.find_best(candidates)]))
        design_positions = self.trials.get_positions(self.design)[:, axis]
        for position in _PROFILE_POSITIONS if free.any() else ():
            distances = np.abs(design_positions - position)
            nearby = self.design[distances <= np.quantile(distances, 0.25)]
            starts = np.vstack([best, self._select_starts(nearby, None, budget)[:-1]])
            starts[:, axis] = position
            parts.append(self._evolve(starts, free, None, budget))
        return _concatenate_unique(parts)

    def _select_starts(self, candidates: Ints, blocks: Ints | None, budget: int) -> Floats:
        """Return the positions of the best `candidates`, as the population for `budget`."""
        size = min(max(budget // 16, _MIN_POPULATION), _MAX_POPULATION)
        order = np.argsort(self.trials.compute_mean_losses(candidates, blocks), kind="stable")
        return self.trials.get_positions(np.resize(candidates[order], size))

    def _evolve(self, starts: Floats, free: Mask, blocks: Ints | None, budget: int) -> Ints:
        """Return the trials that differential evolution visits, changing only the `free` axes."""
        visited = []

        def compute_losses(free_positions: Floats) -> Floats:
            positions = np.tile(starts[0], (free_positions.shape[1], 1))
            positions[:, free] = free_positions.T
            visited.append(self.trials.evaluate_positions(positions))
            return self.trials.compute_mean_losses(visited[-1], blocks)

        differential_evolution(
            compute_losses,
            [(0, 1)] * int(free.sum()),
            maxiter=max(budget // len(starts), 1),
            init=starts[:, free],
            tol=0,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=self._seed,
        )
        return _concatenate_unique(visited)


def _concatenate_unique(parts: Sequence[Ints]) -> Ints:
    """Return the distinct indices in `parts`, in order of first occurrence."""
    indices = np.concatenate(parts)
    return indices[np.sort(np.unique(indices, return_index=True)[1])]
