"""CXL, CmapTools' XML export. Its ``res-meta`` element holds personal data and is never read."""

from collections import defaultdict
from collections.abc import Iterator

import networkx as nx
import numpy as np

from knownet.errors import LimitError
from knownet.io.graphs.builder import UNNAMED, GraphBuilder, parse_position
from knownet.io.graphs.gexf.columns import Piece, format_numbers, iter_row_blocks
from knownet.io.graphs.gexf.values import escape_xml
from knownet.io.graphs.safe_xml import iter_elements
from knownet.io.graphs.values import LinkColumns, get_labels, get_screen_positions, number_nodes
from knownet.utils.names import normalize_label

MAX_PROPOSITIONS = 1_000_000

_TAGS = ("concept", "linking-phrase", "connection", "concept-appearance")


def read_cxl(text: str, location: str) -> list[GraphBuilder]:
    """Parse one link per path from a concept through linking phrases to a concept."""
    builder = GraphBuilder(location, merge_labels=True)
    phrases: dict[str, str] = {}
    successors: dict[str, dict[str, None]] = defaultdict(dict)  # deduplicates connections
    positions = {}
    for name, element in iter_elements(text, location, *_TAGS):
        label = normalize_label(element.get("label", ""))
        id_ = element.get("id") or element.get("label", "")  # the id is optional
        if name == "concept":
            builder.nodes[id_] = {"label": label or UNNAMED}
        elif name == "linking-phrase":
            phrases[id_] = "" if label == UNNAMED else label
        elif name == "connection":
            successors[element.get("from-id")][element.get("to-id")] = None
        else:
            positions[id_] = parse_position(element.get("x"), element.get("y"), downward=True)

    used: set[str] = set()
    step_count = 0
    for concept, data in builder.nodes.items():
        data.update(positions.get(concept, {}))
        stack: list[tuple[str, tuple[str, ...]]] = [
            (successor, ()) for successor in reversed(successors[concept])
        ]
        while stack:
            current, phrase_path = stack.pop()
            step_count += 1 + len(
                phrase_path
            )  # chains of phrases multiply, even if they end in no concept
            if step_count > 3 * MAX_PROPOSITIONS or len(builder.links) > MAX_PROPOSITIONS:
                limit = f"the limit of {MAX_PROPOSITIONS:,} propositions"
                raise LimitError(f"{location} has more than {limit}; split it")
            if current in builder.nodes:
                builder.add_link(
                    concept, current, {"label": " ".join(phrases[id_] for id_ in phrase_path)}
                )
                used.update(phrase_path)
            elif current in phrases and current not in phrase_path:
                stack += [
                    (successor, (*phrase_path, current))
                    for successor in reversed(successors[current])
                ]
    if unused_phrases := [label or UNNAMED for id_, label in phrases.items() if id_ not in used]:
        builder.add_note(
            f"linking phrases that do not join two concepts were left out: {len(unused_phrases)}, "
            f"such as {unused_phrases[0][:30]!r}."
        )
    return [builder]


def format_cxl(graph: nx.Graph, links: LinkColumns) -> Iterator[str]:
    """Yield CXL text with one linking phrase per link, and positions if every node has one."""
    ids = number_nodes(graph)
    concepts, (source, target) = list(ids.values()), links.map_endpoints(ids)
    phrases = format_numbers(np.arange(len(source)))
    phrase_labels = [
        escape_xml(UNNAMED if label is None else label) for label in links.get_column("label")
    ]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<cmap xmlns="http://cmap.ihmc.us/xml/cmap/">\n<map>\n'
    yield from _format_list(
        "concept", "c", concepts, '" label="', list(map(escape_xml, get_labels(graph)))
    )
    yield from _format_list("linking-phrase", "p", phrases, '" label="', phrase_labels)
    incoming: list[Piece] = [
        '" from-id="c',
        source,
        '" to-id="p',
        phrases,
        '"/>\n<connection id="b',
    ]
    outgoing: list[Piece] = [phrases, '" from-id="p', phrases, '" to-id="c', target]
    yield from _format_list("connection", "a", phrases, *incoming, *outgoing)
    if (positions := get_screen_positions(graph)) is not None:
        positions = (
            (positions - positions.min(axis=0) + 80).clip(0, 1e9).round().astype(int)
        )  # with a margin
        midpoints = (positions[np.array(source, int)] + positions[np.array(target, int)]) // 2
        x, y = map(format_numbers, positions.T)
        yield from _format_list("concept-appearance", "c", concepts, '" x="', x, '" y="', y)
        x, y = map(format_numbers, midpoints.T)
        yield from _format_list("linking-phrase-appearance", "p", phrases, '" x="', x, '" y="', y)
    yield "</map>\n</cmap>\n"


def _format_list(name: str, prefix: str, ids: list[str], *attributes: Piece) -> Iterator[str]:
    yield f"<{name}-list>\n"
    yield from iter_row_blocks([f'<{name} id="{prefix}', ids, *attributes, '"/>\n'], len(ids))
    yield f"</{name}-list>\n"
