"""The equations of concept-map growth (Koponen 2012), in plain NumPy.

Concepts are indexed from 0 in their order of introduction, and every link runs from an older
concept, the ancestor, to a newer one. A module is a block of consecutive concepts. A new concept
draws ancestors from two pools, each with its own α, λ and N: its own module, and all earlier
modules together. In both pools, the distance j is the difference between the two indices.

A `Student` calls these functions directly. ``kernels.py`` has compiled versions for ensembles and
for the fit, and `simulate_maps` is their reference.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from knownet.graphs.arrays import Floats, Ints, Mask
from knownet.models.concept_map.parameters import (
    CROSS_MODULE_PARAMETERS,
    WITHIN_MODULE_PARAMETERS,
    GrowthParameters,
)


def compute_log_weights(distances: Floats | Ints, alpha: float, decay: float) -> Floats:
    """Return ``log w(j)``, where ``w(j) = j^(α − 1) exp(−λ j)`` (the numerator of eq. 1).

    j is each of `distances`, the number of steps back to an ancestor; α is `alpha` and λ `decay`.
    This is a gamma density with shape α and rate λ; for α > 1 it peaks at j = (α − 1) / λ.
    """
    return (alpha - 1) * np.log(distances) - decay * distances


def compute_probabilities(distances: Ints, alpha: float, decay: float) -> Floats:
    """Return the probability ``f(j) = w(j) / Z`` of selecting the ancestor j steps back (eq. 1).

    Z is the sum of w over `distances`, which lists the ancestors that can be selected.

    Notes
    -----
    Z is summed directly, because the paper's closed form (eq. 2) does not equal the sum.

    Examples
    --------
    >>> compute_probabilities(np.array([1, 2, 3]), alpha=2, decay=0).round(3).tolist()
    [0.167, 0.333, 0.5]
    """
    log_weights = compute_log_weights(distances, alpha, decay)
    weights: Floats = np.exp(log_weights - log_weights.max())
    return weights / float(weights.sum())


def compute_cdf(distances: Ints, alpha: float, decay: float) -> Floats:
    """Return the cumulative distribution ``F = Σ f(j)``, in the order of `distances` (eq. 3)."""
    return np.cumsum(compute_probabilities(distances, alpha, decay))


def draw_attempt_count(mean_attempts: float, is_fixed: bool, rng: np.random.Generator) -> int:
    """Return the number of link attempts of one concept, whose mean N is `mean_attempts`.

    The count is Poisson-distributed or, if `is_fixed`, N rounded up with probability N − ⌊N⌋.

    Notes
    -----
    The paper gives no N. The fixed rule is closer to its wording, the Poisson rule to its Table 3.
    """
    return int(mean_attempts + rng.random()) if is_fixed else int(rng.poisson(mean_attempts))


def draw_ancestors(
    candidates: Ints, cdf: Floats, attempt_count: int, rng: np.random.Generator
) -> Ints:
    """Return one of `candidates` for each attempt, by solving ``r = F(j)`` for a uniform r.

    F is `cdf` (eq. 3). An ancestor that is drawn twice gives one link.
    """
    indices: Ints = cdf[:-1].searchsorted(rng.random(attempt_count) * cdf[-1], side="right")
    return candidates[indices]


def compute_link_probabilities(
    distances: Ints, alpha: float, decay: float, mean_attempts: float
) -> Floats:
    """Return the probability ``1 − exp(−N f(j))`` of a link from the ancestor j steps back.

    Notes
    -----
    This is not in the paper. It follows from eq. 1 under the Poisson rule, which makes links
    independent, and is the basis of the likelihood. N is `mean_attempts`.
    """
    return -np.expm1(-mean_attempts * compute_probabilities(distances, alpha, decay))


def compute_degrees(adjacency: Floats) -> Ints:
    """Return the degree ``k_in + k_out`` of each concept, whose mean is D (Table 1)."""
    degrees: Ints = (adjacency.sum(axis=0) + adjacency.sum(axis=1)).astype(np.int64)
    return degrees


def compute_clustering(adjacency: Floats) -> Floats:
    """Return the clustering ``2 t / (k (k − 1))`` of each concept, whose mean is C (Table 1).

    t is the number of triangles at the concept, ignoring direction, and k is its degree.

    Notes
    -----
    The paper does not define C for k < 2. Such a concept counts as 0.
    """
    undirected, degrees = adjacency + adjacency.T, compute_degrees(adjacency)
    triangles: Floats = (undirected @ undirected * undirected).sum(axis=1) / 2
    clustering: Floats = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    return clustering


def compute_fluxes(adjacency: Floats) -> tuple[Floats, Floats]:
    """Return the flux into and around each concept i, whose means are Φ and Ψ (Table 1).

    With the mean degree D, and NaN for a map without links::

        Φ_i = (Σ_{j<i} k_out,j − Σ_{j<i} k_in,j) / D
        Ψ_i = (Σ_{j<i} k_out,j − Σ_{j≤i} k_in,j) / D

    Notes
    -----
    These imply Φ − Ψ = 1/2, which the model columns of the paper's Table 3 violate.
    """
    k_in, k_out = adjacency.sum(axis=0), adjacency.sum(axis=1)
    mean_degree = 2 * k_in.mean() or np.nan
    open_links = np.cumsum(k_out - k_in) - (k_out - k_in)
    return open_links / mean_degree, (open_links - k_in) / mean_degree


class AncestorPool(NamedTuple):
    """The `candidates` for one concept's ancestors, with the α, λ and N that apply to them."""

    candidates: Ints
    alpha: float
    decay: float
    mean_attempts: float


class GrowthPlan(NamedTuple):
    """The parameters arranged by concept.

    Attributes
    ----------
    modules, module_starts
        The module of each concept, and the index of that module's first concept.
    within_parameters, cross_parameters
        A row (α, λ, N) for each concept: for its own module, and for the earlier modules.
    is_fixed
        Whether the number of attempts follows the fixed rule, not the Poisson rule.
    """

    modules: Ints
    module_starts: Ints
    within_parameters: Floats
    cross_parameters: Floats
    is_fixed: bool

    @classmethod
    def from_parameters(cls, params: GrowthParameters) -> Self:
        """Return the plan for `params`."""
        sizes = np.array(params.sizes)
        modules = np.repeat(np.arange(len(sizes)), sizes)
        within = np.array([params.get_module_values(name) for name in WITHIN_MODULE_PARAMETERS]).T
        cross = np.array(
            [[0.0, *params.get_module_values(name)] for name in CROSS_MODULE_PARAMETERS]
        ).T
        starts = np.cumsum(sizes) - sizes
        is_fixed = params.rule == "fixed"
        return cls(modules, starts[modules], within[modules], cross[modules], is_fixed)

    def iter_pools(self, concept: int, is_present: Mask | None = None) -> Iterator[AncestorPool]:
        """Yield the non-empty pools of `concept`: the earlier modules, then its own module.

        Concepts for which `is_present` is false are excluded.
        """
        start = self.module_starts[concept]
        for candidates, parameters in (
            (np.arange(start), self.cross_parameters),
            (np.arange(start, concept), self.within_parameters),
        ):
            if is_present is not None:
                candidates = candidates[is_present[candidates]]
            if len(candidates):
                yield AncestorPool(candidates, *parameters[concept].tolist())

    def compute_expected_lengths(self) -> Floats:
        """Return the expected number of links at each distance, under the Poisson rule."""
        link_counts = np.zeros(len(self.modules))
        for concept in range(len(self.modules)):
            for candidates, *parameters in self.iter_pools(concept):
                distances = concept - candidates
                link_counts[distances] += compute_link_probabilities(distances, *parameters)
        return link_counts


def simulate_maps(params: GrowthParameters, rng: np.random.Generator) -> Floats:
    """Grow and measure ``params.ensemble`` maps: the reference for the kernel and its benchmark.

    Returns
    -------
    numpy.ndarray
        Indexed by map, metric (degree, clustering, flux into, flux around) and concept.
    """
    plan = GrowthPlan.from_parameters(params)
    concept_count = len(plan.modules)
    pools = [
        (concept, pool, compute_cdf(concept - pool.candidates, pool.alpha, pool.decay))
        for concept in range(concept_count)
        for pool in plan.iter_pools(concept)
    ]
    metrics = []
    for _ in range(params.ensemble):
        adjacency = np.zeros((concept_count, concept_count))
        for concept, pool, cdf in pools:
            attempt_count = draw_attempt_count(pool.mean_attempts, plan.is_fixed, rng)
            adjacency[draw_ancestors(pool.candidates, cdf, attempt_count, rng), concept] = 1
        metrics.append(
            [compute_degrees(adjacency), compute_clustering(adjacency), *compute_fluxes(adjacency)]
        )
    return np.array(metrics)
