"""The result of comparing two groups, and its result directory."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.studies.response_cleaning import count_actions

SIGNIFICANCE_LEVEL = 0.05

METRIC_LABELS = {
    "degree": "Mean degree",
    "clustering": "Clustering",
    "path_length": "Path length",
    "modularity": "Modularity",
    "largest_component_share": "Share in the largest component",
}


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """Two groups' networks on matched nodes, and tests of their differences.

    Parameters
    ----------
    metrics : pandas.DataFrame
        A row for each ``metric``: ``first``, ``second``, their ``difference``, its mean over the
        permutations (``chance``), and the ``excess`` over that. The two values and the excess
        have 95% intervals (``_low``, ``_high``). The ``p_value`` is two-sided, and
        ``adjusted_p_value`` is by Holm's method over these tests and those of `overlap`.
    overlap : pandas.DataFrame
        A row for the number of matched ``nodes``, and one for the shared ``links`` as a share of
        all links: ``observed``, ``chance``, and the p-values of so small an overlap.
    graphs : dict of str to networkx.Graph
        The network of each group.
    groups : pandas.DataFrame
        Each group's numbers of participants, lists, nodes and links, and its mean list length.
    cleaning : pandas.DataFrame
        The changes that were made to the responses.
    settings : dict
        The method, the seed and the other options.
    notes : list of str
        What was assumed about the input, and what limits the conclusions.
    sources : list
        The input files.
    """

    metrics: pd.DataFrame
    overlap: pd.DataFrame
    graphs: dict[str, nx.Graph]
    groups: pd.DataFrame
    cleaning: pd.DataFrame
    settings: dict[str, Any]
    notes: list[str]
    sources: list[Source] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<GroupComparison: {' '.join(self.describe())}>"

    @property
    def summary(self) -> dict[str, Any]:
        """The settings and all figures, as plain values."""
        return self.settings | {
            "groups": self.groups.to_dict("records"),
            "metrics": self.metrics.to_dict("records"),
            "overlap": self.overlap.to_dict("records"),
            "cleaning": count_actions(self.cleaning),
            "notes": self.notes,
        }

    def describe(self) -> list[str]:
        """State the findings in words.

        Returns
        -------
        list of str
            A sentence each on the matched nodes, the shared links and the metrics.
        """
        first, second = self.graphs
        nodes, links = self.overlap.itertuples()

        def describe_chance(row: Any, value_format: str) -> str:
            is_significant = row.adjusted_p_value <= SIGNIFICANCE_LEVEL
            return (
                f"{'significantly fewer' if is_significant else 'against'} "
                f"{'than the ' * is_significant}{row.chance:{value_format}} for random groups"
            )

        findings = [
            f"{METRIC_LABELS[row.metric].lower()} is {'higher' if row.excess > 0 else 'lower'}"
            for row in self.metrics.itertuples()
            if row.adjusted_p_value <= SIGNIFICANCE_LEVEL
        ]
        return [
            f"The groups {first} and {second} have {nodes.observed:,.0f} items in common, "
            f"{describe_chance(nodes, ',.0f')}.",
            f"On those items, their networks share {links.observed:.0%} of their links, "
            f"{describe_chance(links, '.0%')}.",
            f"In group {first}, {' and '.join(findings)} than chance explains."
            if findings
            else "No metric differs significantly.",
        ]

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write ``report.html``, the tables, and both networks in one layout.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        from knownet.io.graphs.files import write_graph
        from knownet.report.graph_export import build_file_stems, fill_node_styles
        from knownet.report.network_pair import build_drawing, merge_graphs
        from knownet.report.pages.render import render_template

        merged = merge_graphs(self.graphs)
        fill_node_styles(merged)
        page = render_template(
            "group_comparison.html",
            comparison=self,
            drawing=build_drawing(merged, self.graphs, self.groups["lists"].tolist()),
            metric_labels=METRIC_LABELS,
            significance_level=SIGNIFICANCE_LEVEL,
        )
        inputs = describe_sources(self.sources)
        record = {"command": "network compare", "inputs": inputs, **self.summary}
        with write_result_directory(path, record, force=force) as directory:
            (directory / "report.html").write_text(page, encoding="utf-8")
            for stem in ("metrics", "overlap", "groups", "cleaning"):
                write_csv(getattr(self, stem), directory / f"{stem}.csv")
            write_graph(merged, directory / "graph.gexf")
            for name, stem in build_file_stems(self.graphs).items():
                graph = nx.create_empty_copy(merged)
                graph.update(self.graphs[name])
                write_graph(graph, directory / f"group-{stem}.gexf")
        return Path(path)
