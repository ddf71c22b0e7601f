"""Normalisation and correction of typed responses, with a record of every change."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from knownet.errors import InputError
from knownet.io.tables.reader import SPREADSHEET_ERRORS
from knownet.utils.formatting import format_count

_MISSING_RESPONSES = {"", "na", "n/a", "#n/a", "nomoreresponses", "unknownword"}
_MISSING_CELLS = {"NaN", "NULL", "{}", "[]", *SPREADSHEET_ERRORS}  # as typed: "nan" is a word
_MISSING_CODE = re.compile(r"(?:999?|-\d+)(?:\.0)?")
_INVISIBLE_CHARACTERS = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_PUNCTUATION = " .,;:!?\"'“”‘«»*_-–—…"
_SEPARATORS = re.compile(r"[\s\-‐‑–_']")
_MIN_SUGGESTION_LENGTH = 5  # shorter words are often one letter away from another word
_MAX_SUGGESTION_LENGTH = 40
_MIN_SUGGESTION_RATIO = 3

#: The actions of the cleaning report, each with its description in a summary.
ACTIONS = {
    "normalized": "changed in case, spacing or punctuation",
    "corrected": "corrected by the spelling table",
    "excluded": "removed by the spelling table",
    "missing": "removed as missing values",
    "repeat": "removed as repeats",
    "cue": "removed as copies of the cue",
    "rare": "removed as too rare",
}


class ResponseCleaner:
    """A mapping from typed responses to nodes, which counts the changes that it makes.

    Responses that differ only in case, spaces, hyphens, apostrophes or surrounding punctuation
    are one node, named by their most frequent spelling in lower case. Values other than strings
    are nodes as they are.

    Parameters
    ----------
    responses
        Every response that will be cleaned, with repetitions.
    corrections
        Pairs of a response and its correction. An empty correction removes the response.
    """

    def __init__(
        self, responses: Iterable[Hashable], corrections: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.changes: Counter[tuple[str, Hashable, Hashable]] = Counter()
        counts = Counter(responses)
        forms = {raw: _normalize_response(raw) for raw in counts if isinstance(raw, str)}
        form_counts: Counter[str] = Counter()
        for raw, form in forms.items():
            form_counts[form] += counts[raw]
        replacements = _resolve_corrections(corrections)
        spellings = {_get_key(form): form for form in replacements.values()}
        for form in sorted(form_counts, key=lambda form: (-form_counts[form], form)):
            spellings.setdefault(_get_key(form), form)
        self._results: dict[Hashable, tuple[Hashable | None, str]] = {
            raw: (raw, "") for raw in counts.keys() - forms.keys() if pd.isna(raw) is not True
        }
        has_words = (
            2 * sum(n for form, n in form_counts.items() if form.isdecimal()) < counts.total()
        )
        for raw, form in forms.items():
            key = _get_key(form)
            if key in replacements:
                node = spellings[_get_key(replacements[key])] or None
                action = "excluded" if node is None else "corrected"
            elif key in _MISSING_RESPONSES or _is_missing_cell(raw, has_words):
                node, action = None, "missing"
            else:
                node, action = spellings[key], "normalized"
            self._results[raw] = node, action if raw and raw != node else ""

    def get_node(self, response: Hashable) -> Hashable | None:
        """Return the node of `response`, or None if it is removed."""
        return self._results.get(response, (None, ""))[0]

    def clean_list(self, responses: Iterable[Hashable], weight: int = 1) -> list[Hashable]:
        """Return the nodes of `responses` without repeats, counting each change `weight` times."""
        nodes: dict[Hashable, None] = {}
        for response in responses:
            node, action = self._results.get(response, (None, "missing"))
            if node in nodes:
                action = "repeat"
            elif node is not None:
                nodes[node] = None
            if action:
                self.changes[action, response, node] += weight
        return list(nodes)

    def build_report(self) -> pd.DataFrame:
        """Return a row for each distinct change: ``action``, ``response``, ``node``, ``count``."""
        rows = [
            (action, str(response), "" if node is None else str(node), count)
            for (action, response, node), count in self.changes.items()
        ]
        rows.sort(key=lambda row: (list(ACTIONS).index(row[0]), -row[3], row[1]))
        return pd.DataFrame(rows, columns=["action", "response", "node", "count"])


def count_actions(report: pd.DataFrame) -> dict[str, int]:
    """Return the number of responses to which each action of `report` applied."""
    totals = report.groupby("action")["count"].sum()
    return {action: int(totals[action]) for action in ACTIONS if action in totals}


def describe_actions(counts: Mapping[str, int]) -> list[str]:
    """Return a phrase for each of the `counts` from `count_actions`."""
    return [f"{format_count(count, 'response')} {ACTIONS[key]}" for key, count in counts.items()]


def suggest_corrections(counts: Mapping[Any, int]) -> pd.DataFrame:
    """Return a spelling table of likely plurals and typing errors, for the user to review.

    A word is matched to one that is more frequent and differs by a final s, or to one that is
    at least three times as frequent and equal after one letter is deleted from either or both.
    """
    words = [w for w in counts if isinstance(w, str) and len(w) <= _MAX_SUGGESTION_LENGTH]
    words.sort(key=lambda word: (-counts[word], len(word), word))
    rank = {word: index for index, word in enumerate(words)}
    most_frequent_by_variant: dict[str, str] = {}
    rows = []
    for word in words:
        inflections = (f"{word}s", f"{word}es", word.removesuffix("s"), word.removesuffix("es"))
        matches = [other for other in inflections if rank.get(other, len(words)) < rank[word]]
        if len(word) >= _MIN_SUGGESTION_LENGTH and not any(map(str.isdigit, word)):
            variants = [word[:index] + word[index + 1 :] for index in range(len(word) + 1)]
            similar = {most_frequent_by_variant.setdefault(variant, word) for variant in variants}
            matches += [w for w in similar if counts[w] >= _MIN_SUGGESTION_RATIO * counts[word]]
        if matches:
            correction = min(matches, key=rank.__getitem__)
            rows.append((word, correction, counts[word], counts[correction]))
    return pd.DataFrame(rows, columns=["response", "correction", "count", "target_count"])


def _is_missing_cell(cell: str, has_words: bool) -> bool:
    """Return whether `cell` is a missing value, or among words a numeric code for one."""
    return cell in _MISSING_CELLS or (has_words and _MISSING_CODE.fullmatch(cell) is not None)


def _normalize_response(response: str) -> str:
    """Return `response` in NFKC and lower case, without surrounding punctuation."""
    text = unicodedata.normalize("NFKC", response).lower().replace("’", "'")
    return " ".join(text.translate(_INVISIBLE_CHARACTERS).split()).strip(_PUNCTUATION)


def _get_key(form: str) -> str:
    """Return the key under which the spellings of a normalised response match."""
    return form if any(map(str.isdigit, form)) else _SEPARATORS.sub("", form)


def _resolve_corrections(corrections: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the final correction by key, following corrections of corrections."""
    direct: dict[str, str] = {}
    for response, correction in corrections:
        key, form = _get_key(_normalize_response(response)), _normalize_response(correction)
        if key and direct.setdefault(key, form) != form:
            raise InputError(f"spelling corrects {response!r} to both {direct[key]!r} and {form!r}")
    resolved = {}
    for key, form in direct.items():
        chain = [key]
        while (next_key := _get_key(form)) != chain[-1] and next_key in direct:
            if next_key in chain:
                raise InputError(f"spelling corrects {form!r} in a cycle; remove one of its rows")
            chain.append(next_key)
            form = direct[next_key]
        resolved[key] = form
    return resolved
