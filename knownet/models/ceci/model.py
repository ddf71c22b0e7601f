"""The Mesa model of CECI: one reader or a class, reading one cycle of propositions per step."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from knownet.errors import KnownetWarning, ParameterError
from knownet.graphs.arrays import Floats
from knownet.models.ceci import reporting
from knownet.models.ceci.cues import Cue, Cues
from knownet.models.ceci.learner import CECIReader
from knownet.models.ceci.network import Topology
from knownet.models.ceci.parameters import PRIOR_PREFIX, CECIParameters
from knownet.models.propositional.model import PropositionModel, TextInput
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name


class CECI(PropositionModel[CECIReader]):
    """The connectionist extension of CI: a reader who learns, infers, and recalls from cues.

    Parameters
    ----------
    cue : str, iterable of str or dict, optional
        The words that prompt recall, or the input t of each. By default, the text's most
        frequent words, and one for each misconception.
    **options
        ``prior_<id>``, such as ``prior_K1=0.1``, sets in(0) of a K proposition.

    Examples
    --------
    >>> CECI().run().learner.recall("heat").idxmax()
    'K1'
    >>> CECI(prior_K1=0.1, prior_K2=0.1).run().learner.recall("heat").idxmax()
    'INF1'
    """

    name = "ceci"
    learner_class = CECIReader
    parameter_class = CECIParameters
    subtitle = "A simulated reader: the connectionist extension of CI (CECI)"
    directed = True
    nodes: Topology

    def __init__(self, text: TextInput = None, *, cue: Cue | None = None, **options: Any) -> None:
        self._cue = cue
        super().__init__(text, **options)

    def setup(self, parameters: Sequence[CECIParameters]) -> None:
        """Build the topology and cues that all readers share, and validate ``prior_<id>``.

        Parameters
        ----------
        parameters : sequence of CECIParameters
            The parameters of each reader.
        """
        super().setup(parameters)
        units = self.text.units
        self.nodes = nodes = Topology.from_text(self.text)
        cue = self._cue
        self.cues = nodes.default_cues if cue is None else Cues(self.text, nodes.word_nodes, cue)
        del self._cue
        self.input_notes += reporting.build_cue_notes(self.cues)
        self.recall_help = reporting.describe_recall(self.cues)
        self._table_priors = np.array([unit.prior for unit in units])
        knowledge_indices = {unit.id: i for i, unit in enumerate(units) if unit.kind == "K"}
        self._knowledge_indices = {
            _normalize_id(name): i for name, i in knowledge_indices.items()
        } | knowledge_indices
        for name in parameters[0].priors:
            if name not in knowledge_indices and _normalize_id(name) not in self._knowledge_indices:
                raise ParameterError(
                    f"{PRIOR_PREFIX}{name} names no proposition of kind K; "
                    f"{self.text.title} has {format_names(list(knowledge_indices)) or 'none'}"
                )
        self._warn_about_ineffective_parameters(parameters)

    def _warn_about_ineffective_parameters(self, parameters: Sequence[CECIParameters]) -> None:
        """Warn if a varied parameter has nothing in the text to act on."""
        text = self.text
        has_inferences = any(unit.kind == "INF" for unit in text.units)
        has_priors = self._table_priors.any() or any(any(p.priors.values()) for p in parameters)
        requirements = {
            "knowledge": (has_priors, "K proposition with a prior"),
            "inference_skill": (has_inferences, "inference"),
            "inference_rate": (has_inferences, "inference"),
            "inhibition": (bool(text.contradictions), "contradiction"),
        }
        for name, (is_met, requirement) in requirements.items():
            if not is_met and name in self.varied:
                message = (
                    f"{name} has no effect, because {text.title} has no {requirement} for it to "
                    "act on; give beliefs with --knowledge FILE and --parser, or with "
                    "parse_propositions(knowledge=), or add rows to the table."
                )
                warnings.warn(message, KnownetWarning, stacklevel=2)
                self.input_notes.append(message)

    def compute_priors(self, params: CECIParameters) -> Floats:
        """Compute in(0) of each proposition for one reader.

        Parameters
        ----------
        params : CECIParameters
            The reader's parameters.

        Returns
        -------
        numpy.ndarray
            The table's priors, replaced by any ``prior_<id>`` and multiplied by ``knowledge``.
        """
        priors: Floats = self._table_priors.copy()
        for name, value in params.priors.items():
            key = name if name in self._knowledge_indices else _normalize_id(name)
            priors[self._knowledge_indices[key]] = value
        return params.knowledge * priors

    def get_input_settings(self) -> dict[str, Any]:
        """Return how the input was prepared, for ``run.json``.

        Returns
        -------
        dict
            The segmentation options, overrides, replayed steps and cues.
        """
        cues = [word if t is None else f"{word}={t}" for word, t in self.cues.words.items()]
        return {**super().get_input_settings(), "cue": cues}


def _normalize_id(name: str) -> str:
    """Return `name` in the form that matches an id typed as part of a keyword."""
    return normalize_name(name).replace("-", "_")
