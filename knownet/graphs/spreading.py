"""Spreading activation on any graph, by the rule of the R package spreadr."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import LimitError, ParameterError
from knownet.graphs.arrays import Floats, Ints, to_float
from knownet.graphs.spreading_network import SpreadingNetwork

STEPS = 10
RETENTION = 0.5
MAX_STEPS = 100_000
MAX_ROWS = 50_000_000
_MAX_AMOUNT = 1e100

type Amounts = Mapping[Any, float] | pd.Series
type IndexedAmounts = tuple[Ints, Floats]


def spread(
    graph: Any,
    start: Amounts | None = None,
    steps: int | None = None,
    *,
    retention: float | Amounts | Sequence[float] = RETENTION,
    decay: float = 0.0,
    suppress: float = 0.0,
    inject: Mapping[int, Amounts] | None = None,
    clamp: Amounts | None = None,
    threshold: float | None = None,
) -> pd.DataFrame:
    """Spread activation along the links, updating all nodes synchronously.

    In each step, node j gets

        a'_j = ρ_j a_j + Σ_i (1 − ρ_i) a_i w_ij / s_i

    where ρ is the retention, w a link's weight and s_i the summed weight of the links that leave
    i. A node with none keeps everything. Then come decay, suppression, injections and clamps.

    Parameters
    ----------
    graph : networkx.Graph, array_like or SpreadingNetwork
        A NetworkX graph, a square matrix, or a `SpreadingNetwork` made from either.
    start : mapping, optional
        The activation of some nodes at step 0. A node is given by its key or its ``label``.
    steps : int, optional
        The maximum number of steps. By default 10, or as many as ``threshold`` needs.
    retention : float, sequence or mapping
        The share that a node keeps: one number, a list in the order of the nodes, or a mapping
        from node to share, in which nodes that are left out keep 0.5.
    decay : float
        The share of all activation that is lost in each step.
    suppress : float
        Activation below this becomes 0.
    inject : mapping, optional
        Activation to add later, as ``{step: {node: amount}}``.
    clamp : mapping, optional
        Nodes held at an activation throughout: they spread without losing any.
    threshold : float, optional
        Stop once every node is below this and no injection is still to come.

    Returns
    -------
    pandas.DataFrame
        ``step``, ``node`` and ``activation``, for every node at every step from 0.

    Raises
    ------
    InputError
        If a weight is negative, a node unknown, or a setting outside its range.

    Examples
    --------
    >>> import networkx as nx
    >>> graph = nx.Graph([("a", "b", {"weight": 1}), ("a", "c", {"weight": 9})])
    >>> spread(graph, {"a": 10}, steps=1, retention=0).tail(3)
       step node  activation
    3     1    a         0.0
    4     1    b         1.0
    5     1    c         9.0

    References
    ----------
    Siew, C. S. Q. (2019). spreadr: An R package to simulate spreading activation in a network.
    Behavior Research Methods, 51, 910–929.
    """
    network = graph if isinstance(graph, SpreadingNetwork) else SpreadingNetwork(graph)
    node_count = len(network.nodes)
    decay, suppress = (
        _validate_number("decay", decay, maximum=1),
        _validate_number("suppress", suppress),
    )
    if threshold is not None and not (threshold := _validate_number("threshold", threshold)):
        raise ParameterError("threshold must be above 0, since no activation is below 0")
    open_ended = steps is None and threshold is not None
    last_step = _resolve_last_step(steps, node_count, open_ended)
    clamped, clamped_values = _index_amounts(network, clamp, "clamp")
    injections = _collect_injections(network, start, inject, clamped, last_step)
    last_injection = max(injections, default=0)

    retained_share = np.where(network.strength > 0, _resolve_retention(network, retention), 1)
    sent_share, strength = 1 - retained_share, np.where(network.strength > 0, network.strength, 1)
    activation, history = np.zeros(node_count), []
    for step in range(last_step + 1):
        if step:
            activation = retained_share * activation + network.inflow @ (
                sent_share * activation / strength
            )
            activation *= 1 - decay
            if suppress:
                activation[activation < suppress] = 0
        if step in injections:
            np.add.at(activation, *injections[step])
        activation[clamped] = clamped_values
        history.append(activation)
        if threshold and step >= last_injection and activation.max() < threshold:
            break
        if open_ended and step == last_step:
            raise LimitError(
                f"activation is still {activation.max():.3g} after {last_step:,} steps, which is "
                f"not below the threshold {threshold:g}; give a decay, or a number of steps"
            )
    columns = {
        "step": np.repeat(np.arange(len(history)), node_count),
        "node": network.node_column.append([network.node_column] * (len(history) - 1)),
        "activation": np.concatenate(history),
    }
    table = pd.DataFrame(columns, copy=False)
    table.attrs["parameters"] = {  # The page of `save_spreading` shows these.
        "retention": float(retention) if isinstance(retention, int | float) else "by node",
        "decay": decay,
        "suppress": suppress,
        "threshold": threshold,
    }
    return table


def _resolve_last_step(steps: Any, node_count: int, open_ended: bool) -> int:
    """Return the validated number of the last step; the limit if the run is `open_ended`."""
    maximum = min(MAX_STEPS, MAX_ROWS // node_count - 1)
    if open_ended:
        return maximum
    last_step = _validate_step("steps", STEPS if steps is None else steps)
    if last_step > maximum:
        raise LimitError(
            f"{node_count:,} nodes can spread for at most {maximum:,} steps, not {last_step:,}"
        )
    return last_step


def _collect_injections(
    network: SpreadingNetwork, start: Amounts | None, inject: Any, clamped: Ints, last_step: int
) -> dict[int, IndexedAmounts]:
    """Return the node indices and amounts to add at each step."""
    if inject is not None and not isinstance(inject, Mapping):
        raise ParameterError("inject must look like {3: {'cat': 50}}, which adds 50 at step 3")
    injections: dict[int, IndexedAmounts] = {}
    scheduled = [
        ("inject", _validate_step("a step in inject", s), a) for s, a in (inject or {}).items()
    ]
    for name, step, amounts in [("start", 0, start), *scheduled]:
        indices, amount = _index_amounts(network, amounts, name)
        if step > last_step:
            raise ParameterError(
                f"an injection at step {step} comes after the last step, {last_step}"
            )
        for index in np.intersect1d(indices, clamped):
            raise ParameterError(f"{network.nodes[index]!r} is clamped, so nothing can be added")
        if step in injections:
            indices, amount = (
                np.append(injections[step][0], indices),
                np.append(injections[step][1], amount),
            )
        if len(indices):
            injections[step] = indices, amount
    if not injections and not len(clamped):
        raise ParameterError("nothing is active; name a node to start from, or one to clamp")
    return injections


def _index_amounts(
    network: SpreadingNetwork, amounts: Amounts | None, name: str, maximum: float = _MAX_AMOUNT
) -> IndexedAmounts:
    """Return the node indices and validated values of `amounts`, the argument called `name`."""
    if amounts is not None and not isinstance(amounts, Mapping | pd.Series):
        raise ParameterError(f"{name} must look like {{'cat': 100}}, not {amounts!r:.40}")
    pairs: list[tuple[Hashable, Any]] = [] if amounts is None else list(amounts.items())
    indices = np.array([network.find_index(node) for node, _ in pairs], dtype=np.int64)
    return indices, np.array(
        [_validate_number(f"{name} of {node!r}", value, maximum) for node, value in pairs]
    )


def _resolve_retention(network: SpreadingNetwork, retention: Any) -> Floats | float:
    """Return `retention` as one validated number, or as one for each node."""
    node_count = len(network.nodes)
    if isinstance(retention, Mapping | pd.Series):
        shares = np.full(node_count, RETENTION)
        indices, values = _index_amounts(network, retention, "retention", maximum=1)
        shares[indices] = values
        return shares
    if isinstance(retention, str) or not np.iterable(retention):
        return _validate_number("retention", retention, maximum=1)
    if len(retention := list(retention)) != node_count:
        raise ParameterError(f"retention has {len(retention):,} values for {node_count:,} nodes")
    return np.array([_validate_number("retention", share, maximum=1) for share in retention])


def _validate_number(name: str, value: Any, maximum: float = _MAX_AMOUNT) -> float:
    """Return `value` as a float, or raise `ParameterError` unless it is from 0 to `maximum`."""
    if not 0 <= (number := to_float(value)) <= maximum:
        raise ParameterError(f"{name} must be a number from 0 to {maximum:g}, not {value}")
    return number


def _validate_step(name: str, value: Any) -> int:
    """Return `value`, or raise `ParameterError` unless it is a non-negative integer."""
    if not isinstance(value, Integral) or int(value) < 0:
        raise ParameterError(f"{name} must be a whole number from 0, not {value!r}")
    return int(value)
