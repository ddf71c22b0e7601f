"""Scoring of written recalls, on a text and protocols made from Reuters sentences."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.benchmarks.cases import Case, build_script, build_sized_cases
from analysis.benchmarks.cases.reading import read_passages

UNIT_COUNT = 50
UNIT_WORDS = 10


def write_study(protocol_count: int, directory: Path) -> None:
    """Write a text, and protocols that each have half of its units and 20% other words."""
    rng = np.random.default_rng(0)
    words = " ".join(read_passages(2000)).split()
    units = np.reshape(words[: UNIT_COUNT * UNIT_WORDS], (UNIT_COUNT, UNIT_WORDS))
    pd.DataFrame({"text": map(" ".join, units)}).to_csv(directory / "text.csv", index=False)
    other_words = np.array(words)
    transcripts = []
    for _ in range(protocol_count):
        recalled = units[rng.random(UNIT_COUNT) < 0.5]
        substitutes = rng.choice(other_words, recalled.shape)
        recalled = np.where(rng.random(recalled.shape) < 0.2, substitutes, recalled)
        transcripts.append(". ".join(map(" ".join, recalled)))
    table = pd.DataFrame({"participant": range(protocol_count), "transcript": transcripts})
    table.to_csv(directory / "protocols.csv", index=False)


def prepare_scoring(protocol_count: int, directory: Path) -> list[str]:
    write_study(protocol_count, directory)
    return ["score", "text.csv", "protocols.csv"]


def build_cases() -> list[Case]:
    source = "kn.score_protocols('text.csv', 'protocols.csv')"
    preparers = {
        "score": prepare_scoring,
        "kn.score_protocols": build_script(source, "", write_study),
    }
    return [
        case
        for name, prepare in preparers.items()
        for case in build_sized_cases(name, prepare, (30, 500, 5000), "protocols")
    ]
