"""The result directory of spreading activation: a page, Gephi files and tables."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display
from knownet.errors import InputError
from knownet.graphs.arrays import Floats, GraphArrays, Ints, to_graph_arrays
from knownet.graphs.timeline import MAX_FRAMES, Timeline, select_frame_steps
from knownet.io.files import PathLike
from knownet.io.graphs.gexf.writer import write_gexf, write_timeline
from knownet.io.manifest import write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.plot import styles
from knownet.plot.series import Activity
from knownet.report.explanations.spreading import explain_spreading
from knownet.report.pages.data import build_page_data
from knownet.report.pages.render import render_template
from knownet.report.view import View

MAX_NODES = 5_000  # The timeline keeps the nodes with the highest peak activation.

_CHARTS = {
    "total": Chart("Total activation", "Only decay and suppression lose any."),
    "highest": Chart("Highest activation", "Of any one node."),
    "active": Chart("Active nodes", "With any activation at all."),
}


def save_spreading(
    graph: nx.Graph,
    table: pd.DataFrame,
    path: PathLike,
    *,
    force: bool = False,
    title: str = "Spreading activation",
    record: Mapping[str, Any] | None = None,
) -> Path:
    """Write the result directory of `spread`, atomically.

    Parameters
    ----------
    graph
        The graph that was passed to `spread`.
    table
        The table that `spread` returned.
    path
        The output directory.
    force
        Replace the files of an earlier run in `path`.
    title
        The title of the page.
    record
        Further entries for ``run.json``, such as the settings.

    Returns
    -------
    Path
        The output directory.
    """
    manifest = dict(record or {})
    with write_result_directory(path, manifest, force=force) as directory:
        arrays = to_graph_arrays(graph, edge_data=True)
        step_numbers, values = _pivot_activations(list(arrays.nodes), table)
        measured_graph = _add_activation_columns(arrays, step_numbers, values)
        view = _build_view(measured_graph, step_numbers, values, title)
        timeline = _build_gephi_timeline(measured_graph, view.final, step_numbers, values)
        frames, steps = len(timeline.steps), len(view.steps)
        counts = [("steps", frames, steps), ("nodes", len(timeline.present), len(view.nodes))]
        reductions = [
            f"{subset:,} of {total_count:,} {name}"
            for name, subset, total_count in counts
            if subset < total_count
        ]
        reduction_note = f"The timeline has {' and '.join(reductions)}." if reductions else ""
        if any(str(key) != label for key, label in view.nodes[["Id", "Label"]].to_numpy()):
            table = table.assign(label=table["node"].map(view.nodes.set_index("Id")["Label"]))
        for name, subset in {"activation": table, "nodes": view.nodes, "steps": view.steps}.items():
            write_csv(subset, directory / f"{name}.csv")
        write_gexf(view.final, directory / "graph.gexf", title)
        write_timeline(
            timeline, directory / "timeline.gexf", description=f"{title}. {reduction_note}"
        )
        parameters = manifest.get("parameters") or table.attrs.get("parameters", {})
        explanation = explain_spreading(view.final, step_numbers, values, parameters)
        page = render_template(
            "spreading.html",
            display=view.display,
            data=build_page_data(view, explanation),
            note=reduction_note,
        )
        (directory / "report.html").write_text(page, encoding="utf-8")
        manifest["frames"] = frames
    return Path(path)


def _add_activation_columns(graph: GraphArrays, steps: Ints, values: Floats) -> GraphArrays:
    """Return `graph` without links of weight 0, and with each node's final and peak activation."""
    # Size must show activation, and the input's positions have an arbitrary scale.
    columns = {k: v for k, v in graph.node_data.items() if k not in ("size", "x", "y")}
    columns |= {
        "activation": values[-1],
        "peak": values.max(axis=0),
        "peak_step": steps[values.argmax(axis=0)],
    }
    return replace(graph.with_links(graph.weight != 0), node_data=columns)


def _build_view(graph: GraphArrays, steps: Ints, values: Floats, title: str) -> View:
    """Return the page's view. The graph does not change, so its timeline has one frame."""
    final = styles.apply_node_styles(graph, "peak")
    frames = _select_frames(steps)
    frame, node = np.nonzero(values[frames] > 0)
    activity = Activity(
        steps[frames], steps[frames][frame], node, values[frames[frame], node], list(graph.nodes)
    )
    columns = {name: graph.node_data[name] for name in ("activation", "peak", "peak_step")}
    totals = {"total": values.sum(axis=1), "highest": values.max(axis=1)}
    is_present = np.ones((len(graph.nodes), 1), dtype=bool)
    return View(
        display=Display(title, "Activation spreads along the links", size_by="peak"),
        timeline=Timeline(steps[:1].tolist(), final, is_present, final.weight[:, None], {}),
        final=final,
        nodes=pd.DataFrame({"Id": list(final.nodes), "Label": final.labels, **columns}),
        steps=pd.DataFrame({"step": steps, **totals, "active": (values > 0).sum(axis=1)}),
        charts=_CHARTS,
        activity=activity,
    )


def _build_gephi_timeline(
    graph: GraphArrays, styled_graph: GraphArrays, steps: Ints, values: Floats
) -> Timeline:
    """Return the timeline of the `MAX_NODES` nodes with the highest peak activation."""
    frames = _select_frames(steps)
    is_included = np.zeros(len(graph.nodes), dtype=bool)
    is_included[np.argsort(-graph.node_data["peak"], kind="stable")[:MAX_NODES]] = True
    if not is_included.all():
        styled_graph = styles.apply_node_styles(graph.with_nodes(is_included), "peak")
    weight = styled_graph.weight
    return Timeline(
        steps=steps[frames].tolist(),
        graph=styled_graph,
        present=np.ones((len(styled_graph.nodes), len(frames)), dtype=bool),
        weights=np.broadcast_to(weight[:, None], (len(weight), len(frames))),
        series={"activation": values[np.ix_(frames, is_included)].T},
    )


def _select_frames(steps: Ints) -> Ints:
    """Return the indices of up to `MAX_FRAMES` evenly spaced `steps`."""
    return np.array([step - 1 for step in select_frame_steps(len(steps), MAX_FRAMES)])


def _pivot_activations(nodes: list[Any], table: pd.DataFrame) -> tuple[Any, Floats]:
    """Return the steps and a matrix of activations by step and node; missing rows are 0."""
    if not {"step", "node", "activation"} <= set(getattr(table, "columns", ())) or not len(table):
        raise InputError("expected the table that spread returns: step, node and activation")
    codes, names = table["node"].factorize()
    node_indices = pd.Index(nodes, tupleize_cols=False).get_indexer(names)
    if (node_indices < 0).any():
        raise InputError(
            f"the graph has no node {names[node_indices.argmin()]!r}; use the same graph"
        )
    row, steps = table["step"].factorize(sort=True)
    values = np.zeros((len(steps), len(nodes)))
    values[row, node_indices[codes]] = table["activation"]
    return steps.to_numpy(), values
