"""Comparison of a class's maps with one or more references."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from knownet.classroom.map_grading import master, scoring
from knownet.classroom.map_grading.anonymity import MASK
from knownet.classroom.map_grading.concepts import ConceptMap, Vocabulary
from knownet.classroom.map_grading.directory import save_comparison
from knownet.classroom.map_grading.drawing import make_labels_distinct
from knownet.classroom.map_grading.essays import EssayReader
from knownet.classroom.map_grading.gains import compute_gains
from knownet.classroom.map_grading.result import ComparisonTables
from knownet.classroom.map_grading.scoring import Alignment, GradedMap
from knownet.classroom.map_grading.submissions import Submissions
from knownet.classroom.map_grading.suggestions import count_gainable_links, suggest_synonyms
from knownet.classroom.map_grading.synonyms import SynonymSheet, get_comments
from knownet.errors import InputError, KnownetWarning, OutputError
from knownet.graphs.comparison import estimate_chance_score
from knownet.io.documents.key_terms import KeyTerms
from knownet.io.files import PathLike, Source
from knownet.io.graphs.map_sets import MapFile, Maps, read_maps
from knownet.utils.formatting import format_list
from knownet.utils.names import normalize_name
from knownet.utils.progress import track_progress
from knownet.utils.threads import limit_blas_threads

_GRADEBOOK_COLUMNS = """student status score chance score_any_direction chance_any_direction
    reference matched reversed missing extra links concepts shared_concepts note contradicted
    concept_coverage components cross_links mean_degree clustering path_length tied_with"""
_REFERENCE_COLUMNS = """reference concepts links closest score chance components cross_links
    mean_degree clustering path_length tied_with"""
_COUNT_COLUMNS = """matched reversed contradicted missing extra links concepts shared_concepts
    components cross_links"""
_FLOAT_COLUMNS = """score chance score_any_direction chance_any_direction concept_coverage
    mean_degree clustering path_length"""
_DTYPES = dict.fromkeys(_COUNT_COLUMNS.split(), "Int64") | dict.fromkeys(
    _FLOAT_COLUMNS.split(), "float64"
)


class ClassComparison(ComparisonTables):
    # A subclass, because the code that `save` calls depends on the type of the tables.
    __doc__ = ComparisonTables.__doc__

    def __repr__(self) -> str:
        return f"<ClassComparison: {len(self.gradebook)} maps, {len(self.references)} references>"

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write the tables and pages, atomically.

        Parameters
        ----------
        path : path-like
            The output directory.
        force : bool, default False
            Whether to replace an earlier result in `path`.

        Returns
        -------
        pathlib.Path
            The output directory.

        Raises
        ------
        OutputError
            If `path` is not empty and `force` is false, or if its ``synonyms.csv`` has
            decisions that this comparison did not use.
        """
        sheet_path = Path(path, "synonyms.csv")
        if (
            force
            and sheet_path.is_file()
            and SynonymSheet.from_input(sheet_path, self.sheet.encoding).decisions
            - self.sheet.decisions
        ):
            raise OutputError(
                f"{sheet_path} has answers that would be lost; pass it as --synonyms, "
                "or choose another --out"
            )
        return save_comparison(self, Path(path), force)


def compare_maps(
    maps: Maps,
    reference: Maps,
    *,
    before: Maps | None = None,
    terms: KeyTerms | None = None,
    synonyms: PathLike | Mapping[str, str] | None = None,
    anonymise: bool = False,
    encoding: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    weight_column: str | None = None,
) -> ClassComparison:
    """Score each student's map by the links that it shares with a reference.

    Concepts match if their labels differ only in case, white space or English inflection, or are
    accepted synonyms. A negated or opposite linking phrase contradicts the reference's link, and
    a passive one is read in the other direction.

    Parameters
    ----------
    maps : path-like, graph, or a sequence or mapping of them
        The students' maps: files, directories, zips or graphs.
    reference : path-like, graph, or a sequence or mapping of them
        The reference maps. One that is also in `maps` is removed there, unless none would remain.
    before : path-like, graph, or a sequence or mapping of them, optional
        The same students' earlier maps, paired by name. The result then has ``gains``.
    terms : path-like, list or dict, optional
        Key terms, as in `build_text_network`. With them, a file of prose (.txt, .md, .docx or
        .pdf) in any role is read as a network of these terms.
    synonyms : path-like or mapping of str to str, optional
        A synonym sheet, or a mapping from a term to the concept that it denotes.
    anonymise : bool, default False
        Whether to replace names with numbers.
    encoding : str, optional
        The encoding of files that are neither Unicode nor Windows-1252.
    source_column, target_column, weight_column : str, optional
        The columns of maps that are edge lists, as in `read_graph`.

    Returns
    -------
    ClassComparison
        The gradebook, the master map and the synonym sheet.

    Raises
    ------
    InputError
        If a reference is unreadable or has no links. An unreadable student file gets a
        gradebook row with the cause.
    """
    sheet = SynonymSheet.from_input(synonyms, encoding)
    sheet_paths = [Path(synonyms).resolve()] if isinstance(synonyms, str | os.PathLike) else []
    essays = EssayReader(terms, encoding)
    option_paths = [*sheet_paths, *(s.path.resolve() for s in essays.sources if s.path)]
    read_files = partial(
        read_maps,
        encoding=encoding,
        ignore=option_paths,
        read_prose=essays.read_essay,
        source_column=source_column,
        target_column=target_column,
        weight_column=weight_column,
    )
    # The readers' warnings name files, so they are reissued once names can be masked.
    with warnings.catch_warnings(record=True, action="always", category=KnownetWarning) as caught:
        reference_files = read_files(reference)
        essays.set_reference_labels(reference_files)
        earlier_files = [] if before is None else read_files(before)
        files = Submissions(reference_files, read_files(maps), earlier_files, anonymise)
    vocabulary = Vocabulary([file.graph for file in files.references], sheet)
    references = _build_references(files.references, vocabulary)
    students = _build_maps(files.students, vocabulary)
    earlier_maps = {m.name: m for m in _build_maps(files.earlier, vocabulary)}
    if anonymise:
        files.mask_names(
            text for r in references for text in (*r.terms, *map(str, r.phrases.values()))
        )
    redact = files.redact
    for warning in caught:
        warnings.warn(files.redact_warning(str(warning.message)), warning.category, stacklevel=2)

    labels = _choose_labels([*references, *students], sheet, vocabulary, redact)
    with limit_blas_threads():
        graded_maps = [
            scoring.grade_map(m, references) for m in track_progress(students, "Comparing")
        ]
        suggestions = suggest_synonyms(students, references, labels)
    used_terms = {
        term for m in [*references, *students, *earlier_maps.values()] for term in m.terms
    }
    synonym_table = _update_sheet(sheet, suggestions, used_terms, redact)
    master_map = master.build_master_map(graded_maps, references, labels, redact)
    pairs = {name: earlier_maps[n] for name, n in files.earlier_names.items() if n in earlier_maps}
    gains, link_changes = (
        compute_gains(graded_maps, pairs, redact) if files.earlier else (None, None)
    )
    return ClassComparison(
        gradebook=_build_gradebook(files, graded_maps),
        scores=_build_pair_table(
            [(g.map, a) for g in graded_maps if g.is_scored for a in g.alignments], "student"
        ),
        references=_build_reference_table(references),
        agreement=_build_pair_table(
            [(a, scoring.align_maps(a, b)) for a, b in combinations(references, 2)], "other"
        ),
        master=master_map,
        links=master.build_link_table(master_map),
        missed=master.build_missed_table(graded_maps, references, labels, redact),
        missed_concepts=master.build_missed_concept_table(graded_maps, references, labels),
        contradicted=master.build_contradiction_table(graded_maps, redact),
        gains=gains,
        link_changes=link_changes,
        synonyms=synonym_table,
        key=files.real_names,
        notes=[
            *files.collect_notes(),
            *map(redact, essays.collect_notes(reference_files)),
            *_build_notes(references, sheet, used_terms, vocabulary, redact),
        ],
        inputs=[
            Source(file.name, "" if anonymise else file.sha256).manifest_entry
            for file in files.files
        ]
        + [Source(redact(s.name), s.sha256).manifest_entry for s in essays.sources],
        input_paths=[*option_paths, *(path for file in files.files if (path := file.source.path))],
        graded_maps=graded_maps,
        sheet=sheet,
        redact=redact,
        gainable_link_count=count_gainable_links(students, references, synonym_table, vocabulary),
        unreadable_earlier_count=len(files.earlier) - len(earlier_maps),
    )


def _build_maps(files: Sequence[MapFile], vocabulary: Vocabulary) -> list[ConceptMap]:
    """Return the map of each readable file."""
    return [
        ConceptMap.from_graph(f.name, f.graph, vocabulary) for f in files if f.graph is not None
    ]


def _build_references(files: Sequence[MapFile], vocabulary: Vocabulary) -> list[ConceptMap]:
    """Return the reference maps, all undirected if any of them is."""
    references = _build_maps(files, vocabulary)
    for reference in references:
        if not reference.links.links:
            raise InputError(f"the reference {reference.name} has no links; it needs at least one")
    if all(reference.links.directed for reference in references):
        return references
    return [reference.to_undirected() for reference in references]


def _choose_labels(
    maps: Sequence[ConceptMap],
    sheet: SynonymSheet,
    vocabulary: Vocabulary,
    redact: Callable[[str], str],
) -> dict[str, str]:
    """Return a distinct label for each concept: its first spelling that is not a synonym."""
    first_labels: dict[str, str] = {}
    for label in [
        *(t for m in maps for t in m.terms.values()),
        *(r["same_as"] for r in sheet.rows),
    ]:
        first_labels.setdefault(vocabulary.get_base_form(normalize_name(label)), label)
    keys = (key for concept_map in maps for key in concept_map.concepts)
    return make_labels_distinct({key: redact(first_labels[key]) for key in dict.fromkeys(keys)})


def _build_table(rows: Sequence[dict[str, Any]], columns: str) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=columns.split())
    return table.astype({name: dtype for name, dtype in _DTYPES.items() if name in table})


def _build_gradebook(files: Submissions, graded_maps: Sequence[GradedMap]) -> pd.DataFrame:
    rows = {g.map.name: g.row | scoring.measure_structure(g.map) for g in graded_maps}
    for file in files.students:
        if file.graph is None:
            note = files.redact_message(file, file.problem)
            rows[file.name] = {"status": scoring.UNREADABLE, "note": note}
    return _build_table(
        [{"student": f.name} | rows[f.name] for f in files.students], _GRADEBOOK_COLUMNS
    )


def _build_pair_table(
    pairs: Sequence[tuple[ConceptMap, Alignment]], name_column: str
) -> pd.DataFrame:
    rows = [
        {
            name_column: concept_map.name,
            "reference": alignment.reference.name,
            "score": alignment.score,
            "chance": estimate_chance_score(concept_map.links, [alignment.reference.links]),
        }
        for concept_map, alignment in pairs
    ]
    return _build_table(rows, f"{name_column} reference score chance")


def _build_reference_table(references: Sequence[ConceptMap]) -> pd.DataFrame:
    """Return a row for each reference, scored against the others."""
    rows = []
    for reference in references:
        others = [other for other in references if other is not reference]
        row = scoring.grade_map(reference, others).row if others else {}
        names = {"reference": reference.name, "closest": row.get("reference", "")}
        rows.append(row | scoring.measure_structure(reference) | names)
    return _build_table(rows, _REFERENCE_COLUMNS)


def _update_sheet(
    sheet: SynonymSheet,
    suggestions: list[dict[str, Any]],
    terms: set[str],
    redact: Callable[[str], str],
) -> pd.DataFrame:
    """Return the decided and the still relevant rows of `sheet`, followed by new suggestions."""

    def is_relevant(term: str) -> bool:
        return normalize_name(term) in terms and redact(term) == term

    rows = [
        row
        for row in sheet.rows
        if row["accept"] or get_comments(row) or (row["same_as"] and is_relevant(row["term"]))
    ]
    listed_terms = {normalize_name(row["term"]) for row in rows}
    rows += [
        row
        for row in suggestions
        if normalize_name(row["term"]) not in listed_terms and MASK not in row["term"]
    ]
    columns = sheet.columns
    cells = [[str(row.get(name, "")) for name in columns] for row in rows]
    return pd.DataFrame(cells, columns=columns, dtype=object)


def _build_notes(
    references: Sequence[ConceptMap],
    sheet: SynonymSheet,
    terms: set[str],
    vocabulary: Vocabulary,
    redact: Callable[[str], str],
) -> list[str]:
    notes = []
    if not references[0].links.directed:
        notes.append("A reference has no directions, so direction is ignored throughout.")
    base_forms = set(map(vocabulary.get_base_form, terms))
    targets = set(sheet.synonyms.values())
    if unknown := sorted(
        redact(t) for t in targets if vocabulary.get_base_form(t) not in base_forms
    ):
        notes.append(
            f"Accepted as same_as but in no map, so perhaps mistyped: {format_list(unknown, 10)}."
        )
    return notes
