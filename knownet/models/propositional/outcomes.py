"""Outcomes of contradictions and misconceptions, for one reader and across a class."""

from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knownet.core.result import Result
from knownet.errors import ParameterError
from knownet.graphs.arrays import Floats
from knownet.models.propositional.network import PropositionNetwork
from knownet.models.propositional.working_memory import MIN_ACTIVATION
from knownet.text.propositions import Propositions

# Detection requires this activation of the weaker side, and this ratio of weaker to stronger.
MIN_DETECTION_ACTIVATION = 0.05
MIN_DETECTION_RATIO = 0.5


class ContradictionOutcome(NamedTuple):
    """The activations of a contradictory pair in the cycle that presents the later one."""

    step: int
    first: str
    second: str
    met: bool
    first_activation: float
    second_activation: float
    detected: bool


def evaluate_contradictions(network: PropositionNetwork) -> list[ContradictionOutcome]:
    """Return the outcome of each contradiction in each reading, sorted by step."""
    nodes, cycles, text, outcomes = network.nodes, network.cycles, network.nodes.text, []
    for pair in text.contradictions:
        i, j = sorted(pair, key=lambda unit: nodes.first_cycle[unit])
        for cycle in cycles[nodes.first_cycle[j] :: len(text.cycles)]:
            final = dict(zip(cycle.units, cycle.activation.tolist(), strict=True))
            a, b = final.get(i, 0.0), final.get(j, 0.0)
            detected = min(a, b) >= max(MIN_DETECTION_ACTIVATION, MIN_DETECTION_RATIO * max(a, b))
            met = i in final and j in final
            outcomes.append(
                ContradictionOutcome(cycle.step, text.ids[i], text.ids[j], met, a, b, detected)
            )
    return sorted(outcomes, key=lambda outcome: outcome.step)


def find_misconceptions(text: Propositions) -> dict[int, list[int]]:
    """Return each K proposition that a T or INF proposition contradicts, with those rivals."""
    rivals_by_index = {
        i: [j for j in rivals if text.units[j].kind != "K"]
        for i, rivals in sorted(text.rivals.items())
        if text.units[i].kind == "K"
    }
    return {i: rivals for i, rivals in rivals_by_index.items() if rivals}


def find_retained_misconceptions(text: Propositions, recall: Floats) -> dict[int, bool]:
    """Return whether each misconception is recalled at least as strongly as all its rivals."""
    return {
        i: bool(recall[i] > MIN_ACTIVATION and recall[i] >= recall[rivals].max() - 1e-9)
        for i, rivals in find_misconceptions(text).items()
    }


def get_boolean_outcomes(result: Result) -> dict[str, str]:
    """Return the Boolean columns of ``result.learners``, each with a descriptive phrase."""
    text: Propositions = result.model.text
    misconception_ids = [text.ids[i] for i in find_misconceptions(text)]
    phrases = {f"kept_{name}": f"keep the misconception {name}" for name in misconception_ids}
    if len(misconception_ids) == 1:
        phrases = {"keeps_misconception": f"keep the misconception {misconception_ids[0]}"}
    for pair in text.contradictions:
        for a, b in permutations(text.ids[i] for i in pair):
            phrases[f"detected_{a}_{b}"] = f"detect that {b} contradicts {a}"
    return {name: phrase for name, phrase in phrases.items() if name in result.summary}


def find_flips(result: Result, outcome: str = "keeps_misconception") -> pd.DataFrame:
    """Find the value of each varied parameter at which an outcome changes across a class.

    Parameters
    ----------
    result : Result
        A run of CI or CECI with ``vary``.
    outcome : str
        A column of ``result.learners`` with values from 0 to 1.

    Returns
    -------
    pandas.DataFrame
        One row per parameter along which the outcome differs, sorted by ``explained``.
        ``flips_at`` is the best single split, midway between the readers at ``low`` and
        ``high``. ``share_below`` and ``share_above`` are the mean outcome on each side.
        ``explained`` is the share of the outcome's variance that the split accounts for.
    """
    table = result.learners
    if outcome not in result.summary:
        valid_outcomes = ", ".join(result.summary)
        raise ParameterError(
            f"these readers have no outcome {outcome!r}; they have {valid_outcomes}"
        )
    rows = []
    for name in result.model.varied:
        pairs = table[[name, outcome]].dropna().astype(float).sort_values(name, kind="stable")
        if split := _find_best_split(*pairs.to_numpy().T):
            rows.append((name, *split))
    columns = ["parameter", "flips_at", "low", "high", "share_below", "share_above", "explained"]
    flips = pd.DataFrame(rows, columns=columns)
    return flips.sort_values("explained", ascending=False, kind="stable", ignore_index=True)


def _find_best_split(x: Floats, y: Floats) -> tuple[Any, ...] | None:
    """Return the split of sorted `x` that explains the most variance of `y`, or None."""
    count_below = np.flatnonzero(np.diff(x) > 0) + 1
    if not len(count_below) or np.ptp(y) == 0:
        return None
    count_above, sum_below = len(y) - count_below, np.cumsum(y)[count_below - 1]
    mean_below, mean_above = sum_below / count_below, (y.sum() - sum_below) / count_above
    explained = count_below * count_above * (mean_below - mean_above) ** 2 / (len(y) ** 2 * y.var())
    best = explained.argmax()
    low, high = x[count_below[best] - 1], x[count_below[best]]
    return (low + high) / 2, low, high, mean_below[best], mean_above[best], explained[best]
