"""The model-specific content of a page, and phrases that all explanations use."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from knownet.core.display import Passage
from knownet.core.panels import Panel
from knownet.graphs.arrays import GraphArrays
from knownet.plot.styles import get_size_values, truncate_label

_MAX_QUOTE_LENGTH = 90


@dataclass(frozen=True)
class Explanation:
    """The text and options that a page adds to the graph of a run.

    Attributes
    ----------
    sentences
        Two or three sentences on what happened.
    panels
        The tables, grids and shaded texts.
    labels
        Replacements for node labels, by node.
    tags
        A role to show beside a node's label, such as ``"misconception"``.
    passages
        A replacement for the display's passages. An empty mention refers to the whole passage.
    working_memory
        For each step, the nodes in working memory, each with the reason.
    settings
        Values to show beside the network, by name.
    opens_on_grid
        Whether the page opens on the first grid panel instead of the network.
    activates_unread_nodes
        Whether a node can have activation before it is part of the graph.
    has_fixed_scale
        Whether activation is drawn relative to the run's maximum instead of each step's.
    """

    sentences: list[str]
    panels: Sequence[Panel] = ()
    labels: Mapping[Hashable, str] = field(default_factory=dict)
    tags: Mapping[Hashable, str] = field(default_factory=dict)
    passages: Sequence[Passage] | None = None
    working_memory: Mapping[int, Mapping[Hashable, str]] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)
    opens_on_grid: bool = False
    activates_unread_nodes: bool = False
    has_fixed_scale: bool = False


def quote_label(label: object) -> str:
    """Return `label` in quotation marks, truncated and without final punctuation."""
    return f"“{truncate_label(str(label), _MAX_QUOTE_LENGTH).rstrip('.,;:')}”"


def join_phrases(phrases: Iterable[str]) -> str:
    """Return `phrases` as an English list.

    Examples
    --------
    >>> join_phrases("abc")
    'a, b and c'
    """
    items = list(phrases)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quote_largest_nodes(
    graph: GraphArrays, attribute: str, labels: Mapping[Hashable, str] | None = None
) -> str:
    """Return the quoted labels of the up to three nodes with the largest positive `attribute`."""
    values, own_labels = get_size_values(graph, attribute), graph.labels
    indices = [i for i in np.argsort(-values, kind="stable")[:3].tolist() if values[i] > 0]
    return join_phrases(
        quote_label((labels or {}).get(graph.nodes[i], own_labels[i])) for i in indices
    )
