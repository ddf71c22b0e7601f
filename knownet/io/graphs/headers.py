"""Identification of an edge list's header row and of its source, target and weight columns."""

import re
from collections.abc import Sequence
from itertools import pairwise, permutations
from typing import NamedTuple

from knownet.errors import InputError
from knownet.io.graphs.builder import GraphBuilder
from knownet.io.tables.matrices import is_value
from knownet.io.tables.numbers import is_number
from knownet.io.tables.reader import HEADER_SEARCH_ROWS, Table, is_misspelling, quote_cells

NO_WEIGHT = "none"
ENDPOINT_OPTIONS = "source_column= and target_column= (--source-column, --target-column)"
LABEL_NAME = re.compile(
    r"edge|(?:edge|link)?label|link(?:ing)?(?:phrase|words?)?|relation(?:ship)?|predicate|verb"
)

_NOUN = "(?:node|vertex|concept|word|term|item|id|name|label)"
_AFFIXED_NAME = re.compile(rf"{_NOUN}?(.+?){_NOUN}{{0,2}}")
_ENDPOINT_PAIRS = """
    source>target from>to source>destination src>dst src>dest src>tgt src>trg origin>destination
    cue>response cue>target cue>associate cue>association stimulus>response prime>target
    quelle>ziel von>nach origen>destino origem>destino bron>doel source>cible
""".split()  # noqa: SIM905
# These words are also plausible node labels in a list without a header.
_WEAK_ENDPOINT_PAIRS = """
    cause>effect parent>child subject>object head>tail start>end sender>receiver sender>recipient
    source>sink ego>alter u>v i>j
""".split()  # noqa: SIM905
_WEIGHT_NAME = re.compile(
    r"(?:.* )?(?:weights?|strength|similarity|relatedness|proximity|cosine|correlation|rating"
    r"|score)|(?:edge |link )?(?:value|count|freq|frequency)|fsg|gewicht|poids|peso"
)
_STATISTIC_NAME = re.compile(r"\b(?:sd|se|std|var|min|max|backward)\b")
_DISTANCE_NAME = re.compile(
    r"\b(?:dist|distan\w+|dissim\w*|abstand|entfernung|costs?|length|km|miles?|hops|rank|rt"
    r"|latency|duration|delay|(?:reaction|response|travel) time|p ?val(?:ue)?"
    r"|ms|seconds|minutes|hours)\b|^p$"
)
_ID_NAME = re.compile(
    r"(?:.* )?(?:participant|subject|subj|sub|person|rater|judge|coder|annotator|respondent|student"
    r"|pupil|speaker|user|worker|ppt?|trial|session|wave|block|list|group|class|condition|year|date"
    r"|time|timestamp|order|step|cycle|index|idx|key|code|row|no|nr|unnamed"
    r"|(?:[psu]|edge|link|item|pair|response)?ids?)(?: ?(?:id|no|nr|num|number|\d+))?"
)


class ColumnOptions(NamedTuple):
    """The columns that the user selected, each by name or by 1-based position."""

    source: str | None = None
    target: str | None = None
    weight: str | None = None


class Layout(NamedTuple):
    """An edge list's column names, the index of its first data row, and its endpoint columns."""

    header: list[str]
    start: int
    source: int
    target: int


def normalize_heading(heading: str) -> str:
    """Return the letters and digits of `heading` in lower case."""
    return re.sub(r"[\W_]", "", heading.casefold())


def _split_words(heading: str) -> str:
    """Return `heading` as lower-case words: ``participantID`` gives ``participant id``."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))).casefold()


def is_id_name(heading: str) -> bool:
    """Return whether `heading` names an identifier, a group or a point in time."""
    words = _split_words(heading)
    return bool(_ID_NAME.fullmatch(words)) and not _DISTANCE_NAME.search(words)


def is_weight_name(heading: str) -> bool:
    """Return whether `heading` names a measure that increases with link strength."""
    words = _split_words(heading)
    is_excluded = _DISTANCE_NAME.search(words) or _STATISTIC_NAME.search(words)
    return bool(_WEIGHT_NAME.fullmatch(words)) and not is_excluded


def is_numeric(cells: Sequence[str]) -> bool:
    """Return whether most of the first non-empty `cells` are numbers."""
    sample = [cell for cell in cells[:200] if is_number(cell) or not is_value(cell)]
    return 2 * sum(map(is_number, sample)) > len(sample)


def find_column(table: Table, header: list[str], role: str, name: str) -> int:
    """Return the index of the column that the option ``<role>_column=name`` selects."""
    for normalize in (str, normalize_heading):
        indices = [i for i, cell in enumerate(header) if normalize(cell) == normalize(name)]
        if len(indices) == 1:
            return indices[0]
    if name in map(str, range(1, len(header) + 1)):
        return int(name) - 1
    raise table.build_error(
        f"{role}_column={name!r} (--{role}-column) does not select one column; "
        f"the columns are {quote_cells(header)}"
    )


def build_endpoint_error(table: Table, problem: str, row: int | None = None) -> InputError:
    """Return an error for `problem` that explains how to state the endpoint columns."""
    return table.build_error(
        f"{problem}; name the two ends Source and Target in a header, or select them by name or "
        f"position with {ENDPOINT_OPTIONS}",
        row,
    )


def find_header(table: Table, options: ColumnOptions) -> Layout | None:
    """Return the layout of a table whose header names its endpoints, or None if none does."""
    selected = {"source": options.source, "target": options.target}
    names = {normalize_heading(name) for name in selected.values() if name and not name.isdigit()}
    rows = table.rows[:HEADER_SEARCH_ROWS]
    for index, (number, header) in enumerate(rows):
        if not names <= set(map(normalize_heading, header)):
            continue
        pairs = _find_endpoint_pairs(table, index, is_header=bool(names))
        if not (pairs or names):
            continue
        columns = {
            role: find_column(table, header, role, name) for role, name in selected.items() if name
        }
        if columns:
            # An endpoint that is not selected is the partner of the selected one.
            partners = [i for pair in pairs if {*pair} & {*columns.values()} for i in pair]
            free = [i for i in partners or range(len(header)) if i not in columns.values()]
            if len(columns) == 1 and len(free) != 1:
                raise build_endpoint_error(table, "only one endpoint column is selected", number)
            source, target = (columns[role] if role in columns else free[0] for role in selected)
            pairs = [(source, target)]
        if len(pairs) > 1:
            candidates = " or ".join(f"{header[u]!r} to {header[v]!r}" for u, v in pairs[:4])
            raise build_endpoint_error(table, f"links may run from {candidates}", number)
        return Layout(header, index + 1, *pairs[0])
    if names:
        header = max((row.cells for row in rows), key=len)
        for role, name in selected.items():
            find_column(table, header, role, name or "1")
    return None


def _find_endpoint_pairs(table: Table, index: int, is_header: bool) -> list[tuple[int, int]]:
    """Return the (source, target) column pairs that the row at `index` names."""
    number, header = table.rows[index]
    names = list(map(normalize_heading, header))
    is_below_data = any(
        len(cells) >= len(header) and all(cells) and not cells[0].startswith(("#", "%"))
        for _, cells in table.rows[:index]
    )
    roots = [match[1] if (match := _AFFIXED_NAME.fullmatch(name[:50])) else "" for name in names]
    known = set(">".join(_ENDPOINT_PAIRS + _WEAK_ENDPOINT_PAIRS).split(">"))
    indices = [i for i, root in enumerate(roots) if root in known][:20]
    named = {(u, v): f"{roots[u]}>{roots[v]}" for u, v in permutations(indices, 2)}
    if is_below_data and not is_header:
        return [(u, v) for u, v in named if f"{names[u]}>{names[v]}" in _ENDPOINT_PAIRS[:2]]
    if pairs := [(u, v) for u, v in named if (names[u], names[v]) == ("source", "target")]:
        return pairs
    if pairs := [pair for pair, name in named.items() if name in _ENDPOINT_PAIRS]:
        # "from id" pairs with "to id", not with "to name".
        affixes = [name.replace(root, "", 1) for name, root in zip(names, roots, strict=True)]
        return [(u, v) for u, v in pairs if affixes[u] == affixes[v]] or pairs
    if pairs := [pair for pair, name in named.items() if name in _WEAK_ENDPOINT_PAIRS]:
        if is_header or any(is_weight_name(n) or LABEL_NAME.fullmatch(n) for n in names):
            return pairs
        if any(map(is_number, header)) or (len(header), *pairs[0]) == (3, 0, 2):
            return []  # a weighted link, or a proposition such as "cause, leads to, effect"
        endpoints, body = {header[i] for i in pairs[0]}, table.rows[index + 1 :]
        if len(header) > 2 or all(endpoints.isdisjoint(c) for _, c in body if c != header):
            return pairs
        raise build_endpoint_error(
            table, f"{quote_cells(header)} may be a header or a link", number
        )
    return _find_numbered_pairs(table, index, names)


def _find_numbered_pairs(table: Table, index: int, names: list[str]) -> list[tuple[int, int]]:
    """Return column pairs such as ``word1, word2``, unless the data rows continue the series."""
    pairs = []
    sample = [row.cells for row in table.rows[index + 1 : index + 200]]
    for u, name in enumerate(names[:50]):
        stem, series = name[:-1], {"1": "23", "a": "bc", "i": "jk"}.get(name[-1:])
        if not series or stem + series[0] not in names or stem + series[1] in names:
            continue
        v = names.index(stem + series[0])
        cells = [row[i] for row in sample for i in (u, v) if i < len(row)]
        is_leading = u <= (not names[0]) and v == u + 1 and len(stem) > 2 and stem.isalpha()
        is_label = re.compile(rf"{re.escape(stem)}(?:\d+|[a-z])").fullmatch
        label_count = sum(bool(is_label(normalize_heading(cell))) for cell in cells)
        is_plausible = re.fullmatch(f"{_NOUN}|var", stem) or (is_leading and not is_numeric(cells))
        if is_plausible and 2 * label_count < max(len(cells), 1) and not is_number(names[-1]):
            pairs.append((u, v))
    return pairs


def select_weight_column(
    table: Table, builder: GraphBuilder, layout: Layout, columns: dict[int, Sequence[str]]
) -> int | None:
    """Return the index of the weight among `columns`, or None if the list is unweighted.

    Raise InputError if a column could be the weight but the header does not establish it.
    """
    header = layout.header
    names = {i: normalize_heading(header[i]) for i in columns}
    candidates = [i for i in columns if re.fullmatch("(?:edge|link)?weights?", names[i])]
    if len(candidates) == 1:
        return candidates[0]
    numeric = [
        i
        for i in columns
        if is_numeric(columns[i]) and names[i] != "label" and not is_id_name(header[i])
    ]
    endpoint_names = tuple(_split_words(header[i]) + " " for i in (layout.source, layout.target))
    candidates = candidates or [
        i
        for i in columns
        if _is_link_indicator(names[i], columns[i])
        or (i in numeric and names[i] in ("n", "w") and len(numeric) == 1)
        or (
            i in numeric
            and (is_weight_name(header[i]) or is_misspelling(names[i], "weight"))
            and not _split_words(header[i]).startswith(endpoint_names)  # "cue rating"
            and names[i] not in ("height", "eight")
            and not _STATISTIC_NAME.search(_split_words(header[i]))
        )
    ]
    if len(candidates) == 1:
        builder.add_note(f"the column {header[candidates[0]]!r} is the weight.")
        return candidates[0]
    if (
        numeric
        and not candidates
        and header[:3] == ["Source", "Target", "Type"]
        and 2 not in columns
    ):
        builder.add_note("this Gephi edge table has no column Weight, so its links are unweighted.")
        return None
    if not (candidates := candidates or numeric):
        return None
    index = candidates[0]
    problem = f"the weight may be {quote_cells([header[i] for i in candidates])}"
    if len(candidates) == 1 and _DISTANCE_NAME.search(_split_words(header[index])):
        problem = f"the column {header[index]!r} looks like a distance, not a link strength"
    elif len(columns) == 1 and index > max(layout.source, layout.target):
        if not _has_id_values(columns[index]):
            if not header[index].isdigit():
                builder.add_warning(f"the column {header[index]!r} was taken as the weight.")
            return index
        problem = f"the column {header[index]!r} may hold ids, times or weights"
    raise table.build_error(
        f"{problem}; select the weight with weight_column= (--weight-column), "
        f"or give {NO_WEIGHT!r} for unweighted links"
    )


def _is_link_indicator(name: str, cells: Sequence[str]) -> bool:
    """Return whether a column marks each pair as linked or not, like SNAFU's ``edge``."""
    return bool(
        re.fullmatch("(?:is|has)?(?:edge|link|linked|tie|connected|adjacent|related)", name)
        and set(map(str.lower, set(cells)))
        <= {"0", "1", "0.0", "1.0", "true", "false", "yes", "no"}
    )


def _has_id_values(cells: Sequence[str]) -> bool:
    """Return whether `cells` are zero-padded codes, Unix times or consecutive row numbers."""
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    is_serial = len(cells) > 5 and all(int(b) - int(a) == 1 for a, b in pairwise(cells))
    return is_serial or all(len(c) > 8 or (len(c) > 1 and c[0] == "0") for c in cells)
