"""The measures, tables, panels and display settings of a concept-map run."""

from typing import Any

import numpy as np
import pandas as pd

from knownet.core.display import Chart, Display
from knownet.core.panels import Panel, TablePanel
from knownet.graphs import metrics
from knownet.models.concept_map.ensemble import METRICS, Ensemble
from knownet.models.concept_map.network import ConceptMap


def build_record(concept: int, ancestors: list[int]) -> dict[str, Any]:
    """Return the row of the ``steps`` table for the step that introduced `concept`."""
    return {"new_links": len(ancestors), "longest_link": concept - min(ancestors, default=concept)}


def measure_map(network: ConceptMap) -> dict[str, Any]:
    """Return the link count, the paper's four metrics, and the share of links across modules."""
    graph = network.snapshot()
    summary, modules = metrics.summary(graph), graph.node_data["module"]
    is_cross_link = modules[graph.source] != modules[graph.target]
    return {
        "links": len(is_cross_link),
        **{name: summary[name] for name in METRICS},
        "cross_share": float(is_cross_link.mean()) if len(is_cross_link) else np.nan,
    }


def build_summary(network: ConceptMap, ensemble: Ensemble | None) -> dict[str, Any]:
    """Return the measures of `network`, or their means over `ensemble` if there is one."""
    if ensemble is None:
        return measure_map(network)
    return {name: float(column.mean()) for name, column in ensemble.maps.items()}


def build_tables(ensemble: Ensemble | None) -> dict[str, pd.DataFrame]:
    """Return the table ``ensemble``, with maps numbered from 1, if there is an ensemble."""
    if ensemble is None:
        return {}
    return {"ensemble": ensemble.maps.set_axis(ensemble.maps.index + 1).reset_index(names="map")}


def build_panels(network: ConceptMap, ensemble: Ensemble | None) -> list[Panel]:
    """Return a table that compares `network` with `ensemble`, if there is one."""
    if ensemble is None:
        return []
    maps = ensemble.maps
    columns = {
        "this map": pd.Series(measure_map(network)),
        "mean": maps.mean(),
        "2.5%": maps.quantile(0.025),
        "97.5%": maps.quantile(0.975),
    }
    table = pd.DataFrame(columns).reset_index(names="measure")
    return [TablePanel("The ensemble", f"{len(maps):,} maps with the same parameters.", table)]


def build_display(reference: str) -> Display:
    """Return the titles, charts and file descriptions of a run."""
    return Display(
        title="A concept map grows",
        subtitle="Koponen's directed ordered graph",
        step="concept",
        learner="student",
        charts={
            "new_links": Chart("New links", "Earlier concepts that the new one builds on."),
            "longest_link": Chart("Longest link", "How many steps back it reaches."),
        },
        reference=reference,
        files={"ensemble.csv": "A row for each map of the ensemble"},
    )
