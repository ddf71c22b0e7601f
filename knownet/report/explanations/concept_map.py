"""The explanation of a growing concept map."""

import numpy as np

from knownet.core.result import Result
from knownet.report.explanations.explanation import Explanation
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """Describe the map that is drawn; the summary may instead be the mean of an ensemble."""
    graph = result.graph_arrays
    node_count, link_count = len(graph.nodes), len(graph.weight)
    degree = np.bincount(np.concatenate([graph.source, graph.target]), minlength=node_count)
    sentences = [
        f"The student joined {format_count(node_count, 'concept')} with "
        f"{format_count(link_count, 'link')}.",
        f"Concept {graph.labels[degree.argmax()]} is the best connected, with "
        f"{format_count(int(degree.max()), 'link')} against a mean of {degree.mean():.1f}.",
    ]
    modules = graph.node_data["module"]
    if link_count and len(set(modules)) > 1:
        cross_share = (modules[graph.source] != modules[graph.target]).mean()
        sentences.append(f"Of the links, {cross_share:.0%} cross from one module to another.")
    return Explanation(sentences, result.learner.panels())
