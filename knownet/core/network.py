"""Network state. Arrays hold it, and graphs are built from them on request."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence

import networkx as nx
import numpy as np

from knownet.core.edits import Edit
from knownet.errors import EditError
from knownet.graphs.arrays import (
    Columns,
    Floats,
    GraphArrays,
    Ints,
    Links,
    to_float,
    to_object_array,
)
from knownet.graphs.pruning import prune_links


class Network(ABC):
    """A learner's knowledge. A subclass chooses the storage that suits its model."""

    def __init__(self) -> None:
        self._frames: dict[int, GraphArrays] = {}

    @abstractmethod
    def snapshot(self) -> GraphArrays:
        """Return every current node and link.

        Returns
        -------
        GraphArrays
            Arrays that later steps do not change.
        """

    @abstractmethod
    def apply(self, edit: Edit) -> None:
        """Apply all of the changes, or raise `EditError` and apply none.

        Parameters
        ----------
        edit : Edit
            The nodes and links to add, change or remove.
        """

    def apply_prior(self, prior: GraphArrays) -> None:
        """Add the nodes of a prior, and set its links.

        Parameters
        ----------
        prior : GraphArrays
            A graph whose nodes have this network's keys.
        """
        self.apply(Edit.from_prior(prior))

    def export_knowledge(self) -> GraphArrays:
        """Return what another model receives when this network's result is its prior.

        Returns
        -------
        GraphArrays
            By default, the `snapshot`.
        """
        return self.snapshot()

    def compute_edit(self, before: GraphArrays, after: nx.Graph) -> Edit:
        """Compute the changes that were made in a `Learner.edit` block.

        Parameters
        ----------
        before : GraphArrays
            The graph at the start of the block.
        after : networkx.Graph
            The graph at its end.

        Returns
        -------
        Edit
            The argument for `apply`.
        """
        return Edit.from_difference(before, after)

    def get_visible_graph(self, links: Links) -> GraphArrays:
        """Return the pruned network that graphs, figures and metrics use.

        Parameters
        ----------
        links : int or "all"
            The number of strongest links to keep for each node.

        Returns
        -------
        GraphArrays
            Every node, and the links that are kept.
        """
        return prune_links(self.snapshot(), links)

    def record_frame(self, step: int, links: Links) -> None:
        """Store the current state as a frame.

        A network that can reconstruct its history from less data overrides this and `replay`.

        Parameters
        ----------
        step : int
            The step that has just ended.
        links : int or "all"
            The number of strongest links to keep for each node.
        """
        self._frames[step] = self.get_visible_graph(links)

    def replay(self, steps: Sequence[int], links: Links) -> list[GraphArrays]:
        """Return the recorded frames.

        Parameters
        ----------
        steps : sequence of int
            Steps that were passed to `record_frame`, in ascending order.
        links : int or "all"
            The number of strongest links to keep for each node.

        Returns
        -------
        list of GraphArrays
            The pruned network after each of `steps`.
        """
        return [self._frames[step] for step in steps]


class MatrixNetwork(Network):
    """A network of up to a few thousand nodes, stored as a square matrix.

    Parameters
    ----------
    nodes : iterable of hashable, optional
        The initial node keys.
    directed : bool, default False
        Whether links have a direction.
    values : iterable of str, optional
        The names of the numeric node attributes, such as ``"activation"``. They start at 0.

    Attributes
    ----------
    nodes : list
        The node keys, in order of insertion.
    index : dict
        The index of each key in `nodes`.
    weights : numpy.ndarray
        ``weights[i, j]`` is the weight of the link from node i to node j, and 0 is no link. It
        must stay symmetric in an undirected network.
    values : dict of str to numpy.ndarray
        The numeric node attributes by name.
    tags : dict of str to dict
        The string attributes, such as ``"label"`` or ``"kind"``, by name and node.
    present : numpy.ndarray of bool
        Whether each node is shown. Removing a node clears its flag, links and values.

    Examples
    --------
    >>> network = MatrixNetwork(["sun", "moon"])
    >>> network.link("moon", "tide", 0.5)
    >>> list(network.snapshot().edges())
    [('moon', 'tide', {'weight': 0.5})]
    """

    def __init__(
        self, nodes: Iterable[Hashable] = (), *, directed: bool = False, values: Iterable[str] = ()
    ) -> None:
        super().__init__()
        self.directed = directed
        self.nodes = list(dict.fromkeys(nodes))
        self.index = {node: i for i, node in enumerate(self.nodes)}
        node_count = len(self.nodes)
        self.weights: Floats = np.zeros((node_count, node_count))
        self._weight_buffer = np.zeros((0, 0))
        self.values: dict[str, Floats] = {name: np.zeros(node_count) for name in values}
        self.tags: dict[str, dict[Hashable, str]] = {}
        self.present = np.ones(node_count, dtype=bool)

    def add(self, *nodes: Hashable) -> None:
        """Add nodes. Existing nodes keep their links and attributes.

        Parameters
        ----------
        *nodes : hashable
            The node keys.
        """
        if new_nodes := [node for node in dict.fromkeys(nodes) if node not in self.index]:
            self.index |= {node: i for i, node in enumerate(new_nodes, len(self.nodes))}
            self.nodes += new_nodes
            padding = (0, len(new_nodes))
            self._resize_weights(len(self.nodes))
            self.present = np.pad(self.present, padding)
            self.values = {name: np.pad(column, padding) for name, column in self.values.items()}
        self.present[[self.index[node] for node in nodes]] = True

    def _resize_weights(self, node_count: int) -> None:
        """Make `weights` a view of a larger buffer, so that most insertions copy nothing."""
        if self.weights.base is not self._weight_buffer or node_count > len(self._weight_buffer):
            capacity = node_count + node_count // 4
            self._weight_buffer = np.zeros((capacity, capacity))
            self._weight_buffer[: len(self.weights), : len(self.weights)] = self.weights
        self.weights = self._weight_buffer[:node_count, :node_count]

    def link(self, source: Hashable, target: Hashable, weight: float = 1.0) -> None:
        """Set the weight of a link, and add its nodes if they are new.

        Parameters
        ----------
        source, target : hashable
            The node keys.
        weight : float, default 1.0
            The new weight. 0 removes the link.
        """
        self.add(source, target)
        i, j = self.index[source], self.index[target]
        self.weights[i, j] = weight
        if not self.directed:
            self.weights[j, i] = weight

    def snapshot(self) -> GraphArrays:
        """Return the nodes that are present, and their links.

        Returns
        -------
        GraphArrays
            Arrays that later steps do not change.
        """
        source, target = np.divmod(np.flatnonzero(self.weights != 0), max(len(self.nodes), 1))
        if not self.directed:
            source, target = source[source <= target], target[source <= target]
        weight = self.weights[source, target].astype(float)
        node_data = {
            **{
                name: to_object_array(map(tags.get, self.nodes)) for name, tags in self.tags.items()
            },
            **compute_node_columns(len(self.nodes), source, target, weight),
            **self.values,
        }
        graph = GraphArrays(self.nodes, source, target, weight, self.directed, node_data=node_data)
        return graph.with_nodes(self.present)

    def apply(self, edit: Edit) -> None:
        """Apply all of the changes, or raise `EditError` and apply none.

        Parameters
        ----------
        edit : Edit
            The changes. A node attribute must be in `values`, or be a string.
        """
        for node, data in edit.nodes.items():
            for name, value in data.items():
                if name in self.values and not np.isfinite(to_float(value)):
                    raise EditError(f"{name} of {node!r} must be a finite number, not {value!r}")
                if name not in self.values and not isinstance(value, str):
                    settable = ", ".join([*self.values, "text attributes"])
                    raise EditError(f"{name} of {node!r} cannot be set; edit() takes {settable}")
        self.add(*edit.nodes)
        for node, data in edit.nodes.items():
            for name, value in data.items():
                if name in self.values:
                    self.values[name][self.index[node]] = value
                else:
                    self.tags.setdefault(name, {})[node] = value
        for (source, target), weight in edit.get_link_weights(self.directed).items():
            self.link(source, target, weight)
        removed_indices = [self.index[node] for node in edit.removed]
        self.present[removed_indices] = False
        self.weights[removed_indices, :] = self.weights[:, removed_indices] = 0
        for column in self.values.values():
            column[removed_indices] = 0


def compute_node_columns(node_count: int, source: Ints, target: Ints, weight: Floats) -> Columns:
    """Return each node's ``order`` of insertion, from 1, and its ``strength`` over all links."""
    endpoints = np.concatenate([source, target])
    return {
        "order": np.arange(1, node_count + 1),
        "strength": np.bincount(endpoints, np.tile(weight, 2), node_count).astype(float),
    }
