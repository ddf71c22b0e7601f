"""Synthetic tables of propositions for the tests and benchmarks of CI and CECI."""

from typing import Any

import numpy as np

import knownet as kn


def generate_propositions(count: int, cycle_size: int = 5, seed: int = 0) -> kn.Propositions:
    """Return a text with changing topics, embedding, knowledge, inferences and contradictions."""
    rng = np.random.default_rng(seed)
    rows: list[dict[str, Any]] = []
    for i in range(count):
        concepts = [f"c{i // 2 + k}" for k in rng.choice(8, rng.integers(1, 4), replace=False)]
        concepts += [f"topic{rng.integers(4)}"] * (rng.random() < 0.3)
        recent_ids = [row["id"] for row in rows[-2 * cycle_size :] if row["kind"] != "INF"]
        row = {"id": f"P{i}", "cycle": i // cycle_size, "kind": "T"}
        variate = rng.random() if i % cycle_size else 1
        if variate < 0.15:
            row |= {"kind": "K", "prior": round(rng.uniform(0, 0.4), 2)}
        elif variate < 0.27 and len(recent_ids) > 1:
            row |= {"kind": "INF", "premises": recent_ids[-2:]}
        elif variate < 0.4 and recent_ids:
            concepts[-1] = recent_ids[-1]
        if i and rng.random() < 0.08:
            row["contradicts"] = f"P{rng.integers(max(0, i - 30), i)}"
        rows.append(row | {"proposition": f"R({', '.join(concepts)})"})
    return kn.Propositions.from_rows(rows)
