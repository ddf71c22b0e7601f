"""The explanation of a Landscape run."""

import pandas as pd

from knownet.core.panels import TablePanel, TextPanel
from knownet.core.result import Result
from knownet.report.explanations.explanation import Explanation, quote_label, quote_largest_nodes
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """Name the most active units, and rank the passages by predicted recall."""
    graph, panels = result.graph_arrays, list(result.learner.panels())
    noun = "unit" if any(" " in label for label in graph.labels) else "word"
    sentences = [
        f"In {format_count(result.model.steps, 'cycle')} the reader met "
        f"{format_count(len(graph.nodes), noun)}, and gave the most activation to "
        f"{quote_largest_nodes(graph, 'summed_activation') or 'none of them'}."
    ]
    if len(graph.weight):
        link = graph.weight.argmax()
        ends = (quote_label(graph.labels[end[link]]) for end in (graph.source, graph.target))
        sentences.append(f"The strongest link joins {' and '.join(ends)}.")
    else:
        sentences.append("No link formed.")
    # The shaded text has one span for each row of the recall table that has been read.
    read_count = sum(len(panel.shades) for panel in panels if isinstance(panel, TextPanel))
    if "recall" in result.tables and read_count > 1:
        ranking = _rank_recall(result.tables["recall"].head(read_count))
        sentences.append(f"Predicted recall is highest for {quote_label(ranking['text'][0])}.")
        panels.append(TablePanel("Recall ranking", "Most likely to be recalled first.", ranking))
    return Explanation(sentences, panels, activates_unread_nodes=True)


def _rank_recall(recall: pd.DataFrame) -> pd.DataFrame:
    ranked = recall.sort_values("predicted_recall", ascending=False, kind="stable")
    table = ranked[["text", "predicted_recall"]].reset_index(drop=True)
    table.insert(0, "rank", table.index + 1)
    return table
