"""The data behind one page and one pair of Gephi files."""

from dataclasses import dataclass, replace

import pandas as pd

from knownet.core.display import Chart, Display
from knownet.core.result import Result, build_node_table, compute_frame_metrics
from knownet.graphs.arrays import GraphArrays
from knownet.graphs.timeline import Timeline
from knownet.plot import styles
from knownet.plot.series import Activity, select_charts, select_graph_charts


@dataclass(frozen=True)
class View:
    """An evolving graph with styled nodes. ``nodes`` and ``steps`` are as in a `Result`."""

    display: Display
    timeline: Timeline
    final: GraphArrays
    nodes: pd.DataFrame
    steps: pd.DataFrame
    charts: dict[str, Chart]
    activity: Activity | None

    @classmethod
    def from_result(cls, result: Result) -> View:
        """Return the view of the result's learner."""
        display = result.model.display()
        timeline = styles.apply_timeline_styles(result.timeline, display.size_by)
        final = styles.copy_node_styles(result.graph_arrays, timeline.graph)
        display = replace(display, passages=display.passages[: result.model.steps])
        tables = result.nodes, result.steps
        return cls(
            display, timeline, final, *tables, select_charts(result), Activity.from_result(result)
        )

    @classmethod
    def from_timeline(cls, timeline: Timeline, display: Display) -> View:
        """Return the view of any evolving graph."""
        frames = [timeline.get_frame(k) for k in range(len(timeline.steps))]
        styled_timeline = styles.apply_timeline_styles(timeline, display.size_by)
        final = styles.copy_node_styles(frames[-1], styled_timeline.graph)
        tables = build_node_table(frames[-1]), compute_frame_metrics(frames, timeline.steps)
        return cls(
            display,
            styled_timeline,
            final,
            *tables,
            select_graph_charts(tables[1]),
            Activity.from_timeline(timeline),
        )


def build_extra_views(result: Result) -> dict[str, View]:
    """Return a view of each timeline in ``Learner.timelines``."""
    main_display = result.model.display()
    views = {}
    for name, timeline in result.learner.timelines().items():
        step = main_display.step if timeline.steps[-1] == result.model.steps else "step"
        default_display = Display(
            main_display.title, name.replace("_", " ").capitalize(), step, main_display.learner
        )
        views[name] = View.from_timeline(
            timeline, main_display.timelines.get(name, default_display)
        )
    return views
