"""Prior knowledge from a graph, a file, a memory or the result of another run."""

import hashlib
import os
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import networkx as nx
import numpy as np

from knownet.core.result import Result
from knownet.errors import InputError, KnownetWarning, ParameterError
from knownet.graphs.arrays import GraphArrays, to_floats, to_graph_arrays
from knownet.io.files import PathLike, Source
from knownet.utils.immutable import Immutable
from knownet.utils.threads import limit_blas_threads

_PACKAGE_PATHS = (str(Path(__file__).parents[1]),)


@runtime_checkable
class StoredNetwork(Protocol):
    """A `Memory`, which this layer cannot import."""

    def export_arrays(self) -> GraphArrays: ...


@runtime_checkable
class SavedRun(Protocol):
    """The return value of `load_result`."""

    directory: Path
    settings: dict[str, Any]


@dataclass(frozen=True, eq=False)
class PriorKnowledge(Immutable):
    """A loaded prior: its graph, the files that it came from, and notes for the result."""

    graph: GraphArrays
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()

    def with_note(self, note: str, *, warn: bool = False) -> PriorKnowledge:
        """Return a copy with `note`, which `warn` also issues as a `KnownetWarning`."""
        if warn:
            warnings.warn(note, KnownetWarning, skip_file_prefixes=_PACKAGE_PATHS)
        return replace(self, notes=(*self.notes, note))

    def rename_nodes(self, keys: Sequence[Hashable | None]) -> PriorKnowledge:
        """Return a copy whose nodes are `keys`, where None drops a node.

        Nodes with equal keys merge, and keep the attributes of the first. Parallel links are
        summed, and a link between merged nodes is dropped.
        """
        graph, first_indices = self.graph, dict[Hashable, int]()
        for i, key in enumerate(keys):
            if key is not None:
                first_indices.setdefault(key, i)
        index = {key: i for i, key in enumerate(first_indices)}
        new_indices = np.array([index.get(key, -1) for key in keys], dtype=np.int64)
        source, target = new_indices[graph.source], new_indices[graph.target]
        keep = (source >= 0) & (target >= 0) & ((source != target) | (graph.source == graph.target))
        if not graph.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        pairs, inverse = np.unique(source[keep] * len(index) + target[keep], return_inverse=True)
        weight = np.bincount(inverse, graph.weight[keep], len(pairs)).astype(float)
        rows = list(first_indices.values())
        renamed = GraphArrays(
            list(index),
            *np.divmod(pairs, max(len(index), 1)),
            weight,
            graph.directed,
            node_data={name: column[rows] for name, column in graph.node_data.items()},
        )
        return replace(self, graph=renamed)


type PriorSource = nx.Graph | Result | StoredNetwork | SavedRun | PriorKnowledge | PathLike
type Prior = PriorSource | Sequence[PriorSource | None] | None


def is_shared_prior(prior: Prior) -> bool:
    """Return whether `prior` is one network for all learners."""
    is_class = isinstance(prior, Result) and len(prior.numbers) > 1
    return not (prior is None or is_class or isinstance(prior, list | tuple))


def load_priors(prior: Prior, learner_count: int) -> list[PriorKnowledge | None]:
    """Return each learner's prior. The result of a class gives one to each learner, in order."""
    if isinstance(prior, Result) and len(prior.numbers) > 1:
        if len(prior.numbers) != learner_count:
            raise ParameterError(
                f"prior is the result of {len(prior.numbers)} learners, but this model has "
                f"{learner_count}; give learners={len(prior.numbers)}, or prior=result.of(1)"
            )
        prior = [prior.of(learner_id) for learner_id in prior.numbers]
    if not isinstance(prior, list | tuple):
        return [None if prior is None else load_prior(prior)] * learner_count
    if len(prior) != learner_count:
        raise ParameterError(f"prior has {len(prior)} graphs for {learner_count} learners")
    loaded = {id(item): item for item in prior if item is not None}
    priors = {key: load_prior(item) for key, item in loaded.items()}
    return [priors.get(id(item)) for item in prior]


def load_prior(prior: object) -> PriorKnowledge:
    """Return one learner's prior. A result gives all its links, also those that graphs hide."""
    match prior:
        case PriorKnowledge():
            return prior
        case nx.Graph():
            return _convert_graph(prior)
        case Result():
            if len(prior.numbers) > 1:
                raise ParameterError("one learner's prior cannot be a class; give result.of(1)")
            with limit_blas_threads():
                return PriorKnowledge(prior.learner.get_network().export_knowledge())
        case StoredNetwork():
            return PriorKnowledge(prior.export_arrays())
        case SavedRun():
            return read_prior(prior.directory)
        case str() | os.PathLike():
            return read_prior(prior)
    raise InputError(
        "prior must be a NetworkX graph, a result, a memory or the path of one, "
        f"not {type(prior).__name__}"
    )


def read_prior(path: PathLike, **options: Any) -> PriorKnowledge:
    """Read a memory file, a result directory, or a graph file with `read_graph`'s `options`."""
    from knownet.io.graphs.files import collect_notes, read_graph, split_sheet_name
    from knownet.io.memory_file import is_memory_file, read_memory_links

    path = Path(path, "graph.gexf") if Path(path).is_dir() else Path(path)
    if is_memory_file(path):
        prior = PriorKnowledge(read_memory_links(path))
    else:
        graph = read_graph(path, **options)
        prior = _convert_graph(graph)
        prior = replace(prior, notes=(*collect_notes([graph]), *prior.notes))
    path = split_sheet_name(path)[0]
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return replace(prior, sources=(Source(path.name, digest, path=path.absolute()),))


def _convert_graph(graph: nx.Graph) -> PriorKnowledge:
    """Return `graph` as a prior, with a warning if it is a pruned view of a network."""
    prior = PriorKnowledge(arrays := to_graph_arrays(graph, edge_data=True))
    if not graph.graph.get("links") or "strength" not in arrays.node_data:
        return prior
    total = np.nansum(to_floats(arrays.node_data["strength"])) / 2  # includes the hidden links
    lost_share = 1 - arrays.weight.sum() / total if total > 0 else 0
    if lost_share < 1e-4:
        return prior
    return prior.with_note(
        f"The prior is a pruned graph, so {lost_share:.0%} of its strength is lost with the hidden "
        "links; give prior=result, or a run with --links all.",
        warn=True,
    )
