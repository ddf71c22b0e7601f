"""Pathfinder networks, and the coherence and agreement of proximity ratings.

Distances are a square array or pandas table in which small means close. NaN and infinity mean
that a pair cannot be linked. The diagonal is ignored.

References
----------
Schvaneveldt, Durso and Dearholt (1989). Network structures in proximity data. The Psychology of
Learning and Motivation 24.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from knownet.errors import InputError, LimitError, ParameterError
from knownet.graphs.arrays import Floats, GraphArrays
from knownet.graphs.path_lengths import compute_path_lengths

MAX_TERMS = 10_000

_TOLERANCE = 1e-12  # relative, for ties


def pathfinder(
    distances: ArrayLike,
    q: float | None = None,
    r: float = math.inf,
    *,
    labels: Sequence[Hashable] | None = None,
) -> nx.Graph:
    """Return PFnet(q, r): the links for which no path of at most q links is strictly shorter.

    A path's length is ``(Σ d^r)^(1/r)``, which at r = ∞ is its largest step.

    Parameters
    ----------
    distances : array_like or pandas.DataFrame
        A square matrix in which small means close. NaN or infinity forbids a link.
    q : int, optional
        The maximum number of links in a path, from 1. None means n - 1, which allows any path.
    r : float
        From 1, where distances are summed, to infinity, where only their order matters.
    labels : sequence, optional
        The nodes; by default a pandas table's own labels, or 0 to n - 1.

    Returns
    -------
    networkx.Graph
        Directed if the distances are not symmetric. A link has its ``distance``. Its ``weight``
        is a strength, as everywhere in knownet: m / (m + distance), m being the links' mean.

    Examples
    --------
    >>> list(pathfinder([[0, 1, 3], [1, 0, 2], [3, 2, 0]], labels="abc").edges)
    [('a', 'b'), ('b', 'c')]
    >>> pathfinder([[0, 1, 3], [1, 0, 2], [3, 2, 0]], r=1).number_of_edges()  # a tie stays
    3
    """
    check_parameters(q, r)
    values = _validate_distances(distances)
    n = len(values)
    nodes = list(getattr(distances, "columns", range(n)) if labels is None else labels)
    if len(nodes) != n or len(set(nodes)) != n:
        raise InputError(f"{n} terms need {n} different labels, not {len(set(nodes))}")
    directed = not np.array_equal(values, values.T)
    if directed and np.allclose(values, values.T, rtol=_TOLERANCE, atol=0):
        values, directed = np.minimum(values, values.T), False
    path_lengths = compute_path_lengths(values, n if q is None else int(min(q, n)), float(r))
    path_lengths *= 1 + _TOLERANCE
    source, target = np.nonzero((values <= path_lengths) & (values < np.inf))
    keep = source != target if directed else source < target
    source, target = source[keep], target[keep]
    length = values[source, target]
    mean = length.mean() if length.any() else 1.0
    weight = mean / (mean + length)
    network = GraphArrays(nodes, source, target, weight, directed, edge_data={"distance": length})
    return network.to_networkx()


def check_parameters(q: float | None, r: float) -> None:
    """Raise `ParameterError` unless q and r define a Pathfinder network.

    Parameters
    ----------
    q : int or None
        The maximum number of links in a path.
    r : float
        The Minkowski exponent.
    """
    if q is not None and not (isinstance(q, Real) and q >= 1 and (q == math.inf or q == int(q))):
        raise ParameterError(f"q must be a whole number from 1 up, not {q}")
    if not (isinstance(r, Real) and r >= 1):
        raise ParameterError(f"r must be from 1 to inf, not {r}")


def coherence(distances: ArrayLike) -> float:
    """Return the internal consistency of one set of ratings.

    For each pair of terms, the two rows are correlated over the other n - 2 terms. Coherence is
    minus the correlation of those values with the distances. A pair takes the smaller of its two
    distances, and a missing distance is the maximum plus 1.

    Parameters
    ----------
    distances : array_like or pandas.DataFrame
        A square matrix in which small means close.

    Returns
    -------
    float
        Near 0 for random ratings, and at most 1. NaN for fewer than four terms or equal distances.
    """
    values = _validate_distances(distances)
    n = len(values)
    if n < 4:
        return math.nan
    values = np.minimum(values, values.T)
    values[np.isinf(values)] = values[np.isfinite(values)].max() + 1
    # With a zero diagonal, one product gives each pair's sum over the other terms.
    values -= values.sum() / (n * (n - 1))
    np.fill_diagonal(values, 0)
    squares = (values**2).sum(axis=1, keepdims=True)
    sums = values.sum(axis=1, keepdims=True) - values
    variation = squares - values**2 - sums**2 / (n - 2)
    variation[variation <= 1e-12 * squares] = np.inf  # a constant row has correlation 0
    indirect = (values @ values.T - sums * sums.T / (n - 2)) / np.sqrt(variation * variation.T)
    pairs = np.triu_indices(n, 1)
    return -_compute_pearson(indirect[pairs], values[pairs])


def similarity(a: nx.Graph, b: nx.Graph) -> dict[str, float]:
    """Return the link overlap of two networks, and the overlap expected by chance.

    If only one is directed, the other's links count in both directions. Self-loops are ignored.

    Parameters
    ----------
    a, b : networkx.Graph
        The networks to compare.

    Returns
    -------
    dict
        The number of links in ``common`` and in the ``union``, and their ratio, ``similarity``.
        For random networks of these sizes among the ``possible`` links: the ``expected`` number
        in common, its ``variance``, and the ``p_value`` of sharing this many or more.
        ``adjusted_similarity`` is (common - expected) / union.

    Examples
    --------
    >>> similarity(nx.path_graph(4), nx.cycle_graph(4))["similarity"]
    0.75
    """
    directed = a.is_directed() or b.is_directed()
    first, second = _collect_links(a, directed), _collect_links(b, directed)
    n = len(set(a) | set(b))
    possible = n * (n - 1) // (1 if directed else 2)
    common, union = len(first & second), len(first | second)
    expected = len(first) * len(second) / max(possible, 1)
    unused = (possible - len(first)) * (possible - len(second))
    p_value = _compute_overlap_p_value(common, possible, len(first), len(second)) if common else 1
    return {
        "common": common,
        "union": union,
        "similarity": common / union if union else math.nan,
        "possible": possible,
        "expected": expected,
        "variance": expected * unused / max(possible * (possible - 1), 1),
        "adjusted_similarity": (common - expected) / union if union else math.nan,
        "p_value": float(p_value),
    }


def correlation(a: ArrayLike, b: ArrayLike) -> float:
    """Return the correlation of two raters' distances.

    Parameters
    ----------
    a, b : array_like or pandas.DataFrame
        Square matrices of the same terms. Tables are matched by their labels.

    Returns
    -------
    float
        Pearson's r over the pairs that both raters rated.
    """
    first, second = _stack_raters([a, b])
    is_rated = np.isfinite(first + second) & ~np.eye(len(first), dtype=bool)
    return _compute_pearson(first[is_rated], second[is_rated])


def average(raters: Iterable[ArrayLike], *, median: bool = False) -> Any:
    """Average the distances of several raters.

    Parameters
    ----------
    raters : iterable of array_like or pandas.DataFrame
        Square matrices of the same terms. Tables are matched by their labels.
    median : bool
        Use the median instead of the mean.

    Returns
    -------
    numpy.ndarray or pandas.DataFrame
        The distance of each pair over the raters who rated it; a table if the input is tables.

    Examples
    --------
    >>> average([[[0, 1], [1, 0]], [[0, 4], [4, 0]]]).tolist()
    [[0.0, 2.5], [2.5, 0.0]]
    """
    tables: list[Any] = list(raters)
    masked = np.ma.masked_invalid(_stack_raters(tables))
    aggregate: Any = np.ma.median if median else np.ma.mean
    averages = aggregate(masked, axis=0).filled(np.inf)
    if hasattr(tables[0], "columns"):
        return type(tables[0])(averages, index=tables[0].columns, columns=tables[0].columns)
    return averages


def _validate_distances(distances: Any) -> Floats:
    """Return a validated copy of `distances`, with infinity for NaN and 0 on the diagonal."""
    if hasattr(distances, "columns"):
        distances = _reorder_table(distances, list(distances.columns))
    try:
        values = np.array(distances, dtype=float, order="C")
    except TypeError, ValueError:
        raise InputError("distances must be a square array of numbers") from None
    if values.ndim != 2 or len(values) != len(values.T):
        raise InputError(f"distances must be a square array, not of shape {values.shape}")
    if len(values) > MAX_TERMS:
        raise LimitError(f"{len(values):,} terms are more than the limit of {MAX_TERMS:,}")
    values[np.isnan(values)] = np.inf
    np.fill_diagonal(values, 0)
    if values.min(initial=0) < 0:
        i, j = np.argwhere(values < 0)[0]
        raise InputError(f"distances cannot be negative, but [{i}, {j}] is {values[i, j]:g}")
    return values


def _reorder_table(table: Any, terms: list[Hashable]) -> Any:
    """Return `table` with its rows and columns in the order of `terms`."""
    if len(set(table.columns)) != len(table.columns) or set(table.columns) != set(terms):
        raise InputError("each table of distances needs the same terms, each of them once")
    if len(table) != len(terms):
        return table
    return (table if set(table.index) == set(terms) else table.set_axis(table.columns)).loc[
        terms, terms
    ]


def _stack_raters(raters: list[Any]) -> Floats:
    """Return the raters' validated distances as one three-dimensional array."""
    if raters and all(hasattr(rater, "columns") for rater in raters):
        raters = [_reorder_table(rater, list(raters[0].columns)) for rater in raters]
    arrays = list(map(_validate_distances, raters))
    if len({len(array) for array in arrays}) != 1:
        raise InputError("expected one or more raters, all with the same number of terms")
    return np.array(arrays)


def _collect_links(graph: nx.Graph, directed: bool) -> set[Hashable]:
    """Return the distinct links of `graph` without self-loops, as ordered pairs if `directed`."""
    pairs = [(u, v) for u, v in graph.edges() if u != v]
    if not directed:
        return set(map(frozenset, pairs))
    return {*pairs, *(() if graph.is_directed() else (pair[::-1] for pair in pairs))}


@lru_cache(maxsize=10_000)  # the networks of a group of raters have similar sizes
def _compute_overlap_p_value(common: int, possible: int, first: int, second: int) -> float:
    """Return the hypergeometric probability of at least `common` shared links."""
    from scipy.stats import hypergeom

    return float(hypergeom.sf(common - 1, possible, first, second))


def _compute_pearson(x: Floats, y: Floats) -> float:
    """Return Pearson's r, or NaN if `x` or `y` is constant."""
    if len(x) < 2 or not np.ptp(x) or not np.ptp(y):
        return math.nan
    return float(np.corrcoef(x, y)[0, 1])
