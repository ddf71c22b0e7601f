"""The exact likelihood of the Poisson rule, its maximum, and profile intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import optimize

from knownet.graphs.arrays import Floats, Ints
from knownet.models.concept_map.equations import compute_log_weights
from knownet.models.concept_map.kernels import LinkCounts, compute_negative_log_likelihood

BOUNDS = ((0.05, 30.0), (0.0, 10.0), (0.01, 20.0))  # α, λ, N
_INITIAL_POINT = (2.0, 0.4, 2.0)
_Z_95 = 1.959964


class Estimate(NamedTuple):
    """An estimate, its 95% interval, and whether it lies on a bound of the search."""

    estimate: float
    low: float
    high: float
    on_bound: bool


@dataclass(frozen=True)
class LinkSample:
    """The sufficient statistics of the links within modules, or of those across modules.

    Attributes
    ----------
    links
        Sorted, distinct rows: the minimum and maximum distance of the newer concept's candidate
        ancestors, and the distance that the link spans.
    counts
        The number of links for each row.
    concept_count
        The number of concepts that had at least one candidate ancestor.
    """

    links: Ints
    counts: Ints
    concept_count: int

    @classmethod
    def from_links(
        cls, older: Ints, newer: Ints, sizes: Sequence[int], cross: bool = False
    ) -> LinkSample:
        """Return the statistics of one map's distinct links, given as indices of introduction."""
        start = np.repeat(np.cumsum(sizes) - sizes, sizes)[newer]
        offset = newer - start
        distance_range = (offset + 1, newer) if cross else (np.ones_like(offset), offset)
        rows = np.column_stack([*distance_range, newer - older])[(older < start) == cross]
        concept_count = sum(sizes[1:]) if cross else sum(sizes) - len(sizes)
        return cls.concatenate([cls(rows, np.ones(len(rows), dtype=np.int64), concept_count)])

    @classmethod
    def concatenate(cls, parts: Sequence[LinkSample]) -> LinkSample:
        """Return `parts` as one sample, so that their log-likelihoods add."""
        rows = np.concatenate([part.links for part in parts])
        links, row_indices = np.unique(rows, axis=0, return_inverse=True)
        counts = np.bincount(row_indices.ravel(), np.concatenate([part.counts for part in parts]))
        return cls(links, counts.astype(np.int64), sum(part.concept_count for part in parts))

    def compute_log_likelihood(self, alpha: float, decay: float, attempts: float) -> float:
        """Return ``Σ [a log(1 − exp(−μ)) − (1 − a) μ]`` over candidate pairs, with ``μ = N f(j)``.

        ``a`` is 1 for a linked pair. A concept's μ sum to N, so only links need be visited.
        """
        return -self._compute_cost(np.array([alpha, decay, attempts], dtype=float))[0]

    @cached_property
    def best(self) -> Floats:
        """The maximum-likelihood estimate of (α, λ, N)."""
        # The second starting point is for maps with long links, whose optimum is far away.
        mean_distance = np.average(self.links[:, 2], weights=self.counts)
        starts = (_INITIAL_POINT, (2.0, 2 / mean_distance, self.counts.sum() / self.concept_count))
        fits = [_minimize_cost(self._compute_cost, np.array(start), BOUNDS) for start in starts]
        return min(fits, key=lambda fit: fit[0])[1]

    def compute_estimates(self) -> list[Estimate]:
        """Return α, λ, N and α/λ, with profile-likelihood intervals clipped to `BOUNDS`.

        Without links, N is 0. α and λ are then NaN, as they are if no linked concept had more
        than one candidate ancestor.
        """
        unknown = Estimate(np.nan, np.nan, np.nan, False)
        if not len(self.links):
            upper_limit = _Z_95**2 / 2 / self.concept_count if self.concept_count else np.nan
            attempts = Estimate(0 * upper_limit, 0 * upper_limit, upper_limit, False)
            return [unknown, unknown, attempts, unknown]
        alpha, decay, attempts = (self._estimate_parameter(index) for index in range(3))
        if (self.links[:, 0] == self.links[:, 1]).all():
            return [unknown, unknown, attempts, unknown]
        # λ/α is profiled in place of α/λ, since it stays finite when λ is 0.
        inverse_ratio = self.best[1] / self.best[0]
        limits = (0.0, BOUNDS[1][1] / BOUNDS[0][0])
        low, high = self._find_interval(self._minimize_at_ratio, inverse_ratio, limits)
        ratio, low, high = (1 / x if x > 1e-9 else np.inf for x in (inverse_ratio, high, low))
        reach = Estimate(ratio, low, high, alpha.on_bound or decay.on_bound)
        return [alpha, decay, attempts, reach]

    @cached_property
    def _distances(self) -> Floats:
        return np.arange(1.0, self.links[:, 1].max(initial=1) + 1)

    def _compute_cost(self, point: Floats) -> tuple[float, Floats]:
        """Return the negative log-likelihood at the `point` (α, λ, N), and its gradient."""
        log_weights = compute_log_weights(self._distances, point[0], point[1])
        sample = LinkCounts(self.links, self.counts, self.concept_count)
        return compute_negative_log_likelihood(sample, log_weights, point[2])

    def _estimate_parameter(self, index: int) -> Estimate:
        """Return the estimate of parameter `index` of (α, λ, N), with its interval."""

        def profile_cost(value: float) -> float:
            bounds = [(value, value) if k == index else limits for k, limits in enumerate(BOUNDS)]
            return _minimize_cost(self._compute_cost, self.best, bounds)[0]

        value = float(self.best[index])
        on_bound = bool(np.isclose(value, BOUNDS[index], atol=1e-6).any())
        return Estimate(value, *self._find_interval(profile_cost, value, BOUNDS[index]), on_bound)

    def _minimize_at_ratio(self, inverse_ratio: float) -> float:
        """Return the minimum cost subject to λ/α = `inverse_ratio`."""

        def cost(point: Floats) -> tuple[float, Floats]:
            value, gradient = self._compute_cost(
                np.array([point[0], point[0] * inverse_ratio, point[1]])
            )
            return value, np.array([gradient[0] + inverse_ratio * gradient[1], gradient[2]])

        low, high = BOUNDS[0]
        high = max(low, min(high, BOUNDS[1][1] / max(inverse_ratio, 1e-9)))
        return _minimize_cost(cost, self.best[[0, 2]], [(low, high), BOUNDS[2]])[0]

    def _find_interval(
        self, profile_cost: Callable[[float], float], optimum: float, limits: tuple[float, float]
    ) -> tuple[float, float]:
        """Return the values on each side of `optimum` at which the deviance reaches 3.84."""
        min_cost = self._compute_cost(self.best)[0]

        @cache
        def compute_excess(value: float) -> float:  # √deviance is nearly linear
            loss = 0 if value == optimum else max(profile_cost(value) - min_cost, 0)
            return float(np.sqrt(2 * loss) - _Z_95)

        def find_limit(bound: float) -> float:
            inner, step_size = optimum, np.sign(bound - optimum) * max(optimum / 2, 0.02)
            while compute_excess(outer := float(np.clip(inner + step_size, *limits))) < 0:
                if outer == bound or not step_size:
                    return bound
                inner, step_size = outer, 3 * step_size
            return float(optimize.brentq(compute_excess, inner, outer, xtol=1e-5, rtol=5e-4))

        return find_limit(limits[0]), find_limit(limits[1])


def _minimize_cost(
    cost: Callable[[Floats], tuple[float, Floats]],
    start: Floats,
    bounds: Sequence[tuple[float, float]],
) -> tuple[float, Floats]:
    """Return the minimum of `cost` within `bounds`, and the point at which it is attained."""
    low, high = np.array(bounds).T
    point, value, _ = optimize.fmin_l_bfgs_b(cost, start.clip(low, high), bounds=bounds, factr=1e5)
    return float(value), point
