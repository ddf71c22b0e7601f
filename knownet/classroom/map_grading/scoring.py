"""Scoring of one concept map against the references."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import networkx as nx

from knownet.classroom.map_grading.concepts import ConceptMap
from knownet.classroom.map_grading.phrases import VERDICTS, Verdict, compare_phrases
from knownet.graphs import metrics
from knownet.graphs.comparison import Link, estimate_chance_score

SCORED, FEW_WORDS, OTHER_WORDS = "scored", "few shared words", "other words"
NO_LINKS, UNREADABLE = "no links", "unreadable"

# Students read these on their own pages.
_STATUS_NOTES = {
    SCORED: "",
    FEW_WORDS: "Most concepts are in other words than the reference's, so the score may be "
    "too low.",
    OTHER_WORDS: "Not scored: no link matches, and most concepts are in other words than the "
    "reference's.",
    NO_LINKS: "The map has no link between two concepts.",
}


class LinkPair(NamedTuple):
    """A student's link, and the reference's link between the same two concepts."""

    verdict: Verdict
    link: Link
    reference_link: Link


@dataclass(frozen=True)
class Alignment:
    """The links of a map, paired one to one with those of a reference.

    Attributes
    ----------
    missing, extra
        The unpaired links of the reference, and of the map.
    score
        Dice's coefficient: twice the matched links over the links of both maps.
    score_any_direction
        The same for both maps without directions.
    """

    reference: ConceptMap
    pairs: list[LinkPair]
    missing: list[Link]
    extra: list[Link]
    score: float
    score_any_direction: float
    shared_concept_count: int

    def get_pairs(self, verdict: Verdict) -> list[LinkPair]:
        """Return the pairs with `verdict`."""
        return [pair for pair in self.pairs if pair.verdict == verdict]


@dataclass(frozen=True)
class GradedMap:
    """A student's map, its alignment with every reference, and its row of the gradebook."""

    map: ConceptMap
    alignments: list[Alignment]
    closest: Alignment
    row: dict[str, Any]

    @property
    def is_scored(self) -> bool:
        """Whether the map has a score."""
        return bool(self.row["status"] != OTHER_WORDS)


def align_maps(student: ConceptMap, reference: ConceptMap) -> Alignment:
    """Pair the links of two maps. Direction counts only if both maps are directed."""
    is_directed = student.links.directed and reference.links.directed
    if not is_directed:
        student, reference = student.to_undirected(), reference.to_undirected()
    reference_indices = {link: index for index, link in enumerate(reference.links.links)}
    candidates = []
    for link in student.links.links:
        for other in (link, link[::-1]):
            if other in reference_indices:
                is_same_direction = link == other if is_directed else None
                verdict = compare_phrases(
                    student.get_phrases(link), reference.get_phrases(other), is_same_direction
                )
                candidates.append(LinkPair(verdict, link, other))
    # Where a map joins two concepts in both directions, the better verdict takes the link.
    candidates.sort(key=lambda p: (VERDICTS.index(p.verdict), p.link != p.reference_link))
    extra, missing = dict.fromkeys(student.links.links), dict(reference_indices)
    pairs = []
    for pair in candidates:
        if pair.link in extra and pair.reference_link in missing:
            del extra[pair.link], missing[pair.reference_link]
            pairs.append(pair)
    pairs.sort(key=lambda pair: reference_indices[pair.reference_link])

    matched_count = sum(pair.verdict == "matched" for pair in pairs)
    undirected_count = len({frozenset(p.link) for p in pairs if p.verdict != "contradicted"})
    link_sets = (student.links, reference.links)
    return Alignment(
        reference=reference,
        pairs=pairs,
        missing=list(missing),
        extra=list(extra),
        score=2 * matched_count / sum(len(s.links) for s in link_sets),
        score_any_direction=2 * undirected_count / sum(len(s.undirected.links) for s in link_sets),
        shared_concept_count=len(student.links.concepts & reference.links.concepts),
    )


def grade_map(student: ConceptMap, references: Sequence[ConceptMap]) -> GradedMap:
    """Score `student` against the most similar of `references`."""
    alignments = [align_maps(student, reference) for reference in references]
    # Among equally similar references, the smallest gives the highest concept coverage.
    closest = max(alignments, key=lambda a: (*_get_similarity(a), -len(a.reference.concepts)))
    # Relative to the smaller map, so that a difference in size is not read as other words.
    shared_fraction = max(
        a.shared_concept_count / max(min(len(student.concepts), len(a.reference.concepts)), 1)
        for a in alignments
    )
    if not student.links.links:
        status = NO_LINKS
    elif shared_fraction >= 0.5:
        status = SCORED
    else:
        status = FEW_WORDS if any(alignment.pairs for alignment in alignments) else OTHER_WORDS
    note = _STATUS_NOTES[status]
    if references[0].links.directed and not student.links.directed and student.links.links:
        note = f"{note} The map has no directions, so they were ignored.".strip()
    tied_names = [a.reference.name for a in alignments if a is not closest and _is_tie(a, closest)]
    row = {
        "status": status,
        "reference": closest.reference.name,
        "tied_with": ", ".join(tied_names),
        "shared_concepts": closest.shared_concept_count,
        "concept_coverage": closest.shared_concept_count / len(closest.reference.concepts),
        "note": note,
    }
    if status != OTHER_WORDS:
        link_sets = [reference.links for reference in references]
        verdict_counts = Counter(pair.verdict for pair in closest.pairs)
        row |= {verdict: verdict_counts[verdict] for verdict in VERDICTS} | {
            "missing": len(closest.missing),
            "extra": len(closest.extra),
            "score": closest.score,
            "chance": estimate_chance_score(student.links, link_sets),
            "score_any_direction": max(a.score_any_direction for a in alignments),
            "chance_any_direction": estimate_chance_score(
                student.links, [link_set.undirected for link_set in link_sets]
            ),
        }
    return GradedMap(student, alignments, closest, row)


def measure_structure(concept_map: ConceptMap) -> dict[str, float]:
    """Return the measures of a map that depend on no reference, ignoring direction."""
    graph = nx.empty_graph(concept_map.concepts)
    graph.add_edges_from(concept_map.links.links)
    summary = metrics.summary(graph)
    return {
        "concepts": len(graph),
        "links": len(concept_map.links.links),
        "components": summary["components"],
        "cross_links": summary["edges"] - len(graph) + summary["components"],
        "mean_degree": summary["degree"],
        "clustering": summary["clustering"],
        "path_length": summary["path_length"],
    }


def _get_similarity(alignment: Alignment) -> tuple[float, ...]:
    return (
        alignment.score,
        alignment.score_any_direction,
        len(alignment.pairs),
        alignment.shared_concept_count,
    )


def _is_tie(alignment: Alignment, closest: Alignment) -> bool:
    """Return whether the scores are equal or, where they are 0, all other criteria are too."""
    if closest.score:
        return alignment.score == closest.score
    return _get_similarity(alignment) == _get_similarity(closest)
