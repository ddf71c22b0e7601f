"""Layout of a concept map as boxes and arrows, in SVG coordinates."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from knownet.graphs.arrays import Floats, GraphArrays, Ints
from knownet.graphs.layout import compute_layout
from knownet.plot.styles import truncate_label

MAX_CONCEPTS, MAX_ARROWS = 150, 600

_CHARACTER_WIDTH, _LINE_HEIGHT = 7.7, 16.0  # at a font size of 14
_PHRASE_CHARACTER_WIDTH = 6.0
_MAX_PHRASES = 80
_GAP = np.array([30.0, 30.0])
_LINKED_GAP = np.array([95.0, 55.0])  # space for a phrase and an arrowhead
_ASPECT_RATIO = 1.6
_CURVATURES = (0, 0.12, -0.12, 0.25, -0.25, 0.4, -0.4)
# Two opposite arrows both curve to their own left, so that they do not overlap.
_RECIPROCAL_CURVATURES = (0.12, 0.12, 0.12, 0.22, 0.22, 0.35, 0.35)


class Arrow(NamedTuple):
    """A link between two labels. `kind` is its CSS class."""

    source: str
    target: str
    kind: str
    phrase: str = ""
    width: float = 1.8


def build_diagram(
    kinds: Mapping[str, str], arrows: Sequence[Arrow], directed: bool
) -> dict[str, Any]:
    """Return the boxes and arrows of a diagram; `kinds` maps each label to its CSS class.

    Concepts past `MAX_CONCEPTS` and arrows past `MAX_ARROWS` are omitted.
    """
    labels = list(kinds)[:MAX_CONCEPTS]
    index = {label: i for i, label in enumerate(labels)}
    total_arrow_count = len(arrows)
    arrows = [a for a in arrows if a.source in index and a.target in index][:MAX_ARROWS]
    endpoints = np.array([(index[a.source], index[a.target]) for a in arrows], np.int64).reshape(
        -1, 2
    )
    lines = [textwrap.wrap(truncate_label(label, 60), 16) or [""] for label in labels]
    half_sizes = np.array(
        [(max(map(_estimate_width, t)) / 2 + 9, len(t) * _LINE_HEIGHT / 2 + 5) for t in lines]
    )
    positions = _position_boxes(
        GraphArrays(
            labels, endpoints[:, 0].copy(), endpoints[:, 1].copy(), np.ones(len(endpoints))
        ),
        half_sizes,
    )
    occupied = np.hstack([positions - half_sizes, positions + half_sizes])
    curves = _route_curves(endpoints, positions, half_sizes)
    tips = curves[:, 2]
    occupied = np.vstack([occupied, np.hstack([tips - 10, tips + 10])])
    arrow_items = []
    for arrow, curve in zip(arrows, curves, strict=True):
        (x0, y0), (x1, y1), (x2, y2) = curve.tolist()
        item = {"arrow": arrow, "path": f"M{x0:.0f} {y0:.0f}Q{x1:.0f} {y1:.0f} {x2:.0f} {y2:.0f}"}
        arrow_items.append(item | {"text": "", "position": (0, 0)})
        # In a dense map the student's phrases have priority; the others appear as tooltips.
        arrow_limit = _MAX_PHRASES // 2 if arrow.kind == "missing" else _MAX_PHRASES
        if arrow.phrase and len(arrows) <= arrow_limit:
            text = truncate_label(arrow.phrase, 22)
            extent = np.array(
                [_estimate_width(text) / _CHARACTER_WIDTH * _PHRASE_CHARACTER_WIDTH / 2, 7]
            )
            anchors = _evaluate_curves(curve, np.array([0.45, 0.35, 0.6, 0.25]))
            for position in (*anchors, *(anchors[0] + [[0, -18], [0, 18]])):
                if (
                    not (
                        (position + extent > occupied[:, :2])
                        & (position - extent < occupied[:, 2:])
                    )
                    .all(1)
                    .any()
                ):
                    occupied = np.vstack([occupied, [*(position - extent), *(position + extent)]])
                    arrow_items[-1] |= {"text": text, "position": position.round().tolist()}
                    break
    corner = occupied[:, :2].min(axis=0) - 24
    boxes = [
        {
            "label": label,
            "kind": kinds[label],
            "lines": text,
            "position": position,
            "half_size": size,
        }
        for label, text, position, size in zip(
            labels, lines, positions.round().tolist(), half_sizes.round().tolist(), strict=True
        )
    ]
    return {
        "view_box": np.round([*corner, *(occupied[:, 2:].max(axis=0) + 24 - corner)]).tolist(),
        "boxes": boxes,
        "arrows": arrow_items,
        "directed": directed,
        "omitted_counts": (len(kinds) - len(labels), total_arrow_count - len(arrows)),
    }


def make_labels_distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Return `labels` with a number appended to each repeat, which masking names can cause."""
    distinct_labels, counts = {}, Counter[str]()
    for key, label in labels.items():
        counts[label] += 1
        distinct_labels[key] = label if counts[label] == 1 else f"{label} ({counts[label]})"
    return distinct_labels


def _estimate_width(text: str) -> float:
    wide_count = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return _CHARACTER_WIDTH * (len(text) + wide_count + 0.25 * sum(map(str.isupper, text)))


def _position_boxes(graph: GraphArrays, half_sizes: Floats) -> Floats:
    """Return a force-directed layout, scaled to the page, with overlapping boxes separated."""
    n = len(graph.nodes)
    positions = compute_layout(graph)
    height = np.sqrt(n * (27_000 if n <= 30 else 21_000) / _ASPECT_RATIO)
    positions *= (_ASPECT_RATIO * height, height) / np.maximum(np.ptp(positions, axis=0), 1)
    min_distance = half_sizes[:, None] + half_sizes + _GAP
    min_distance[graph.source, graph.target] = min_distance[graph.target, graph.source] = (
        half_sizes[graph.source] + half_sizes[graph.target] + _LINKED_GAP
    )
    for _ in range(200):
        offset = positions[:, None] - positions
        overlap = (min_distance - np.abs(offset)).clip(0)
        overlap[np.arange(n), np.arange(n)] = 0
        if overlap.min(axis=2).max() < 2:
            break
        push_axis = np.arange(2) == overlap.argmin(axis=2)[..., None]
        direction = np.sign(offset + 1e-6 * np.subtract.outer(range(n), range(n))[..., None])
        positions += 0.5 * (direction * overlap * push_axis).sum(axis=1)
    return positions


def _route_curves(endpoints: Ints, positions: Floats, half_sizes: Floats) -> Floats:
    """Return for each link the flattest quadratic Bézier curve that crosses the fewest boxes."""
    u, v = endpoints.T
    span = positions[v] - positions[u]
    is_reciprocal = np.isin(v * len(positions) + u, u * len(positions) + v)
    controls, min_crossings = np.zeros(span.shape), np.full(len(endpoints), np.inf)
    for curvature, reciprocal_curvature in zip(_CURVATURES, _RECIPROCAL_CURVATURES, strict=True):
        pending = np.flatnonzero(min_crossings)
        displacement = (
            span[pending, ::-1]
            * (1, -1)
            * np.where(is_reciprocal[pending], reciprocal_curvature, curvature)[:, None]
        )
        candidates = positions[u[pending]] + span[pending] / 2 + displacement
        curves = np.stack([positions[u[pending]], candidates, positions[v[pending]]], axis=1)
        points = _evaluate_curves(curves, np.linspace(0.05, 0.95, 24))
        x, y = (np.abs(points[..., [i]] - positions[:, i]) < half_sizes[:, i] + 4 for i in (0, 1))
        crosses = np.asarray((x & y).any(axis=1))
        np.put_along_axis(crosses, endpoints[pending], False, axis=1)
        is_better = (count := crosses.sum(axis=1)) < min_crossings[pending]
        controls[pending[is_better]], min_crossings[pending[is_better]] = (
            candidates[is_better],
            count[is_better],
        )

    def clip_to_box(box: Ints, margin: float) -> Any:
        direction = controls - positions[box]
        extent = np.abs(direction / (half_sizes[box] + margin)).max(axis=1, keepdims=True)
        return positions[box] + direction / np.maximum(extent, 1)

    return np.stack([clip_to_box(u, 1), controls, clip_to_box(v, 4)], axis=1)


def _evaluate_curves(curve: Floats, t: Floats) -> Floats:
    points: Floats = np.column_stack([(1 - t) ** 2, 2 * t * (1 - t), t**2]) @ curve
    return points
