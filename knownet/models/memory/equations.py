"""The rules of Dragoni et al. (2004), section 2.1, in plain NumPy.

The paper does not number its equations, so each function cites its paragraph by subject.
A step has three stages, which are methods of `network.MemoryState`:

1. Fill the buffer: the document's paragraphs, each with up to R words retrieved from long-term
   memory by `diffuse_activation` and `score_associations`.
2. Link the words of the buffer into a new working memory by `grow_working_memory`.
3. Add those links to long-term memory by `update_weights`.

Reading calls only `compute_ageing_divisor`. `retrieval` approximates stage 1, and `kernels`
implements stages 2 and 3; both are tested against these functions. Queries call the diffusion and
scoring functions directly. Two additions to stage 1 have no function here: the carry-over γ in
`retrieval._update_cue`, and the limit on repeated retrieval in `MemoryState.fill_buffer`.

References
----------
Dragoni, Tascini, Lella and Giordano (2004). Knowledge extraction using dynamical updating of
representation. ROMAND 2004, 86–94.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from knownet.graphs.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import sparray

DIFFUSION_TOLERANCE = 1e-6  # on the L1 norm of the change in activation
MAX_DIFFUSION_ITERATIONS = 1000


def build_incidence[Word: Hashable](
    paragraphs: Sequence[Sequence[Word]],
) -> tuple[list[Word], Floats]:
    """Return the distinct words of the buffer, and the set S_i of each as a row of 0 and 1.

    S_i is the set of paragraphs in which word i was read or into which it was retrieved
    (section 2.1, the buffer). Words are in order of first occurrence, which is knownet's choice.
    """
    words = list(dict.fromkeys(word for paragraph in paragraphs for word in paragraph))
    indices = {word: index for index, word in enumerate(words)}
    incidence = np.zeros((len(words), len(paragraphs)))
    for column, paragraph in enumerate(paragraphs):
        incidence[[indices[word] for word in paragraph], column] = 1
    return words, incidence


def compute_fitness(incidence: Floats) -> Floats:
    """Return the fitness U of every pair of words (section 2.1, below the attachment formula).

        U_ij = |S_i ∩ S_j| / |S_i ∪ S_j|

    S_i is row i of `incidence`.

    Examples
    --------
    >>> compute_fitness(build_incidence([["ant", "bee"], ["ant"]])[1]).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    intersection = incidence @ incidence.T
    set_sizes = incidence.sum(axis=1)
    return np.asarray(intersection / (set_sizes[:, None] + set_sizes - intersection))


def bias_fitness(fitness: Floats, weights: Floats, memory_weight: float) -> Floats:
    """Return the fitness raised by long-term memory.

        U'_ij = U_ij (1 + λ log(1 + w_ij))

    w is `weights`, the long-term weights, and λ is `memory_weight`.

    Notes
    -----
    Section 5 proposes this influence without a formula. λ = 0 is the published model.
    """
    return fitness * (1 + memory_weight * np.log1p(weights))


def compute_attachment_probabilities(fitness: Floats, degree: Floats) -> Floats:
    """Return the probability that the acting word j links to each candidate i (section 2.1).

        P(j → i) = U_ij k_i / Σ_l U_lj k_l

    U_ij is `fitness`, and k_i is `degree`, which includes 1 for the self-loop (footnote 1).

    Notes
    -----
    The formula is reconstructed from the paper's prose and from Bianconi and Barabási's model.
    """
    return np.asarray(fitness * degree / (fitness @ degree))


def grow_working_memory(
    fitness: Floats,
    partners: int,
    rng: np.random.Generator,
    directed: bool = False,
    attachment_rule: Callable[[Floats, Floats], Floats] = compute_attachment_probabilities,
) -> Floats:
    """Return the adjacency matrix A of working memory (section 2.1, network formation).

    All words start unlinked. Each word j acts once, in order of first occurrence: it links to
    M = `partners` other words, drawn by `attachment_rule`. A_ji is 1 if j drew i. With `directed`,
    k_i counts links in both directions (section 3), and j may draw a word that has drawn j.

    Notes
    -----
    The paper leaves open that draws are without replacement, and that a word with fewer than M
    candidates links to all of them.
    """
    adjacency, degree = np.zeros_like(fitness), np.ones(len(fitness))
    for j in range(len(fitness)):
        eligible = (fitness[j] > 0) & (directed | (adjacency[:, j] == 0))
        eligible[j] = False
        if len(candidates := np.flatnonzero(eligible)):
            probabilities = attachment_rule(fitness[j, candidates], degree[candidates])
            draw_count = min(partners, len(candidates))
            drawn = rng.choice(candidates, draw_count, replace=False, p=probabilities)
            adjacency[j, drawn] = 1
            degree[drawn] += 1
            degree[j] += draw_count
    return adjacency


def compute_ageing_divisor(half_life: float) -> float:
    """Return the divisor by which every long-term weight shrinks per document.

        w ← w / 2^(1/h)

    h is `half_life`, in documents. The exponent is capped at 64 to prevent overflow.

    Notes
    -----
    Section 5 proposes ageing without a formula. h = 0 is the published model, without ageing.
    """
    return float(2 ** min(1 / half_life, 64)) if half_life else 1.0


def update_weights(weights: Floats, adjacency: Floats, half_life: float = 0.0) -> Floats:
    """Return the long-term weights after one document (section 2.1, the Hemingway example).

        w_ij ← w_ij / 2^(1/h) + A_ij + A_ji

    A is the `adjacency` of working memory: each of its links adds 1.

    Notes
    -----
    Long-term memory is undirected here, also when working memory is directed.
    """
    return weights / compute_ageing_divisor(half_life) + adjacency + adjacency.T


def propagate_activation(activation: Floats, upper: Floats | sparray, strength: Floats) -> Floats:
    """Return the activation after one pass along the links (section 2.1, the Hemingway example).

        a' = a P,  P_ij = w_ij / s_i,  s_i = Σ_j w_ij

    `upper` is the upper triangle of w, and s is `strength`. A word without links keeps its
    activation.

    Examples
    --------
    >>> upper = np.array([[0, 8, 4], [0, 0, 0], [0, 0, 0]])
    >>> propagate_activation(np.array([12.0, 0, 0]), upper, np.array([12, 8, 4])).tolist()
    [0.0, 8.0, 4.0]
    """
    is_linked = strength > 0
    outflow = np.divide(activation, strength, out=np.zeros_like(activation), where=is_linked)
    return np.asarray(upper @ outflow + upper.T @ outflow + activation * ~is_linked)


def diffuse_activation(
    cue: Ints, upper: Floats | sparray, strength: Floats, restart: float
) -> tuple[Floats, bool]:
    """Return the stable activation from a cue, and whether it converged (sections 2 and 2.1).

        a ← α c + (1 − α) a P

    c is uniform over the word IDs in `cue`, α is `restart`, and a is normalised to sum to 1
    after each iteration. P is that of `propagate_activation`.

    Notes
    -----
    The paper has α = 0, which on a connected network converges to a_i = s_i / Σs for any cue,
    and oscillates on a bipartite one.
    """
    cue_vector = np.zeros(len(strength))
    cue_vector[cue] = 1 / len(cue)
    activation = cue_vector
    for _ in range(MAX_DIFFUSION_ITERATIONS):
        previous = activation
        propagated = propagate_activation(activation, upper, strength)
        activation = restart * cue_vector + (1 - restart) * propagated
        activation /= activation.sum()
        if np.abs(activation - previous).sum() < DIFFUSION_TOLERANCE:
            return activation, True
    return activation, False


def score_associations(activation: Floats, strength: Floats, hub_discount: float) -> Floats:
    """Return the scores by which words outside the cue are retrieved.

        score_i = a_i / s_i^β

    a is the diffused `activation`, s is `strength`, and β is `hub_discount`.

    Notes
    -----
    The paper ranks by activation alone, which is β = 0.
    """
    return np.asarray(activation / np.where(strength > 0, strength, 1) ** hub_discount)
