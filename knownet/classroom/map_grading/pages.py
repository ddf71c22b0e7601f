"""The pages of a class comparison: one for the class, and one for each student."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from knownet.classroom.map_grading.drawing import Arrow, build_diagram, make_labels_distinct
from knownet.classroom.map_grading.phrases import VERDICTS
from knownet.classroom.map_grading.result import ComparisonTables
from knownet.classroom.map_grading.scoring import GradedMap
from knownet.graphs.comparison import Link
from knownet.report.pages.render import render_template
from knownet.utils.names import normalize_name

_MAX_MASTER_LINKS = 60
_MAX_MASTER_CONCEPTS = 45
_MAX_TABLE_ROWS = 12
_MAX_CONTRADICTIONS = 100
_MAX_MATRIX_REFERENCES = 20
_ARROW_WIDTHS = {"matched": 2.8, "contradicted": 2.8, "reversed": 2.4}


class _Ranking(NamedTuple):
    """The first rows of a table, and the number of omitted rows that tie with the last one."""

    rows: list[dict[str, Any]]
    tied_count: int


def render_class_page(
    result: ComparisonTables, page_urls: Mapping[str, str], filenames: list[str]
) -> str:
    """Return the class page, with links to each student's page and to `filenames`."""
    missed, links = result.missed, result.links
    reference_names = list(result.references["reference"])
    agreement = {}
    for other, reference, *values in result.agreement.itertuples(index=False):
        agreement[other, reference] = agreement[reference, other] = values
    reference_links = set(zip(missed["target"], missed["source"], strict=True))
    extra = links[(links["references"] == 0) & (links["students"] > 1)]
    extra = extra.loc[
        [(u, v) not in reference_links for u, v in extra[["source", "target"]].values]
    ]
    by_reversals = missed.sort_values("reversed_by", ascending=False, kind="stable")
    return render_template(
        "map_class.html",
        summary=result.summary,
        advice=result.advice,
        notes=result.notes,
        gradebook=_to_records(result.gradebook),
        page_urls=page_urls,
        filenames=filenames,
        master=_build_master_diagram(result),
        student_link_count=int((links["students"] > 0).sum()),
        missed_links=_take_top_rows(missed, "missed_by", _MAX_TABLE_ROWS),
        missed_concepts=_take_top_rows(result.missed_concepts, "missed_by", _MAX_TABLE_ROWS),
        reversed_links=_take_top_rows(by_reversals, "reversed_by", _MAX_TABLE_ROWS // 2),
        extra_links=_take_top_rows(extra, "students", _MAX_TABLE_ROWS // 2),
        contradictions=_to_records(result.contradicted.head(_MAX_CONTRADICTIONS)),
        gains=[] if result.gains is None else _to_records(result.gains),
        references=_to_records(result.references),
        reference_medians=result.references.median(numeric_only=True).to_dict(),
        matrix_names=reference_names if 2 < len(reference_names) <= _MAX_MATRIX_REFERENCES else [],
        agreement=agreement,
        suggestions=_to_records(result.open_suggestions.head(8)),
        arrow="→" if result.master.is_directed() else "–",
    )


def render_student_page(result: ComparisonTables, graded: GradedMap) -> str:
    """Return one student's page, which names no other student and no file of the teacher."""
    student, alignment, redact = graded.map, graded.closest, result.redact
    reference = alignment.reference
    is_directed = student.links.directed and reference.links.directed
    if not is_directed:
        student = student.to_undirected()
    absent = {key: text for key, text in reference.concepts.items() if key not in student.concepts}
    labels = make_labels_distinct({k: redact(v) for k, v in (student.concepts | absent).items()})

    def describe_link(link: Link, phrases: list[str]) -> dict[str, str]:
        source, target = (labels[str(key)] for key in link)
        return {"source": source, "phrase": redact(" / ".join(phrases)), "target": target}

    tables: dict[str, list[dict[str, Any]]] = {
        verdict: [
            describe_link(link, student.get_phrases(link))
            | {"reference": describe_link(other, reference.get_phrases(other))}
            | {"is_same_direction": link == other or not is_directed}
            for _, link, other in alignment.get_pairs(verdict)
        ]
        for verdict in VERDICTS
    }
    missing_links = alignment.missing if graded.is_scored else []
    tables["missing"] = [describe_link(link, reference.get_phrases(link)) for link in missing_links]
    tables["extra"] = [describe_link(link, student.get_phrases(link)) for link in alignment.extra]
    arrows = [
        Arrow(
            row["source"],
            row["target"],
            kind if graded.is_scored else "plain",
            row["phrase"],
            _ARROW_WIDTHS.get(kind, 1.6),
        )
        for kind, rows in tables.items()
        for row in rows
    ]
    kinds = {labels[k]: "matched" if k in reference.concepts else "extra" for k in student.concepts}
    absent_labels = [labels[key] for key in absent]
    if graded.is_scored:
        kinds |= dict.fromkeys(absent_labels, "missing")
    gains, changes = (
        [] if table is None else _to_records(table[table["student"] == student.name])
        for table in (result.gains, result.link_changes)
    )
    return render_template(
        "map_student.html",
        name=student.name,
        row=graded.row,
        is_scored=graded.is_scored,
        has_several_references=len(result.references) > 1,
        diagram=build_diagram(kinds, arrows, is_directed) if kinds else None,
        tables=tables,
        absent_labels=absent_labels,
        equivalent_labels=[
            (labels[key], redact(reference.concepts[key]))
            for key, text in student.concepts.items()
            if normalize_name(reference.concepts.get(key, text)) != normalize_name(text)
        ],
        gain=gains[0] if gains and gains[0]["links_gained"] is not None else None,
        changes=changes,
        arrow="→" if is_directed else "–",
    )


def _build_master_diagram(result: ComparisonTables) -> dict[str, Any] | None:
    """Return a diagram of the most frequent student links, or None if there are none."""
    links, master = result.links[result.links["students"] > 0], result.master
    if not len(links):
        return None
    # Break ties by the frequency of the link's rarer concept.
    counts = dict(master.nodes(data="students"))
    links = links.assign(
        tie_break=np.minimum(*(links[c].map(counts) for c in ("source", "target")))
    )
    links = links.sort_values(["students", "tie_break"], ascending=False).head(_MAX_MASTER_LINKS)
    max_count = max(links["students"].max(), 3)
    kinds: dict[str, str] = {}
    arrows: list[Arrow] = []
    for u, phrase, v, student_count, reference_count, _ in links.itertuples(index=False):
        if len(kinds.keys() | {u, v}) <= _MAX_MASTER_CONCEPTS:
            kinds |= {n: "matched" if master.nodes[n]["references"] else "extra" for n in (u, v)}
            is_reversed = master.has_edge(v, u) and master[v][u]["references"]
            kind = "matched" if reference_count else "reversed" if is_reversed else "extra"
            width = round(1 + 3.5 * student_count / max_count, 1)
            arrows.append(Arrow(u, v, kind, f"{phrase} ({student_count})".strip(), width))
    return build_diagram(kinds, arrows, master.is_directed())


def _take_top_rows(table: pd.DataFrame, count_column: str, row_count: int) -> _Ranking:
    """Return the first `row_count` rows of `table` whose `count_column` is positive."""
    table = table[table[count_column].fillna(0) > 0]
    keys = list(zip(table[count_column], table["references"], strict=True))
    tied_count = keys[row_count:].count(keys[row_count - 1]) if len(keys) > row_count else 0
    return _Ranking(_to_records(table.head(row_count)), tied_count)


def _to_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows of `table`, with None for each missing value."""
    return list(table.astype(object).where(table.notna(), None).to_dict("records"))
