"""The explanation of a run of the memory model."""

from knownet.core.result import Result
from knownet.report.explanations.explanation import Explanation, quote_largest_nodes
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """State the size of long-term memory, its hubs, and how familiar the last document was."""
    summary, known_share = result.summary, result.records["known_share"].iloc[-1]
    hubs = quote_largest_nodes(result.graph_arrays, "strength")
    sentences = [
        f"After {format_count(summary['documents'], 'document')}, long-term memory holds "
        f"{format_count(summary['nodes'], 'word')} and {format_count(summary['edges'], 'link')}.",
        f"Its strongest hubs are {hubs}." if hubs else "It has no hubs.",
        f"Of the links in working memory for the last document, {known_share:.0%} were already "
        "known.",
    ]
    return Explanation(sentences, result.learner.panels())
