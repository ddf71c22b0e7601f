"""The links of a concept map, and the overlap of maps that is expected by chance."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

type Link = tuple[Hashable, Hashable]

_TRIAL_COUNT = 4_000


@dataclass(frozen=True)
class LinkSet:
    """The concepts of a map, and its distinct links without self-loops, in input order."""

    concepts: frozenset[Hashable]
    links: tuple[Link, ...]
    directed: bool = True

    @cached_property
    def undirected(self) -> LinkSet:
        """The same map without direction, in which opposite links are merged."""
        unique = {frozenset(link): link for link in self.links}
        return LinkSet(self.concepts, tuple(unique.values()), False) if self.directed else self

    def __contains__(self, link: Link) -> bool:
        return link in self._lookup

    @cached_property
    def _lookup(self) -> set[Link]:
        return {*self.links, *(() if self.directed else ((v, u) for u, v in self.links))}


def estimate_chance_score(candidate: LinkSet, references: Sequence[LinkSet]) -> float:
    """Return the mean best score of random maps with the concepts and link count of `candidate`.

    With one reference, the number of matches is hypergeometric and the mean is exact. The maximum
    over several references is simulated with a fixed seed. If any map is undirected, direction is
    ignored in all.
    """
    directed = candidate.directed and all(reference.directed for reference in references)
    if not directed:
        candidate, references = (
            candidate.undirected,
            [reference.undirected for reference in references],
        )
    if not candidate.links:
        return 0.0
    node_count, link_count = len(candidate.concepts), len(candidate.links)
    possible = node_count * (node_count - 1) // (1 if directed else 2)
    score_per_match = np.array(
        [2 / (link_count + len(reference.links)) for reference in references]
    )
    references_by_link: dict[Hashable, list[int]] = {}
    for i, reference in enumerate(references):
        for u, v in reference.links:
            if u in candidate.concepts and v in candidate.concepts:
                references_by_link.setdefault((u, v) if directed else frozenset((u, v)), []).append(
                    i
                )
    if len(references) == 1 or not references_by_link:
        return float(score_per_match[0] * link_count * len(references_by_link) / possible)
    # Pairs that occur in the same references are interchangeable, so only their count is drawn.
    groups = sorted(Counter(map(tuple, references_by_link.values())).items())
    scores = np.zeros((len(groups) + 1, len(references)))
    for row, (members, _) in zip(scores, groups, strict=False):
        row[list(members)] = score_per_match[list(members)]
    sizes = [*(size for _, size in groups), possible - len(references_by_link)]
    match_counts = np.random.default_rng(0).multivariate_hypergeometric(
        sizes, link_count, _TRIAL_COUNT, method="count"
    )
    return float((match_counts @ scores).max(axis=1).mean())
