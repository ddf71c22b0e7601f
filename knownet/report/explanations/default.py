"""The explanation of a user's model, and of any further timeline."""

from collections.abc import Hashable, Mapping

import numpy as np

from knownet.core.display import Display
from knownet.core.result import Result
from knownet.graphs.timeline import Timeline
from knownet.report.explanations.explanation import Explanation, quote_largest_nodes
from knownet.utils.formatting import format_count


def explain_run(result: Result) -> Explanation:
    """Describe the size of the network and its largest nodes."""
    sentences = describe_timeline(result.timeline, result.model.display())
    return Explanation(sentences, result.learner.panels())


def describe_timeline(
    timeline: Timeline, display: Display, labels: Mapping[Hashable, str] | None = None
) -> list[str]:
    """Return sentences on the first and last frame of `timeline`. `labels` replace its own."""

    def describe_size(frame_index: int) -> str:
        node_count = int(timeline.present[:, frame_index].sum())
        link_count = int((~np.isnan(timeline.weights[:, frame_index])).sum())
        return f"{format_count(node_count, 'node')} and {format_count(link_count, 'link')}"

    first_size, last_size = describe_size(0), describe_size(-1)
    sentence = (
        f"After {format_count(timeline.steps[-1], display.step)}, the network has {last_size}"
    )
    if first_size != last_size:
        sentence += f"; at {display.step} {timeline.steps[0]:,} it had {first_size}"
    measure = display.size_by.replace("_", " ")
    largest = quote_largest_nodes(timeline.get_frame(-1), display.size_by, labels)
    return [
        f"{sentence}.",
        f"At the end, {measure} is highest for {largest}."
        if largest
        else f"No node has any {measure} at the end.",
    ]
