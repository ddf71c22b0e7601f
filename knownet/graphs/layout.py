"""A force-directed layout that spaces nodes evenly enough for labels."""

import numpy as np
from numpy.typing import NDArray

from knownet.graphs.arrays import Floats, GraphArrays, Ints
from knownet.graphs.traversal import Adjacency
from knownet.utils.jit import compile_kernel

_ASPECT_RATIO = 1.45  # screens and slides are wider than tall
_MAX_SAMPLE_SIZE = 1500  # in a larger graph, repulsion is estimated from a rotating sample
_MAX_ITERATIONS = 400
_MAX_PAIR_VISITS = 1e9  # large graphs get fewer iterations


def compute_layout(graph: GraphArrays) -> Floats:
    """Return centred x and y coordinates, with neighbours one or two units apart.

    Links attract, all pairs repel, and a weak gravity keeps components together. The layout is
    deterministic.
    """
    n = len(graph.nodes)
    if n < 2:
        return np.zeros((n, 2))
    start, neighbours, weight = Adjacency.from_graph(graph)
    # Links between hubs attract less, so that dense neighbourhoods do not collapse.
    degree = np.diff(start)
    min_degree = np.minimum(np.repeat(degree, degree), degree[neighbours])
    attraction = (
        np.sqrt(weight / (weight.mean() if weight.any() else 1)).clip(0.3, 2) * 3 / min_degree
    )
    rng = np.random.default_rng(0)
    x, y = (rng.uniform(-1, 1, (2, n)) * np.sqrt(n)).astype(np.float32)
    iteration_count = int(
        np.clip(
            _MAX_PAIR_VISITS / (n * min(n, _MAX_SAMPLE_SIZE) + 10 * len(attraction)),
            40,
            _MAX_ITERATIONS,
        )
    )
    charge = np.clip(degree / (degree.mean() or 1), 1, 12).astype(np.float32)
    _apply_forces(x, y, start, neighbours, attraction, charge, rng.permutation(n), iteration_count)
    position = np.column_stack([x, y]).astype(float)
    position -= (position.min(axis=0) + position.max(axis=0)) / 2
    return position


@compile_kernel
def _apply_forces(
    x: NDArray[np.float32],
    y: NDArray[np.float32],
    start: Ints,
    neighbours: Ints,
    attraction: Floats,
    charge: NDArray[np.float32],
    sample_order: Ints,
    iteration_count: int,
) -> None:
    """Update `x` and `y` in place. `attraction` is per link entry, and `charge` per node."""
    n = len(x)
    sample_size = min(n, _MAX_SAMPLE_SIZE)
    gravity = 0.6 + 4 / np.sqrt(n)
    sample_x, sample_y = np.zeros(sample_size, np.float32), np.zeros(sample_size, np.float32)
    sample_charge = np.zeros(sample_size, np.float32)
    for iteration in range(iteration_count):
        temperature = 1 - iteration / iteration_count
        max_displacement = 0.02 + 0.5 * np.sqrt(n) * temperature**3
        # Clusters form under strong attraction, and expand as it decreases.
        tension = 0.7 + 6 * temperature**2
        # Short-range repulsion increases over time, which leaves space for labels.
        short_range_gain = np.float32(6 * (1 - temperature) * sample_size / n)
        for k in range(sample_size):
            j = sample_order[(iteration * sample_size + k) % n]
            sample_x[k], sample_y[k], sample_charge[k] = x[j], y[j], charge[j]
        for i in range(n):
            xi, yi = x[i], y[i]
            repulsion_x = repulsion_y = np.float32(0)
            node_gain = short_range_gain * charge[i]
            for k in range(sample_size):
                dx, dy = xi - sample_x[k], yi - sample_y[k]
                inverse = np.float32(1) / (dx * dx + dy * dy + np.float32(0.05))
                repulsion = inverse * (np.float32(1) + node_gain * sample_charge[k] * inverse)
                repulsion_x += dx * repulsion
                repulsion_y += dy * repulsion
            force_x = repulsion_x * n / sample_size - gravity * xi / _ASPECT_RATIO
            force_y = repulsion_y * n / sample_size - gravity * yi * _ASPECT_RATIO
            for p in range(start[i], start[i + 1]):
                force_x += tension * attraction[p] * (x[neighbours[p]] - xi)
                force_y += tension * attraction[p] * (y[neighbours[p]] - yi)
            step = min(
                0.4 / (1 + 2 * tension), max_displacement / (np.hypot(force_x, force_y) + 1e-9)
            )
            x[i] += step * force_x
            y[i] += step * force_y
