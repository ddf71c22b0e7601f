"""The tables of a class comparison, from which its pages and files are written."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from knownet.classroom.map_grading import scoring
from knownet.classroom.map_grading.scoring import GradedMap
from knownet.classroom.map_grading.synonyms import SynonymSheet, select_open_suggestions
from knownet.utils.formatting import format_count


@dataclass(frozen=True, repr=False)
class ComparisonTables:
    """The result of `compare_maps`.

    Parameters
    ----------
    gradebook : pandas.DataFrame
        A row for each file: ``status``, ``score`` and ``chance`` against the closest
        ``reference``, the same in any direction, the link counts, ``concept_coverage``, the
        structural measures, and a ``note``.
    scores : pandas.DataFrame
        ``score`` and ``chance`` of each scored student against each reference.
    references : pandas.DataFrame
        A row for each reference, scored against the others as a student is.
    agreement : pandas.DataFrame
        ``score`` and ``chance`` for each pair of references.
    master : networkx.Graph
        The union of all maps.
    links : pandas.DataFrame
        The edges of `master`.
    missed : pandas.DataFrame
        The reference links, the most often missed first.
    missed_concepts : pandas.DataFrame
        The reference concepts, the most often missed first.
    contradicted : pandas.DataFrame
        Each student link that contradicts the closest reference: the possible misconceptions.
    gains : pandas.DataFrame or None
        With ``before``, each student's two scores, ``gain``, ``links_gained`` and ``links_lost``.
    link_changes : pandas.DataFrame or None
        With ``before``, each reference link that a student gained or lost.
    synonyms : pandas.DataFrame
        The synonym sheet: the input rows, and new suggestions.
    key : dict of str to str
        With ``anonymise``, the real name for each pseudonym. It is never saved.
    notes : list of str
        Assumptions that were made about the input.
    inputs : list of dict
        The name and hash of each map file.
    input_paths : list of pathlib.Path
        The files that were read, which saving never replaces.
    graded_maps : list of GradedMap
        The links of each readable student map, classified against its closest reference.
    sheet : SynonymSheet
        The synonym sheet that was applied.
    redact : callable
        Masks names in a text with ``anonymise``, and is otherwise the identity.
    gainable_link_count : int
        How many more student links a reference would have if every suggestion were accepted.
    unreadable_earlier_count : int
        The number of maps in ``before`` that could not be read.
    """

    gradebook: pd.DataFrame
    scores: pd.DataFrame
    references: pd.DataFrame
    agreement: pd.DataFrame
    master: nx.Graph
    links: pd.DataFrame
    missed: pd.DataFrame
    missed_concepts: pd.DataFrame
    contradicted: pd.DataFrame
    gains: pd.DataFrame | None
    link_changes: pd.DataFrame | None
    synonyms: pd.DataFrame
    key: dict[str, str]
    notes: list[str]
    inputs: list[dict[str, str]]
    input_paths: list[Path]
    graded_maps: list[GradedMap]
    sheet: SynonymSheet
    redact: Callable[[str], str]
    gainable_link_count: int
    unreadable_earlier_count: int

    @property
    def open_suggestions(self) -> pd.DataFrame:
        """The rows of `synonyms` that propose a synonym and are not decided."""
        return select_open_suggestions(self.synonyms)

    @property
    def summary(self) -> dict[str, Any]:
        """Statistics of the whole class, as plain values."""
        gradebook = self.gradebook
        status_counts = Counter(gradebook["status"])
        summary = {
            "students": len(gradebook),
            "scored": int(gradebook["score"].count()),
            "other_words": status_counts[scoring.OTHER_WORDS],
            "few_shared_words": status_counts[scoring.FEW_WORDS],
            "unreadable": status_counts[scoring.UNREADABLE],
            "mean_score": float(gradebook["score"].mean()),
            "mean_chance": float(gradebook["chance"].mean()),
            "mean_concept_coverage": float(gradebook["concept_coverage"].mean()),
            "contradicted": len(self.contradicted),
            "references": len(self.references),
            "reference_score": float(self.references["score"].mean()),
            "reference_chance": float(self.references["chance"].mean()),
            "synonyms_accepted": len(self.sheet.synonyms),
            "synonyms_suggested": len(self.open_suggestions),
        }
        if self.gains is not None:
            summary |= {
                "paired": int(self.gains["links_gained"].count()),
                "scored_twice": int(self.gains["gain"].count()),
                "mean_gain": float(self.gains["gain"].mean()),
                "unreadable_before": self.unreadable_earlier_count,
            }
        return summary

    @property
    def advice(self) -> str:
        """What editing the synonym sheet can achieve; empty if it has nothing to decide."""
        suggestion_count = len(self.open_suggestions)
        if suggestion_count:
            effect = (
                f"would match up to {format_count(self.gainable_link_count, 'more link')}"
                if self.gainable_link_count > 0
                else "can raise the concept coverage, but would match no further link"
            )
            return f"Accepting its {format_count(suggestion_count, 'suggestion')} {effect}."
        statuses = self.gradebook["status"]
        has_other_words = statuses.isin([scoring.OTHER_WORDS, scoring.FEW_WORDS]).any()
        if has_other_words and (self.synonyms["accept"] == "").any():
            return "It has no suggestions, so it helps only where you fill in same_as yourself."
        return ""
