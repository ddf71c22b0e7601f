"""The cue words that prompt a CECI reader's recall."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from knownet.errors import ParameterError
from knownet.graphs.arrays import Floats, to_float
from knownet.models.propositional.outcomes import find_misconceptions
from knownet.text.keys import KeyIndex
from knownet.text.propositions import Propositions

type Cue = str | Iterable[str] | Mapping[str, float]

MAX_DEFAULT_CUES = 5  # as in the paper's study of recall


class Cues:
    """Cue words and their input t.

    Unless `cue` maps a word to its t, that is the word's share of a cycle's words, averaged
    over the cycles that have presented it so far. `word_nodes` has the node of each word that is
    linked to a proposition.

    Attributes
    ----------
    words
        The cues as the text spells them, each with its explicit t or None.
    unknown
        The cues that contribute nothing, because no cycle presents them to a proposition.
    """

    def __init__(self, text: Propositions, word_nodes: Mapping[str, int], cue: Cue | None) -> None:
        counts: Counter[str] = Counter()
        for cycle_counts in text.word_counts:
            counts.update({word: n for word, n in cycle_counts.items() if word in word_nodes})
        if cue is None:
            cue = _select_default_cues(text, counts)
        entries = [cue] if isinstance(cue, str) or not isinstance(cue, Iterable) else cue
        index = KeyIndex(word_nodes)
        self.words: dict[str, float | None] = {}
        self.unknown: list[str] = []
        for entry in entries:
            explicit_input = to_float(cue[entry]) if isinstance(cue, Mapping) else None
            if explicit_input is not None and not 0 <= explicit_input <= 1:
                raise ParameterError(
                    f"the input of the cue {entry!r} must be from 0 to 1, not {explicit_input:g}"
                )
            word = index.find_node(entry)
            if word and (word in counts or explicit_input is not None):
                self.words[word] = explicit_input
            else:
                self.unknown.append(str(entry))
        self._word_nodes = word_nodes
        presentations = [
            (cycle_index, word_nodes[word], count / cycle_counts.total())
            for cycle_index, cycle_counts in enumerate(text.word_counts)
            for word, count in cycle_counts.items()
            if word in self.words
        ]
        self._presentations = np.array(presentations).reshape(-1, 3)

    def compute_input(self, step: int, node_count: int) -> Floats:
        """Return the input t of each node after `step`."""
        presented = self._presentations[self._presentations[:, 0] < step]
        nodes, shares = presented[:, 1].astype(np.int64), presented[:, 2]
        cycle_counts = np.maximum(np.bincount(nodes, minlength=node_count), 1)
        word_input: Floats = np.bincount(nodes, shares, node_count) / cycle_counts
        for word, explicit_input in self.words.items():
            if explicit_input is not None:
                word_input[self._word_nodes[word]] = explicit_input
        return word_input


def _select_default_cues(text: Propositions, counts: Counter[str]) -> list[str]:
    """Return the most frequent words, one per ten propositions, and one per misconception.

    A misconception receives in(0) without a cue, so it would always win if its rival had none.
    """
    cue_count = min(max(len(text.units) // 10, 1), MAX_DEFAULT_CUES)
    cues = dict.fromkeys(word for word, _ in counts.most_common(cue_count))
    for i, rivals in find_misconceptions(text).items():
        words = [word for j in rivals for word in text.units[j].words if word in counts]
        words = [word for word in words if word in text.units[i].words] or words
        if words and cues.keys().isdisjoint(words):
            cues[max(words, key=counts.__getitem__)] = None
    return list(cues)
