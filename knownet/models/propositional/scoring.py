"""Scoring of simulated recall against a recall protocol, at every threshold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.result import Result
from knownet.errors import InputError
from knownet.models.propositional.protocols import ProtocolInput, load_protocols
from knownet.utils.formatting import format_names
from knownet.utils.names import normalize_name

type Simulated = Result | pd.Series | Mapping[str, Result | pd.Series]

INDICES = ["sensitivity", "specificity", "effectiveness"]


def score_recall(simulated: Simulated, protocol: ProtocolInput) -> pd.DataFrame:
    """Score each simulation against each protocol.

    A proposition is predicted if its recall reaches the threshold t. With A hits, B misses,
    C false alarms and D correct rejections, sensitivity is A / (A + B), specificity D / (C + D),
    and diagnostic effectiveness (A + D) / (A + B + C + D). A recalled proposition that the
    simulation lacks is a miss at every threshold.

    Parameters
    ----------
    simulated : Result, pandas.Series or dict
        The result of a CI or CECI reader or class, a Series of recall by id, or a dictionary of
        such results or Series by name.
    protocol : path, iterable of str or dict
        The recalled ids, a dictionary of such lists by name, or the path of a table of them.

    Returns
    -------
    pandas.DataFrame
        One row per simulation, protocol and threshold at which the prediction changes.
        ``best`` marks the threshold at which the lowest of the three indices is highest.

    Examples
    --------
    >>> recall = pd.Series({"T1": 0.6, "T2": 0.4, "T3": 0.1})
    >>> score_recall(recall, ["T1", "T2"]).query("best")[["threshold", *INDICES]]
       threshold  sensitivity  specificity  effectiveness
    2        0.4          1.0          1.0            1.0

    References
    ----------
    Sanjosé, Vidal-Abarca and Padilla, Table 2 and Figures 2 and 3.
    """
    protocols, _ = load_protocols(protocol)
    curves_by_name: dict[tuple[str, str], dict[str, Any]] = {}
    for name, recall in _iter_simulations(simulated):
        validate_protocols(list(recall.index), protocols)
        curves_by_name |= {
            (name, participant): _compute_score_curve(recall, ids)
            for participant, ids in protocols.items()
        }
    curves = list(curves_by_name.values())
    names = np.repeat(
        np.array(list(curves_by_name), object), [len(c["best"]) for c in curves], axis=0
    )
    columns = {name: np.concatenate([curve[name] for curve in curves]) for name in curves[0]}
    return pd.DataFrame(
        {"simulation": names[:, 0].tolist(), "protocol": names[:, 1].tolist()} | columns
    )


def match_ids(ids: Sequence[str], recalled: Sequence[str]) -> tuple[set[str], list[str]]:
    """Return the `ids` that `recalled` matches regardless of case, and its unmatched entries."""
    spellings = {normalize_name(name): name for name in ids} | {str(name): name for name in ids}
    matches = {name: spellings.get(name, spellings.get(normalize_name(name))) for name in recalled}
    unknown = [name for name, match in matches.items() if match is None]
    return {match for match in matches.values() if match is not None}, unknown


def validate_protocols(ids: Sequence[str], protocols: Mapping[str, Sequence[str]]) -> None:
    """Raise `InputError` if a non-empty protocol contains none of `ids`."""
    for participant, recalled in protocols.items():
        known, unknown = match_ids(ids, recalled)
        if unknown and not known:
            raise InputError(
                f"the protocol {participant!r} has {format_names(unknown, 3)}, and none of the "
                f"text's ids; list the recalled ids, such as {format_names(ids[:2])}"
            )


def _iter_simulations(simulated: Simulated, name: str = "") -> Iterator[tuple[str, pd.Series]]:
    if isinstance(simulated, pd.Series):
        yield name or "simulation", simulated
    elif isinstance(simulated, Result) and hasattr(simulated.learner, "recalled"):
        for number in simulated.numbers:
            label = name if name and len(simulated.numbers) == 1 else f"{name or 'reader'} {number}"
            yield label, simulated.of(number).learner.recalled
    elif isinstance(simulated, Mapping) and simulated and not name:
        for key, simulation in simulated.items():
            yield from _iter_simulations(simulation, str(key))
    else:
        raise InputError(
            "scoring takes the result of CI or CECI, a Series of recall by id, or a dictionary "
            f"of those, not a {type(simulated).__name__}"
        )


def _compute_score_curve(recall: pd.Series, recalled: Sequence[str]) -> dict[str, Any]:
    known, unknown = match_ids(list(recall.index), recalled)
    values, in_protocol = recall.to_numpy(dtype=float).round(9), recall.index.isin(known)
    if not np.isfinite(values).all():
        raise InputError("each proposition's recall must be a finite number")
    # The last threshold lies above every value, so that the curve ends with nothing predicted.
    threshold = np.unique([0, *values, round(values.max(initial=0) + 0.01, 9)])
    hits, false_alarms = (
        len(group) - np.searchsorted(np.sort(group), threshold)
        for group in (values[in_protocol], values[~in_protocol])
    )
    misses, rejections = len(known) + len(unknown) - hits, (~in_protocol).sum() - false_alarms
    with np.errstate(invalid="ignore"):  # an index is NaN if nothing or everything was recalled
        sensitivity, specificity = hits / (hits + misses), rejections / (false_alarms + rejections)
        indices = np.array(
            [
                sensitivity,
                specificity,
                (hits + rejections) / (hits + misses + false_alarms + rejections),
            ]
        )
    best = np.lexsort((indices[2], np.fmin.reduce(indices)))[-1]
    return {
        "threshold": threshold,
        "hits": hits,
        "misses": misses,
        "false_alarms": false_alarms,
        "correct_rejections": rejections,
        **dict(zip(INDICES, indices, strict=True)),
        "best": np.arange(len(threshold)) == best,
    }
