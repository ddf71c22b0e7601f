"""The data of the page that shows each protocol beside the text."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from knownet.io.manifest import to_json

MAX_PROTOCOL_BYTES = 7_000_000  # with the largest text, the page stays under 10 MB


def build_page_data(
    details: pd.DataFrame,
    units: pd.DataFrame,
    transcripts: Mapping[Hashable, str],
    threshold: float,
) -> dict[str, Any]:
    """Return the units, and as many protocols as fit, those with most uncertain verdicts first."""
    shape = len(transcripts), len(units)
    names = ("probability", "recalled", "manual", "uncertain", "negated", "start", "end")
    columns = {name: details[name].to_numpy().reshape(shape) for name in names}
    items = list(transcripts.items())
    protocols, byte_count = [], 0
    for index in np.argsort(-columns["uncertain"].sum(axis=1), kind="stable"):
        participant, text = items[index]
        protocol = {"participant": str(participant), "text": text} | {
            name: (values[index] + 0).tolist() for name, values in columns.items()
        }
        if (byte_count := byte_count + len(to_json(protocol))) > MAX_PROTOCOL_BYTES:
            break
        protocols.append(protocol)
    return {
        "threshold": threshold,
        "units": units[["unit", "text"]].astype(str).to_numpy().tolist(),
        "protocols": protocols,
    }
