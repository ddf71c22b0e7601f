"""Gains between each student's earlier and later map."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from knownet.classroom.map_grading.concepts import ConceptMap
from knownet.classroom.map_grading.scoring import GradedMap, grade_map
from knownet.utils.names import normalize_name

_OCCASION_WORDS = {"pre", "post", "pretest", "posttest", "before", "after"}
_GAIN_DTYPES = {
    "student": "str",
    **dict.fromkeys(["score_before", "score_after", "gain"], "float64"),
    **dict.fromkeys(["concept_coverage_before", "concept_coverage_after"], "float64"),
    **dict.fromkeys(["links_gained", "links_lost"], "Int64"),
}
_CHANGE_COLUMNS = ["student", "change", "source", "phrase", "target"]


def pair_names(names: Sequence[str], earlier_names: Sequence[str]) -> dict[str, str]:
    """Return the earlier map's name for each of `names` that has exactly one.

    Names match regardless of case, punctuation and words such as "pre" and "post". A single
    map is paired with a single earlier map whatever their names.

    Examples
    --------
    >>> pair_names(["Ana_post", "Bo", "Cy"], ["ana-pre", "bo"])
    {'Bo': 'bo', 'Ana_post': 'ana-pre'}
    """
    if len(names) == len(earlier_names) == 1:
        return {names[0]: earlier_names[0]}
    pairs: dict[str, str] = {}
    for get_key in (str, normalize_name, _strip_occasion):
        groups = defaultdict[str, tuple[list[str], list[str]]](lambda: ([], []))
        for index, paired_names in enumerate((pairs.keys(), set(pairs.values()))):
            for name in (names, earlier_names)[index]:
                if name not in paired_names:
                    groups[get_key(name)][index].append(name)
        pairs |= {a[0]: b[0] for a, b in groups.values() if len(a) == len(b) == 1}
    return pairs


def compute_gains(
    graded_maps: Sequence[GradedMap],
    earlier_maps: Mapping[str, ConceptMap],
    redact: Callable[[str], str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row of gains for each student, and a row for each link gained or lost.

    `earlier_maps` is keyed by the name of the later map. Both maps of a student are scored
    against the reference that is closest to the later one.
    """
    gains, changes = [], []
    for after in graded_maps:
        row = {
            "student": after.map.name,
            "score_after": after.row.get("score"),
            "concept_coverage_after": after.row["concept_coverage"],
        }
        gains.append(row)
        if (earlier_map := earlier_maps.get(after.map.name)) is None:
            continue
        before = grade_map(earlier_map, [after.closest.reference])
        row["score_before"] = before.row.get("score")
        row["concept_coverage_before"] = before.row["concept_coverage"]
        if before.is_scored and after.is_scored:
            row["gain"] = row["score_after"] - row["score_before"]
        for change, graded, other in (("gained", after, before), ("lost", before, after)):
            unchanged = {pair.reference_link for pair in other.closest.get_pairs("matched")}
            propositions = [
                graded.map.get_proposition(pair.link)
                for pair in graded.closest.get_pairs("matched")
                if pair.reference_link not in unchanged
            ]
            row[f"links_{change}"] = len(propositions)
            changes += [(after.map.name, change, *map(redact, p)) for p in propositions]
    gain_table = pd.DataFrame(gains, columns=list(_GAIN_DTYPES)).astype(_GAIN_DTYPES)
    return gain_table, pd.DataFrame(changes, columns=_CHANGE_COLUMNS)


def _strip_occasion(name: str) -> str:
    words = re.findall(r"[^\W_]+", normalize_name(name))
    return " ".join(word for word in words if word not in _OCCASION_WORDS)
