"""The data that the viewer draws. ``static/viewer/types.js`` documents each entry."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from knownet.graphs.arrays import Floats, Ints
from knownet.graphs.communities import detect_communities
from knownet.io.manifest import to_json
from knownet.plot import styles
from knownet.report.explanations.explanation import Explanation
from knownet.report.pages import backbone
from knownet.report.pages.encoding import (
    encode_changes,
    encode_floats,
    encode_indices,
    encode_sparse_rows,
    rank_within_groups,
    select_largest,
)
from knownet.report.pages.panels import encode_panel
from knownet.report.view import View

MAX_DATA_BYTES = 9_500_000  # leaves room for the scripts and styles in a page of 10 MB
MAX_NODES = 100_000
MAX_LINKS = 120_000
_MAX_VALUES = 300_000  # for each of: weights, node series, node columns, activations, mentions
_MAX_CHARACTERS = 3_000_000  # for each of: labels, passages
_MAX_CHART_POINTS = 20_000
_MAX_SERIES = 6
# The limits above are multiplied by the first of these factors with which the data fit.
_LIMIT_SCALES = (1, 0.6, 0.35, 0.2, 0.1, 0.03, 0.01)
_STYLE_COLUMNS = {"Id", "Label", "x", "y", "size", "color"}


def build_page_data(
    view: View, explanation: Explanation, max_bytes: int = MAX_DATA_BYTES
) -> dict[str, Any]:
    """Return the data of a page, reduced if necessary so that its JSON fits in `max_bytes`."""
    for scale in _LIMIT_SCALES:
        data = _PageEncoder(view, explanation, scale).encode_page()
        serialized = to_json(data)
        if len(serialized) + 5 * serialized.count("<") <= max_bytes:  # A page escapes each "<".
            break
    return data


class _PageEncoder:
    """An encoder of one view within the size limits. `notes` lists what it omitted."""

    def __init__(self, view: View, explanation: Explanation, scale: float) -> None:
        self.view, self.explanation, self.scale = view, explanation, scale
        self.max_values = int(_MAX_VALUES * scale)
        self.notes: list[str] = []
        self.passages = explanation.passages or view.display.passages
        graph = view.timeline.graph
        self.sizes = styles.get_size_values(graph, view.display.size_by)
        self.node_indices = select_largest(self.sizes, int(MAX_NODES * min(1, 5 * scale)))
        self.nodes = [graph.nodes[i] for i in self.node_indices.tolist()]
        self.index_by_node: dict[Hashable, int] = {node: i for i, node in enumerate(self.nodes)}
        # The index in the page of each node of the timeline, or -1.
        self.page_indices = np.full(len(graph.nodes), -1)
        self.page_indices[self.node_indices] = np.arange(len(self.nodes))
        if len(self.nodes) < len(graph.nodes):
            self.notes.append(f"the largest {len(self.nodes):,} of {len(graph.nodes):,} nodes")
        # A model's own positions are kept, and so is a sparse graph that activation crosses.
        self.has_backbone = "x" not in view.nodes and (
            backbone.is_dense(view.final)
            or (not explanation.has_fixed_scale and backbone.has_linked_hubs(graph, self.sizes))
        )
        self.frame_steps = np.array(view.timeline.steps, dtype=np.int64)
        self.steps = np.union1d(self.frame_steps, view.activity.steps if view.activity else [])
        self.steps = np.union1d(self.steps, np.arange(len(self.passages)) + 1).astype(np.int64)
        mentions = [
            (step, start, end, self.index_by_node[node])
            for step, passage in enumerate(self.passages, 1)
            for start, end, node in passage.mentions
            if node in self.index_by_node
        ]
        self.mentions = np.array(mentions, dtype=np.int64).reshape(-1, 4)

    def encode_page(self) -> dict[str, Any]:
        """Return the page data."""
        view, explanation, display = self.view, self.explanation, self.view.display
        links, link_indices = self._encode_links()
        return {
            "title": display.title,
            "subtitle": display.subtitle,
            "summary": explanation.sentences,
            "settings": list(explanation.settings.items()),
            "stepName": display.step,
            "steps": self.steps.tolist(),
            "frames": self.frame_steps.tolist(),
            "isDirected": view.final.directed,
            "nodeCount": len(view.final.nodes),
            "linkCount": len(view.final.weight),
            "nodes": self._encode_nodes(link_indices),
            "links": links,
            "backbone": {
                "maxNodes": backbone.BACKBONE_NODES,
                "linksPerNode": backbone.BACKBONE_LINKS,
            }
            if self.has_backbone
            else None,
            "activation": self._encode_activation(),
            "hasFixedScale": explanation.has_fixed_scale,
            "activatesUnreadNodes": explanation.activates_unread_nodes,
            "workingMemory": self._encode_working_memory(),
            "text": self._encode_text(),
            "charts": [self._encode_chart(name) for name in view.charts],
            "panels": [encode_panel(p, self.passages, self.scale) for p in explanation.panels],
            "opensOnGrid": explanation.opens_on_grid,
            "notes": [f"To stay small, this page has {'; '.join(dict.fromkeys(self.notes))}."]
            if self.notes
            else [],
        }

    def _encode_nodes(self, link_indices: Ints) -> dict[str, Any]:
        timeline, indices = self.view.timeline, self.node_indices
        graph, replacements = timeline.graph, self.explanation.labels
        all_labels, keys = graph.labels, list(map(str, self.nodes))
        labels = [
            replacements.get(node, all_labels[i])
            for node, i in zip(self.nodes, indices.tolist(), strict=True)
        ]
        max_length = max(24, int(_MAX_CHARACTERS * self.scale) // max(len(labels), 1))
        series_names = [name for name in timeline.series if name not in _STYLE_COLUMNS]
        if self.view.activity:
            series_names = [name for name in series_names if name != "activation"]
        series_names.sort(key=lambda name: name != self.view.display.size_by)
        del series_names[_MAX_SERIES:]
        presence = np.where(timeline.present[indices], 1.0, np.nan)
        x, y = graph.node_data["x"], graph.node_data["y"]
        if self.has_backbone:
            is_included = np.isin(np.arange(len(graph.weight)), link_indices)
            x, y = backbone.compute_backbone_layout(graph.with_links(is_included), self.sizes).T
        return {
            "labels": self._truncate_texts(labels, max_length, "labels"),
            "keys": None if keys == labels else [key[:max_length] for key in keys],
            "tags": {
                self.index_by_node[node]: tag
                for node, tag in self.explanation.tags.items()
                if node in self.index_by_node
            },
            "x": encode_floats(x[indices]),
            "y": encode_floats(-y[indices]),  # Screen y increases downwards.
            "sizeName": self.view.display.size_by.replace("_", " "),
            "sizes": encode_floats(self.sizes[indices]),
            "presence": self._encode_changes(presence, self.max_values),
            "firstSteps": encode_indices(np.searchsorted(self.steps, self._find_first_steps())),
            "series": {
                name.replace("_", " "): self._encode_changes(
                    timeline.series[name][indices], self.max_values // len(series_names)
                )
                for name in series_names
            },
            "columns": self._encode_columns(link_indices),
            "kindColors": styles.get_kind_palette(graph),
        }

    def _find_first_steps(self) -> Ints:
        """Return the step at which each node appears, which may lie between two frames."""
        first_frames = self.view.timeline.present[self.node_indices].argmax(axis=1)
        first_steps: Ints = self.frame_steps[first_frames]
        last_absent_steps = np.where(first_frames, self.frame_steps[first_frames - 1], -1)
        evidence = [(self.mentions[:, 0], self.mentions[:, 3])]
        if (activity := self.view.activity) and not self.explanation.activates_unread_nodes:
            nodes = self.page_indices[activity.node]
            evidence.append((activity.step[nodes >= 0], nodes[nodes >= 0]))
        for steps, nodes in evidence:
            is_new = steps > last_absent_steps[nodes]
            np.minimum.at(first_steps, nodes[is_new], steps[is_new])
        return first_steps

    def _encode_columns(self, link_indices: Ints) -> list[dict[str, Any]]:
        """Return the final node table, with each node's community."""
        graph, table = self.view.timeline.graph, self.view.nodes
        rows = pd.Index(list(table["Id"]), tupleize_cols=False).get_indexer(
            pd.Index(self.nodes, tupleize_cols=False)
        )
        table = table.reset_index(drop=True).reindex(rows)
        columns = {name: table[name].to_numpy() for name in table if name not in _STYLE_COLUMNS}
        if "kind" in graph.node_data:  # The table lacks the nodes that were removed.
            columns["kind"] = graph.node_data["kind"][self.node_indices]
        if "community" not in columns and len(link_indices):
            is_final = np.zeros(len(graph.weight), dtype=bool)
            is_final[link_indices] = ~np.isnan(self.view.timeline.weights[link_indices, -1])
            communities = detect_communities(graph.with_links(is_final), 0)[0][self.node_indices]
            columns["community"] = (communities + 1).astype(object)
        names = sorted(columns, key=lambda name: name not in ("kind", "community"))
        if len(names) > (max_columns := max(2, self.max_values // max(len(rows), 1))):
            self.notes.append(f"{max_columns} of {len(names)} node columns")
        return [_encode_column(name, columns[name]) for name in names[:max_columns]]

    def _encode_links(self) -> tuple[dict[str, Any], Ints]:
        """Return the encoded links, and their indices. Every node keeps its strongest links."""
        timeline, graph = self.view.timeline, self.view.timeline.graph
        source, target = self.page_indices[graph.source], self.page_indices[graph.target]
        indices = np.flatnonzero((source >= 0) & (target >= 0))
        if len(indices) > (max_links := int(MAX_LINKS * self.scale)):
            magnitude = np.abs(graph.weight[indices])
            magnitude /= 2 * magnitude.max() or 1
            priority = magnitude + ~np.isnan(timeline.weights[indices, -1]) / 2
            ends = np.concatenate([source[indices], target[indices]])
            ranks = rank_within_groups(ends, np.tile(priority, 2)).reshape(2, -1).min(axis=0)
            self.notes.append(f"each node's strongest links ({max_links:,} of {len(indices):,})")
            indices = indices[select_largest(priority - ranks, max_links)]
        attributes = {
            name: _encode_categories(graph.edge_data[name][indices])
            if name in graph.edge_data
            else None
            for name in ("label", "color")
        }
        links = {
            "sources": encode_indices(source[indices]),
            "targets": encode_indices(target[indices]),
            "weights": self._encode_changes(timeline.weights[indices], self.max_values),
            "labels": attributes["label"],
            "colors": attributes["color"],
        }
        return links, indices

    def _encode_changes(self, values: Floats, max_changes: int) -> dict[str, Any]:
        changes, is_reduced = encode_changes(values, max_changes)
        if is_reduced:
            self.notes.append("values with two digits, or at fewer steps")
        return changes

    def _encode_activation(self) -> dict[str, Any] | None:
        """Return the activations by step, omitting those that are low for both step and node."""
        if not (activity := self.view.activity):
            return None
        node = self.page_indices[activity.node]
        step = np.searchsorted(self.steps, activity.step)[node >= 0]
        node, value = node[node >= 0], activity.value[node >= 0].astype(float)
        if len(value) > self.max_values:
            step_peaks, node_peaks = np.zeros(len(self.steps)), np.zeros(len(self.nodes))
            np.maximum.at(step_peaks, step, value)
            np.maximum.at(node_peaks, node, value)
            shares = value / np.minimum(step_peaks[step], node_peaks[node])
            kept = np.sort(np.argpartition(-shares, self.max_values)[: self.max_values])
            step, node, value = step[kept], node[kept], value[kept]
            self.notes.append("0 in place of the lowest activations")
        return encode_sparse_rows(step, node, value, len(self.steps))

    def _encode_working_memory(self) -> dict[int, dict[str, list[int]]] | None:
        contents: dict[int, dict[str, list[int]]] = {}
        for step, reasons in self.explanation.working_memory.items():
            for node, reason in reasons.items():
                if (index := self.index_by_node.get(node)) is not None:
                    contents.setdefault(step, {}).setdefault(reason, []).append(index)
        return contents or None

    def _encode_text(self) -> dict[str, Any] | None:
        if not self.passages:
            return None
        texts, mentions = [passage.text for passage in self.passages], self.mentions
        if sum(map(len, texts)) > (max_characters := int(_MAX_CHARACTERS * self.scale)):
            max_length = max_characters // len(texts)
            texts = self._truncate_texts(texts, max_length, "passages")
            mentions = mentions.copy()
            mentions[mentions[:, 2] > max_length, 1:3] = 0
        if len(mentions) > self.max_values:
            ranks = rank_within_groups(mentions[:, 3], -mentions[:, 0].astype(float))
            mentions = mentions[select_largest(-ranks.astype(float), self.max_values)]
            self.notes.append("only the first occurrences of frequent words")
        step, start, end, node = mentions.T
        return {
            "passages": texts,
            "paragraphs": encode_floats([passage.paragraph for passage in self.passages]),
            "headings": encode_indices([passage.heading for passage in self.passages]),
            "mentionCounts": encode_indices(np.bincount(step - 1, minlength=len(texts))),
            "starts": encode_indices(start),
            "ends": encode_indices(end),
            "nodes": encode_indices(node),
        }

    def _truncate_texts(self, texts: list[str], max_length: int, noun: str) -> list[str]:
        if all(len(text) <= max_length for text in texts):
            return texts
        self.notes.append(f"{noun} cut at {max_length:,} characters")
        return [text if len(text) <= max_length else f"{text[:max_length]}…" for text in texts]

    def _encode_chart(self, name: str) -> dict[str, Any]:
        steps = self.view.steps["step"].to_numpy()
        values = self.view.steps[name].to_numpy(dtype=float, na_value=np.nan)
        rows = np.flatnonzero(np.isfinite(values))
        stride = 1 + len(rows) // int(_MAX_CHART_POINTS * self.scale)
        rows = rows[::-stride][::-1]
        return self.view.charts[name]._asdict() | {
            "steps": encode_indices(steps[rows]),
            "values": encode_floats(values[rows]),
        }


def _encode_column(name: str, values: Any) -> dict[str, Any]:
    title = str(name).replace("_", " ")
    if values.dtype.kind in "iuf":
        return {"name": title, "values": encode_floats(values), "categories": None}
    return {"name": title, **_encode_categories(values)}


def _encode_categories(values: Any) -> dict[str, Any]:
    """Return the distinct values as text, most frequent first, and each value's index in them."""
    texts = np.array(["" if v is None or v != v else str(v)[:200] for v in values], dtype=object)
    codes, categories = pd.factorize(texts)
    order = np.argsort(-np.bincount(codes, minlength=len(categories)), kind="stable")
    return {
        "values": encode_indices(np.argsort(order)[codes]),
        "categories": list(categories[order]),
    }
