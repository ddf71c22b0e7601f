"""The table, step record and notes that only CI has."""

import numpy as np
import pandas as pd

from knownet.models.construction_integration.network import CINetwork
from knownet.utils.formatting import format_names


def build_component_record(network: CINetwork) -> dict[str, int]:
    """Return the number of connected components of W, if the current step had a cycle."""
    if not network.cycles or network.cycles[-1].step < network.step:
        return {}
    return {"cycle_components": network.cycle_networks[-1].count_components()}


def build_connectivity_table(network: CINetwork) -> pd.DataFrame:
    """Return the nonzero entries in the upper triangle of each cycle's W."""
    keys = network.nodes.keys
    rows = [
        (cycle.step, keys[cycle.units[i]], keys[cycle.units[j]], connectivity[i, j])
        for cycle, (connectivity, _, _) in zip(network.cycles, network.cycle_networks, strict=True)
        for i, j in np.argwhere(np.triu(connectivity)).tolist()
    ]
    return pd.DataFrame(rows, columns=["step", "source", "target", "weight"])


def build_notes(network: CINetwork) -> list[str]:
    """Return notes on disconnected cycles, and on overrides that had no effect."""
    notes, keys = [], network.nodes.keys
    disconnected_count = sum(
        constructed.count_components() > 1 for constructed in network.cycle_networks
    )
    if disconnected_count:
        notes.append(
            f"In {disconnected_count:,} of {len(network.cycles):,} cycles, some propositions share "
            "no argument with the rest. Integration lets the weaker group fade."
        )
    slots, source, target = network.nodes.pairs.list_pairs()
    unused = (np.nan_to_num(network.overrides[slots]) != 0) & ~network.established[slots]
    if unused.any() and network.step >= len(network.nodes.text.cycles):
        pairs = zip(source[unused].tolist(), target[unused].tolist(), strict=True)
        links = [f"{keys[i]} - {keys[j]}" for i, j in pairs]
        notes.append(
            "These links were set by hand, but their ends never shared a cycle, so they did "
            f"not affect reading: {format_names(links)}."
        )
    return notes
