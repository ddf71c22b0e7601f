"""An experimental taxonomy, from the inclusion of one word's context in another's."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from knownet.errors import InputError, LimitError, ParameterError
from knownet.graphs.arrays import Floats, Ints
from knownet.models.memory import queries
from knownet.models.memory.long_term import LongTermMemory
from knownet.models.memory.network import MemoryState

MAX_WORDS = 2_000
CAUTION = (
    "The taxonomy is experimental. It finds related words, but tells the broader from the "
    "narrower hardly better than their frequency does."
)


def compute_subsumption(long_term: LongTermMemory, word_ids: Ints) -> Floats:
    """Return the degree to which the context of each word x is included in that of each y.

        sub(x, y) = Σ_z min(μ_x(z), μ_y(z)) / Σ_z μ_x(z),  μ_x(z) = p / (1 + p)

    p is the positive pointwise mutual information, max(0, log(w_xz Σs / (s_x s_z))).
    """
    upper, strength = long_term.to_upper_triangle().tocsr(), long_term.strength
    rows = sparse.coo_array(upper[word_ids] + upper[:, word_ids].T)
    expected = strength[word_ids[rows.row]] * strength[rows.col] / strength.sum()
    pmi = np.log(rows.data / expected).clip(0)
    membership = sparse.csr_array((pmi / (1 + pmi), (rows.row, rows.col)), rows.shape)
    membership.eliminate_zeros()
    by_context, intersection = membership.tocsc(), np.zeros((len(word_ids), len(word_ids)))
    for x in range(len(word_ids)):
        entries = slice(membership.indptr[x], membership.indptr[x + 1])
        columns = by_context[:, membership.indices[entries]]
        minima = np.minimum(
            columns.data, np.repeat(membership.data[entries], np.diff(columns.indptr))
        )
        intersection[x] = np.bincount(columns.indices, minima, len(word_ids))
    total = intersection.diagonal()[:, None]
    return intersection / np.where(total > 0, total, 1)


def build_taxonomy(
    state: MemoryState, cue: queries.Words | None, top: int, threshold: float | None
) -> nx.DiGraph:
    """Link x to y as "is a" if only sub(x, y) reaches the threshold, as "equivalent" if both do.

    Every link leads to the word with the larger context, so there is no cycle. An "is a" that
    follows from others is left out. By default the threshold admits as many pairs as words.
    """
    long_term = state.long_term
    if cue is None:
        word_ids = long_term.find_hubs(top)
    else:
        word_ids = queries.find_nearest_words(state, queries.resolve_cue(state, cue)[0], top)[0]
    if len(word_ids) < 2:
        raise InputError("a taxonomy needs linked words; learn more documents")
    if len(word_ids) > MAX_WORDS:
        raise LimitError(f"a taxonomy takes at most {MAX_WORDS:,} words, not {len(word_ids):,}")
    if threshold is not None and not 0 < threshold <= 1:
        raise ParameterError(f"threshold must be above 0 and at most 1, not {threshold}")
    subsumption = compute_subsumption(long_term, word_ids)
    np.fill_diagonal(subsumption, 0)
    upward = (subsumption > subsumption.T) | np.triu(subsumption == subsumption.T, 1)
    if threshold is None:
        strongest = np.sort(subsumption[upward & (subsumption > 0)])[-len(word_ids) :]
        threshold = float(strongest[0]) if len(strongest) else 1.0
    related = upward & (subsumption >= threshold)
    is_a = nx.DiGraph(np.argwhere(related & (threshold > subsumption.T)).tolist())
    links = dict.fromkeys(sorted(nx.transitive_reduction(is_a).edges), "is a")
    links |= dict.fromkeys(
        map(tuple, np.argwhere(related & (threshold <= subsumption.T))), "equivalent"
    )

    names, strength = (
        [state.vocabulary.words[i] for i in word_ids],
        long_term.strength[word_ids].tolist(),
    )
    graph = nx.DiGraph(threshold=threshold, description=CAUTION)
    graph.add_nodes_from((name, {"strength": s}) for name, s in zip(names, strength, strict=True))
    for (x, y), relation in links.items():
        graph.add_edge(names[x], names[y], weight=float(subsumption[x, y]), label=relation)
    return graph


def build_relation_table(graph: nx.DiGraph) -> pd.DataFrame:
    """Return a taxonomy as a table, by descending subsumption. The strength ratio is a baseline."""
    strength = dict(graph.nodes(data="strength"))
    rows = [
        (x, link["label"], y, link["weight"], strength[y] / strength[x])
        for x, y, link in graph.edges(data=True)
    ]
    columns = ["narrower", "relation", "broader", "subsumption", "strength_ratio"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values("subsumption", ascending=False, kind="stable")
