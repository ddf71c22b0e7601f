"""The nodes and possible links of a pupil's layered graph, and their layout."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knownet.graphs.arrays import GraphArrays, Ints, to_object_array

LAYER_KINDS = ("operand code", "operand digit", "hidden unit", "answer code", "answer digit")

_BIAS_SOURCE = -1  # the source index of a weight that is a bias


class Topology(NamedTuple):
    """Every node and possible link, with their indices in the flattened weights.

    Attributes
    ----------
    graph
        The nodes and links, with zero weights.
    biased_nodes, bias_indices
        The nodes that have a bias, and the index of each bias in the flattened weights.
    link_indices
        The index of each link of `graph` in the flattened weights.
    """

    graph: GraphArrays
    biased_nodes: Ints
    bias_indices: Ints
    link_indices: Ints


@cache
def build_topology(bit_count: int, hidden_count: int) -> Topology:
    """Return five layers of nodes, laid out with the operands on top and the answer below."""
    names = [
        [f"{operand} code {i + 1}" for operand in "ab" for i in range(bit_count)],
        [f"{operand} = {digit}" for operand in "ab" for digit in range(10)],
        [f"hidden {i + 1}" for i in range(hidden_count)],
        [f"{half} code {i + 1}" for half in ("tens", "units") for i in range(bit_count)],
        [f"{half} = {digit}" for half in ("tens", "units") for digit in range(10)],
    ]
    sizes = list(map(len, names))
    layers = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    endpoints = []
    pair: tuple[Ints, Ints]
    for index, (sources, targets) in enumerate(pairwise(layers)):
        if index in (1, 2):  # the look-up network is fully connected, and has biases
            pair = np.append(sources, _BIAS_SOURCE), targets[:, None]
        else:  # each half has a separate copy of the winner-take-all network
            pair = sources.reshape(2, 1, -1), targets.reshape(2, -1, 1)
        endpoints.append(np.broadcast_arrays(*pair))
    source, target = (np.concatenate([pair[end].ravel() for pair in endpoints]) for end in (0, 1))
    link_indices = np.flatnonzero(source != _BIAS_SOURCE)
    bias_indices = np.flatnonzero(source == _BIAS_SOURCE)

    right_half_x = np.linspace(2, 34, bit_count), np.linspace(3.5, 32.5, 10)
    code_x, digit_x = (np.concatenate([x - 36, x]) for x in right_half_x)
    hidden_x = np.linspace(-32, 32, hidden_count + 2)[1:-1]
    y = np.repeat([20.0, 10, 0, -10, -20], sizes)
    for layer in (layers[0], layers[3]):  # code units are staggered so that they do not overlap
        y[layer] += np.where(layer % 2, 0.6, -0.6)
    nodes = [name for layer_names in names for name in layer_names]
    node_data = {
        "label": to_object_array(map(_format_label, nodes)),
        "kind": to_object_array(np.repeat(LAYER_KINDS, sizes).tolist()),
        "x": np.concatenate([code_x, digit_x, hidden_x, code_x, digit_x]),
        "y": y,
    }
    links = source[link_indices], target[link_indices], np.zeros(len(link_indices))
    graph = GraphArrays(nodes, *links, True, node_data=node_data)
    return Topology(graph, target[bias_indices], bias_indices, link_indices)


def _format_label(node: str) -> str:
    """Return a digit unit's name, or another unit's abbreviation: h7 for ``hidden 7``."""
    return node if "=" in node else node[0] + node.split()[-1]
