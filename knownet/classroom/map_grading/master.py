"""Tables over the whole class: the master map, and what students missed or contradicted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import networkx as nx
import pandas as pd

from knownet.classroom.map_grading.concepts import ConceptMap
from knownet.classroom.map_grading.phrases import VERDICTS
from knownet.classroom.map_grading.scoring import GradedMap
from knownet.graphs.comparison import Link

_PROPOSITION_COLUMNS = ["source", "phrase", "target"]


def build_master_map(
    graded_maps: Sequence[GradedMap],
    references: Sequence[ConceptMap],
    labels: Mapping[str, str],
    redact: Callable[[str], str],
) -> nx.Graph:
    """Return the union of the maps, without the links that contradict a reference.

    Nodes and edges have the counts ``students`` and ``references``. An edge's ``label`` is its
    most frequent linking phrase.
    """
    graph = nx.DiGraph() if references[0].links.directed else nx.Graph()
    phrase_counts: dict[tuple[str, str], Counter[str]] = {}
    entries = [
        *(("references", r, {k: r.get_phrases(k) for k in r.links.links}) for r in references),
        *(("students", graded.map, dict(_iter_stated_links(graded))) for graded in graded_maps),
    ]
    for role, concept_map, phrases_by_link in entries:
        for concept in concept_map.concepts:
            if (node := labels[concept]) not in graph:
                graph.add_node(node, students=0, references=0)
            graph.nodes[node][role] += 1
        is_directed = graph.is_directed() and concept_map.links.directed
        for link, phrases in phrases_by_link.items():
            u, v = (labels[str(key)] for key in link)
            # An undirected link counts towards an existing edge in either direction.
            if not is_directed and (u, v) not in phrase_counts and (v, u) in phrase_counts:
                u, v = v, u
            if not graph.has_edge(u, v):
                graph.add_edge(u, v, students=0, references=0)
            graph[u][v][role] += 1
            phrase_counts.setdefault((u, v), Counter()).update(phrases)
    for (u, v), counts in phrase_counts.items():
        if counts:
            graph[u][v]["label"] = redact(counts.most_common(1)[0][0])
    return graph


def build_link_table(master: nx.Graph) -> pd.DataFrame:
    """Return the edges of `master`, the most frequent first."""
    rows = [
        (u, data.get("label", ""), v, data["students"], data["references"])
        for u, v, data in master.edges(data=True)
    ]
    table = pd.DataFrame(rows, columns=[*_PROPOSITION_COLUMNS, "students", "references"])
    return table.sort_values(["students", "references"], ascending=False, ignore_index=True)


def build_missed_table(
    graded_maps: Sequence[GradedMap],
    references: Sequence[ConceptMap],
    labels: Mapping[str, str],
    redact: Callable[[str], str],
) -> pd.DataFrame:
    """Return the reference links, sorted by how many scored students lack both directions.

    With several references, a link ranks by that number times the references that have it.
    The counts are missing if no student was scored.
    """
    get_key: Callable[[Link], object] = tuple if references[0].links.directed else frozenset
    occurrences = defaultdict(list)
    for reference in references:
        for link in reference.links.links:
            occurrences[get_key(link)].append((link, reference.get_phrases(link)))
    scored_maps = [graded for graded in graded_maps if graded.is_scored]
    verdict_counts = defaultdict[object, Counter[str]](Counter)
    for graded in scored_maps:
        pairs = [pair for alignment in graded.alignments for pair in alignment.pairs]
        pairs.sort(key=lambda pair: -VERDICTS.index(pair.verdict))  # the best verdict is kept
        verdicts = {get_key(pair.reference_link): pair.verdict for pair in pairs}
        for pair in pairs if not graded.map.links.directed else ():
            if get_key(pair.reference_link[::-1]) in occurrences:
                verdicts[get_key(pair.reference_link[::-1])] = verdicts[
                    get_key(pair.reference_link)
                ]
        for key, verdict in verdicts.items():
            verdict_counts[key][verdict] += 1
    rows = []
    for key, links in occurrences.items():
        source, target = (labels[str(concept)] for concept in links[0][0])
        counts = verdict_counts[key]
        rows.append(
            {
                "source": source,
                "phrase": redact(next((text for _, phrases in links for text in phrases), "")),
                "target": target,
                "missed_by": len(scored_maps) - counts.total(),
                "reversed_by": counts["reversed"],
                "matched_by": counts["matched"],
                "references": len(links),
                "contradicted_by": counts["contradicted"],
            }
        )
    return _rank_by_misses(pd.DataFrame(rows), len(scored_maps))


def build_missed_concept_table(
    graded_maps: Sequence[GradedMap], references: Sequence[ConceptMap], labels: Mapping[str, str]
) -> pd.DataFrame:
    """Return the reference concepts, sorted by how many readable maps lack them."""
    reference_counts = Counter(key for reference in references for key in reference.concepts)
    student_counts = Counter(key for graded in graded_maps for key in graded.map.concepts)
    rows = [
        (labels[key], len(graded_maps) - student_counts[key], reference_count)
        for key, reference_count in reference_counts.items()
    ]
    table = pd.DataFrame(rows, columns=["concept", "missed_by", "references"])
    return _rank_by_misses(table, len(graded_maps))


def build_contradiction_table(
    graded_maps: Sequence[GradedMap], redact: Callable[[str], str]
) -> pd.DataFrame:
    """Return each student link that contradicts the student's closest reference."""
    rows = [
        (
            graded.map.name,
            *map(redact, graded.map.get_proposition(pair.link)),
            graded.closest.reference.name,
            redact(" ".join(graded.closest.reference.get_proposition(pair.reference_link))),
        )
        for graded in graded_maps
        for pair in graded.closest.get_pairs("contradicted")
    ]
    columns = ["student", *_PROPOSITION_COLUMNS, "reference", "reference_says"]
    return pd.DataFrame(rows, columns=columns)


def _iter_stated_links(graded: GradedMap) -> Iterator[tuple[Link, list[str]]]:
    """Yield a student's links and phrases, with each matched link oriented as the reference's."""
    for link in graded.closest.extra:
        yield link, graded.map.get_phrases(link)
    for verdict, link, reference_link in graded.closest.pairs:
        if verdict == "matched":
            yield reference_link, graded.map.get_phrases(link) if link == reference_link else []
        elif verdict == "reversed":
            # A passive phrase reverses a link that is drawn in the reference's direction.
            yield (
                reference_link[::-1],
                graded.map.get_phrases(link) if link != reference_link else [],
            )


def _rank_by_misses(table: pd.DataFrame, student_count: int) -> pd.DataFrame:
    """Sort `table` by ``missed_by`` times ``references``; clear the counts without students."""
    count_columns = [name for name in table if name.endswith("_by")]
    keys = pd.DataFrame({"weight": table["missed_by"] * table["references"]})
    keys["tie_break"] = table.get("reversed_by", 0) if student_count else table["references"]
    table = table.loc[keys.sort_values(["weight", "tie_break"], ascending=False).index]
    if not student_count:
        table = table.assign(**dict.fromkeys(count_columns))
    return table.astype(dict.fromkeys(count_columns, "Int64")).reset_index(drop=True)
