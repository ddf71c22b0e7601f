"""Priors of CI and CECI: links between propositions of equal content, or links between concepts."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from knownet.core.priors import PriorKnowledge
from knownet.graphs.arrays import GraphArrays
from knownet.models.propositional.nodes import NodeTable
from knownet.text.beliefs import DEFAULT_PRIOR
from knownet.text.keys import KeyIndex
from knownet.text.notation import NEGATION_PREFIX, format_concept
from knownet.text.proposition_content import compute_content_keys, get_notations
from knownet.text.propositions import Propositions

MAX_LINKS_PER_CYCLE = 10  # a dense prior would otherwise crowd the text out of working memory

_NEGATOR = re.compile(r"\b(?:(?:do|does|did) ?n[o'’]t|not|never)\b|n['’]t\b", re.IGNORECASE)


class _ConceptLink(NamedTuple):
    """A link of a prior as a proposition, with the index of the cycle that it enters in."""

    notation: str
    weight: float
    cycle: int


def is_concept_prior(prior: PriorKnowledge, text: Propositions) -> bool:
    """Return whether the nodes of `prior` are concepts, and neither propositions nor ids."""
    graph = prior.graph
    return (
        bool(graph.nodes) and not get_notations(graph) and set(graph.nodes).isdisjoint(text.index)
    )


def match_propositions(prior: PriorKnowledge, nodes: NodeTable, language: str) -> PriorKnowledge:
    """Return the links of `prior` whose propositions have the content of some of `nodes`."""
    notations, text = get_notations(prior.graph), nodes.text
    ids_by_content = defaultdict[str, list[str]](list)
    for name, content in compute_content_keys(_get_text_notations(text), language).items():
        ids_by_content[content].append(name)
    matches: dict[Hashable, str] = {}
    for name, content in compute_content_keys(notations, language).items():
        if ids := ids_by_content.get(content):  # repeated content is paired in order
            matches[name] = ids.pop(0) if len(ids) > 1 else ids[0]
    match_count = len(matches)
    matches |= {f"Y {old}": f"Y {new}" for old, new in matches.items() if f"Y {new}" in nodes.index}
    words = KeyIndex(nodes.keys[len(text.units) :], language)
    keys = [
        matches.get(node) or (None if str(node) in notations else words.find_node(node))
        for node in prior.graph.nodes
    ]
    graph = _select_valid_links(prior.rename_nodes(keys).graph, nodes)
    note = f"{match_count:,} of the prior's {len(notations):,} propositions are in the text"
    if not len(graph.weight):
        return replace(prior, graph=graph).with_note(f"{note}, so it has no effect.", warn=True)
    return replace(prior, graph=graph).with_note(f"{note}.")


def add_concept_links(
    prior: PriorKnowledge, text: Propositions, language: str
) -> tuple[Propositions, PriorKnowledge]:
    """Return `text` with a K proposition for each link of `prior` between two of its concepts.

    The returned prior has the sources and notes, and no links left to apply.
    """
    links_by_cycle = defaultdict[int, list[_ConceptLink]](list)
    for link in sorted(_find_concept_links(prior.graph, text, language), key=lambda x: -x.weight):
        links_by_cycle[link.cycle].append(link)
    links = [
        link for _, group in sorted(links_by_cycle.items()) for link in group[:MAX_LINKS_PER_CYCLE]
    ]
    found_count = sum(map(len, links_by_cycle.values()))
    note = (
        f"{found_count:,} of the prior's {len(prior.graph.weight):,} links join the text's concepts"
    )
    prior = prior.rename_nodes([None] * len(prior.graph.nodes))
    if not links:
        return text, prior.with_note(f"{note}, so it has no effect.", warn=True)
    is_limited = len(links) < found_count
    limit = f"the {MAX_LINKS_PER_CYCLE} strongest in each cycle " if is_limited else ""
    prior = prior.with_note(f"{note}, and {limit}became K propositions.", warn=is_limited)
    rows = [*(unit.cells for unit in text.units), *_build_knowledge_rows(links, text, language)]
    table = Propositions.from_rows(rows, text.title)
    text = replace(
        text, units=table.units, cycles=table.cycles, contradictions=table.contradictions
    )
    return text, prior


def _get_text_notations(text: Propositions) -> dict[str, str]:
    return {unit.id: unit.cells["proposition"] for unit in text.units}


def _select_valid_links(graph: GraphArrays, nodes: NodeTable) -> GraphArrays:
    """Return the links that the model has, and their nodes. For CECI, weights are scaled to 1."""
    indices = np.array([nodes.index[str(node)] for node in graph.nodes], dtype=np.int64)
    unit_count = len(nodes.text.units)
    pairs = zip(indices[graph.source].tolist(), indices[graph.target].tolist(), strict=True)
    is_valid = [j < unit_count and (i < unit_count or (i, j) in nodes.pairs) for i, j in pairs]
    graph = graph.with_links(np.array(is_valid, dtype=bool))
    if nodes.pairs.directed:
        graph = replace(graph, weight=graph.weight / np.abs(graph.weight).max(initial=1))
    return graph.with_nodes(np.isin(np.arange(len(indices)), [graph.source, graph.target]))


def _find_concept_links(
    graph: GraphArrays, text: Propositions, language: str
) -> list[_ConceptLink]:
    """Return the positive links between concepts of `text`, in the cycle that completes them."""
    first_cycles: dict[str, int] = {}
    for cycle_index, cycle in enumerate(text.cycles):
        for concept in (concept for i in cycle for concept in text.units[i].concepts):
            first_cycles.setdefault(concept, cycle_index)
    index = KeyIndex(first_cycles, language)
    concepts = [index.find_node(label) or "" for label in graph.labels]
    is_known = np.array(list(map(bool, concepts)), dtype=bool)
    phrases = graph.edge_data.get("label")
    weights = defaultdict[tuple[str, int], float](float)
    for e in np.flatnonzero(is_known[graph.source] & is_known[graph.target] & (graph.weight > 0)):
        pair = [concepts[graph.source[e]], concepts[graph.target[e]]]
        phrase = "" if phrases is None else str(phrases[e] or "")
        if pair[0] != pair[1]:
            arguments = ", ".join(map(format_concept, pair if phrase else sorted(pair)))
            notation = f"{_format_predicate(phrase)}({arguments})"
            weights[notation, max(first_cycles[name] for name in pair)] += float(graph.weight[e])
    return [_ConceptLink(notation, weight, cycle) for (notation, cycle), weight in weights.items()]


def _format_predicate(phrase: str) -> str:
    """Return a linking phrase as a predicate, such as ``NEG-IS-A`` for "is not a"."""
    positive, negator_count = _NEGATOR.subn("", phrase)
    name = "-".join(re.findall(r"\w+", positive)).upper() or "RELATED"
    return NEGATION_PREFIX * bool(negator_count) + re.sub(r"^(?:IS|ARE)-AN?$", "IS-A", name)


def _build_knowledge_rows(
    links: list[_ConceptLink], text: Propositions, language: str
) -> list[dict[str, Any]]:
    """Return a row of kind K for each of `links` that `text` does not have as knowledge yet."""
    contents = compute_content_keys(_get_text_notations(text), language)
    known = {contents[unit.id] for unit in text.units if unit.kind == "K"}
    ids_by_content = {content: name for name, content in reversed(contents.items())}
    free_ids = (name for n in count(1) if (name := f"K{n}") not in text.index)
    max_weight, rows = max(link.weight for link in links), []
    for notation, weight, cycle in links:
        positive = notation.removeprefix(NEGATION_PREFIX)
        opposite = NEGATION_PREFIX + notation if positive == notation else positive
        keys = compute_content_keys({"": notation, " ": opposite}, language)
        if keys[""] not in known:
            rows.append(
                {
                    "id": next(free_ids),
                    "cycle": text.units[text.cycles[cycle][0]].cells["cycle"],
                    "proposition": notation,
                    "kind": "K",
                    "contradicts": ids_by_content.get(keys[" "], ""),
                    "prior": round(DEFAULT_PRIOR * weight / max_weight, 6),
                }
            )
    return rows
