"""The notes that only CECI has."""

from knownet.models.ceci.cues import Cues
from knownet.models.ceci.network import CECINetwork
from knownet.utils.formatting import format_names


def describe_recall(cues: Cues) -> str:
    """Return the help text of the panel of predicted recall."""
    return f"By activation when cued with {format_names(list(cues.words)) or 'no word'}."


def build_cue_notes(cues: Cues) -> list[str]:
    """Return a note on the cues that have no effect, if there are any."""
    if not cues.unknown:
        return []
    return [
        "These cues are not among the words that the text presents to a proposition, and "
        f"contribute nothing: {format_names(cues.unknown)}."
    ]


def build_notes(network: CECINetwork, is_recall_settled: bool) -> list[str]:
    """Return notes on Y-connections that were never trained, and on recall that oscillated."""
    notes = []
    trained = {
        index
        for cycle_network in network.cycle_networks
        for index in cycle_network.topology.inference_indices.tolist()
    }
    is_read = network.get_read_mask(network.step, network.present)
    inferred = network.nodes.inferences[:, 0].tolist()
    if untrained := [i for index, i in enumerate(inferred) if is_read[i] and index not in trained]:
        notes.append(
            "Never in working memory together with both premises, so the Y-connection acts "
            f"only in recall: {format_names(network.nodes.get_keys(untrained))}."
        )
    if not is_recall_settled:
        notes.append("Recall did not quite settle; its values are means over its last iterations.")
    return notes
