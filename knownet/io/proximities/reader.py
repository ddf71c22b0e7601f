"""The readers for proximity ratings, the input of Pathfinder networks."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from knownet.errors import InputError, LimitError
from knownet.graphs.arrays import Floats, to_float
from knownet.graphs.pathfinding import MAX_TERMS
from knownet.io.files import PathLike, Source, decode_text, read_bytes
from knownet.io.graphs import tabular
from knownet.io.graphs.builder import Link
from knownet.io.graphs.headers import NO_WEIGHT, ColumnOptions, is_id_name, is_weight_name
from knownet.io.proximities.legacy import LEGACY_HEADER, Ratings, read_legacy
from knownet.io.tables.reader import TABLE_SUFFIXES, WORKBOOKS, Table, parse_workbook
from knownet.utils.names import normalize_name

MAX_RATERS = 1_000
MAX_RATINGS = MAX_TERMS**2  # raters times terms squared

_RATER = re.compile(r"(?:rater|participant|subject|student|respondent)[ _]?(?:id)?", re.IGNORECASE)
_RATING = re.compile(
    r"weight|rating|(?:dis)?similarity|distance|proximity|relatedness", re.IGNORECASE
)
_TERMS_FILE = re.compile(r"(?:.*\.trm|terms)(?:\.txt)?", re.IGNORECASE)


class _Rater(NamedTuple):
    name: str
    location: str
    terms: list[str]
    ratings: Ratings
    source: Source


def read_proximities(
    path: PathLike, *, similarities: bool | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read one rater's proximities as a square table of distances.

    Parameters
    ----------
    path : str or path-like
        A square table or a list of pairs (CSV, TSV or a workbook), or a file in the text format
        of the older Pathfinder programs.
    similarities : bool, optional
        True if large values mean close, False if small values do. Required unless the file
        states it. Similarities are converted by d = min + max - s.
    encoding : str, optional
        The encoding of a text file that is not Unicode.

    Returns
    -------
    pandas.DataFrame
        Distances, labelled with the terms; an unrated pair has an infinite distance.
        ``attrs["notes"]`` lists the reader's notes.

    Raises
    ------
    InputError
        If the file is invalid, holds several raters, or needs `similarities`.
    """
    raters = read_raters([path], similarities=similarities, encoding=encoding)
    if len(raters) > 1:
        raise InputError(f"{Path(path).name} holds {len(raters)} raters; use read_raters")
    return next(iter(raters.values()))


def read_raters(
    paths: PathLike | Iterable[PathLike],
    *,
    similarities: bool | None = None,
    encoding: str | None = None,
) -> dict[str, pd.DataFrame]:
    """Read the proximities of several raters who judged the same terms.

    Parameters
    ----------
    paths : path-like or iterable of path-like
        Files, directories or workbooks in the formats of `read_proximities`.
    similarities : bool, optional
        True if large values mean close, False if small values do. Similarities without a
        stated scale are converted on one scale for all raters.
    encoding : str, optional
        The encoding of text files that are not Unicode.

    Returns
    -------
    dict of str to pandas.DataFrame
        Each rater's distances, with the terms in the first rater's order.

    Raises
    ------
    InputError
        If a file is invalid, or the raters' terms differ.
    """
    input_paths = [Path(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    raters: list[_Rater] = []
    for rater in (
        rater
        for path in input_paths
        for file in _list_files(path)
        for rater in _read_file(file, encoding)
    ):
        raters.append(rater)
        _check_size(len(raters), len(rater.terms), rater.location)
    if not raters:
        location = ", ".join(map(str, input_paths)) or "paths"
        raise InputError(f"there are no proximity files in {location}")
    off_diagonal = [r.ratings.values[~np.eye(len(r.terms), dtype=bool)] for r in raters]
    for rater, values in zip(raters, off_diagonal, strict=True):
        if not np.isfinite(values).any():
            raise InputError(f"{rater.location} has no ratings between two terms, or none in range")
    finite_values = np.concatenate([values[np.isfinite(values)] for values in off_diagonal])
    terms, names = raters[0].terms, Counter[str]()
    tables = {}
    for rater in raters:
        order = _align_terms(rater, raters[0])
        values = _convert_to_distances(
            rater, similarities, (finite_values.min(), finite_values.max())
        )[np.ix_(order, order)]
        names[rater.name] += 1
        name = rater.name + (f" ({names[rater.name]})" if names[rater.name] > 1 else "")
        tables[name] = pd.DataFrame(values, index=terms, columns=terms)
        tables[name].attrs["notes"] = list(rater.source.notes)
        tables[name].attrs["input"] = rater.source.manifest_entry
    return tables


def _check_size(rater_count: int, term_count: int, location: str) -> None:
    if (
        term_count > MAX_TERMS
        or rater_count > MAX_RATERS
        or rater_count * term_count**2 > MAX_RATINGS
    ):
        raise LimitError(
            f"{location} is past the limit of {MAX_TERMS:,} terms, {MAX_RATERS:,} raters or "
            f"{MAX_RATINGS:,} ratings in all; read fewer at a time"
        )


def _list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in {".txt", ".prx", *TABLE_SUFFIXES}
        and not file.name.startswith((".", "~$"))
        and not _TERMS_FILE.fullmatch(file.name)
    ]


def _read_file(path: Path, encoding: str | None) -> Iterator[_Rater]:
    data, source = read_bytes(path)
    stem = re.sub(r"\.prx$", "", path.stem, flags=re.IGNORECASE)
    if path.suffix.lower() in WORKBOOKS:
        tables = parse_workbook(data, source)
    else:
        text, source = decode_text(data, source, encoding)
        if LEGACY_HEADER.match(text):
            ratings = read_legacy(text, source)
            terms, notes = _read_terms_file(path, stem, len(ratings.values), encoding)
            yield _Rater(stem, source.name, terms, ratings, source.with_notes(*notes))
            return
        tables = [tabular.split_text(text, source)]
    if not (tables := [table for table in tables if table.rows]):
        raise InputError(f"{source.name} is empty")
    for table in tables:
        name, notes = str(table.sheet) if len(tables) > 1 else stem, ()
        if not (square := tabular.find_adjacency_matrix(table)):
            yield from _read_pair_list(table, name)
            continue
        terms, values = square.labels, square.parse_values(table, infinite=True)
        if not square.labelled:
            terms, notes = _read_terms_file(path, stem, len(terms), encoding)
        yield _Rater(
            name,
            table.location,
            terms,
            Ratings(_mirror_triangle(values)),
            source.with_notes(*notes),
        )


def _mirror_triangle(values: Floats) -> Floats:
    """Fill a triangle that is empty or all zero from the opposite triangle, in place."""
    upper = np.triu_indices(len(values), 1)
    for matrix in (values, values.T):
        if not np.nan_to_num(matrix[upper]).any() and np.nan_to_num(matrix.T[upper]).any():
            matrix[upper] = matrix.T[upper]
    return values


def _read_pair_list(table: Table, name: str) -> Iterator[_Rater]:
    """Yield the raters of a list of pairs. A pair rated in one direction is symmetric."""
    builder = tabular.read_sheet(table, ColumnOptions(weight=NO_WEIGHT))
    columns = list(dict.fromkeys(name for _, _, data in builder.links for name in data))
    # An edge list that knownet wrote has both a weight and the distance it came from.
    ratings = sorted(filter(_RATING.fullmatch, columns), key=lambda name: name.lower() == "weight")
    ratings = ratings or [name for name in columns if is_weight_name(name)]
    if not ratings and len(columns) == 1 and columns != ["label"] and not is_id_name(columns[0]):
        ratings = columns
    if not ratings:
        raise table.build_error("expected a square table, or the columns term1, term2 and rating")
    rater_column = next(filter(_RATER.fullmatch, columns), "")
    by_rater: dict[str, list[Link]] = {}
    for link in builder.links:
        by_rater.setdefault(str(link[2].get(rater_column, "")), []).append(link)
    _check_size(len(by_rater), len(builder.nodes), table.location)
    builder.notes.clear()  # these describe links, not ratings
    builder.note_case_variants(builder.nodes)
    source = table.source.with_notes(*builder.notes)
    index = {term: i for i, term in enumerate(builder.nodes)}
    for rater, links in by_rater.items():
        values = np.full((len(index), len(index)), np.nan)
        for u, v, data in links:
            value = to_float(data.get(ratings[0]))
            if ratings[0] in data and np.isnan(value):
                raise table.build_error(f"{u!r} and {v!r} have {data[ratings[0]]!r}; give a number")
            if not np.isnan(values[index[u], index[v]]):
                raise table.build_error(
                    f"{u!r} and {v!r} are rated twice; add a column named rater"
                )
            values[index[u], index[v]] = value
        both = Ratings(np.where(np.isnan(values), values.T, values))
        yield _Rater(rater or name, f"{table.location} {rater}".strip(), list(index), both, source)


def _read_terms_file(
    path: Path, stem: str, term_count: int, encoding: str | None
) -> tuple[list[str], tuple[str, ...]]:
    """Return the terms in the sibling terms file, or numbered terms, with any notes."""
    siblings = {file.name.lower(): file for file in path.parent.iterdir()}
    candidates = [f"{base}.trm{end}" for base in (stem, stem.split(".")[0]) for end in (".txt", "")]
    for name in (*candidates, "terms.txt", "terms"):
        if (file := siblings.get(name.lower())) and file.is_file():
            text, source = decode_text(*read_bytes(file), encoding)
            terms = [line.strip() for line in text.split("\n") if line.strip()]
            if len(terms) != term_count:
                raise InputError(
                    f"{file.name} has {len(terms)} terms, but {path.name} has {term_count}"
                )
            return terms, source.notes
    note = f"{path.name}: the terms are numbered; to name them, list them in {stem}.trm.txt."
    return [str(i) for i in range(1, term_count + 1)], (note,)


def _align_terms(rater: _Rater, first: _Rater) -> list[int]:
    """Return the index in `rater` of each term of `first`."""
    if duplicates := [term for term, count in Counter(rater.terms).items() if count > 1]:
        raise InputError(f"{rater.location}: the term {duplicates[0]!r} occurs twice; rename one")
    for normalize in (str, normalize_name):
        index_by_term = {normalize(term): i for i, term in enumerate(rater.terms)}
        if sorted(index_by_term) == sorted(map(normalize, first.terms)) and len(
            index_by_term
        ) == len(rater.terms):
            return [index_by_term[normalize(term)] for term in first.terms]
    unmatched = min(set(rater.terms) ^ set(first.terms))
    raise InputError(
        f"{rater.location} and {first.location} need the same terms; only one has {unmatched!r}"
    )


def _convert_to_distances(
    rater: _Rater, similarities: bool | None, observed_range: tuple[float, float]
) -> Floats:
    """Return the rater's values as distances, with infinity for unrated pairs."""
    values, stated, scale = rater.ratings
    if stated is None and similarities is None:
        raise InputError(
            f"{rater.location} does not say what its numbers mean; give --distances if small is "
            "close, or --similarities if large is (in Python, similarities=False or True)"
        )
    if None not in (stated, similarities) and stated != similarities:
        kinds = ("distances", "similarities")
        raise InputError(
            f"{rater.location} says it holds {kinds[bool(stated)]}; leave out --{kinds[not stated]}"
        )
    values = np.where(np.isfinite(values), values, np.nan)
    if stated or similarities:
        low, high = scale or observed_range
        if max(-low, high) > 1e100:
            raise InputError(f"{rater.location}: similarities must lie within ±1e100; rescale them")
        values = (high - values) + max(low, 0)  # a scale that starts below 0 is shifted up to it
    np.fill_diagonal(values, 0)
    for i, j in np.argwhere(values < 0)[:1]:
        raise InputError(
            f"{rater.location}: {rater.terms[i]!r} and {rater.terms[j]!r} have the distance "
            f"{values[i, j]:g}; distances cannot be negative"
        )
    return np.where(np.isnan(values), np.inf, values)
