"""The result directory of a class comparison."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import networkx as nx

from knownet.classroom.map_grading.pages import render_class_page, render_student_page
from knownet.classroom.map_grading.result import ComparisonTables
from knownet.graphs.arrays import GraphArrays, to_object_array
from knownet.io.graphs.gexf.writer import write_gexf
from knownet.io.manifest import write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.plot import styles
from knownet.report.graph_export import build_file_stems
from knownet.utils.names import normalize_name
from knownet.utils.progress import track_progress


def save_comparison(result: ComparisonTables, path: Path, force: bool) -> Path:
    """Write the tables and pages of `result` to `path`."""
    table_names = ["gradebook", "synonyms", "missed", "missed_concepts", "contradicted", "links"]
    if result.gains is not None:
        table_names += ["gains", "link_changes"]
    if len(result.references) > 1:
        table_names += ["scores", "references", "agreement"]
    page_paths = _build_page_paths(graded.map.name for graded in result.graded_maps)
    record = {
        "command": "maps compare",
        "summary": result.summary,
        "inputs": result.inputs,
        "notes": result.notes,
    }
    # The directory's own sheet is updated in place; `result.synonyms` has all its decisions.
    inputs = [file for file in result.input_paths if file != (path / "synonyms.csv").resolve()]
    with write_result_directory(path, record, force=force, inputs=inputs) as directory:
        for name in table_names:
            write_csv(getattr(result, name), directory / f"{name}.csv")
        # Without a byte order mark, Excel decodes the file in the local code page.
        sheet_path = directory / "synonyms.csv"
        sheet_path.write_bytes("\ufeff".encode() + sheet_path.read_bytes())
        write_gexf(
            _style_master_map(result.master),
            directory / "master.gexf",
            "The master map of a class.",
        )
        filenames = [*(f"{name}.csv" for name in table_names), "master.gexf"]
        page = render_class_page(result, page_paths, filenames)
        (directory / "report.html").write_text(page, encoding="utf-8")
        (directory / "students").mkdir()
        for graded in track_progress(result.graded_maps, "Writing pages"):
            (directory / page_paths[graded.map.name]).write_text(
                render_student_page(result, graded), encoding="utf-8"
            )
    return path


def _build_page_paths(names: Iterable[str]) -> dict[str, str]:
    """Return a distinct, portable page path for each name."""

    def slugify(name: str) -> str:
        return "-".join(re.findall(r"\w+", normalize_name(name)))

    return {
        name: f"students/{stem}.html" for name, stem in build_file_stems(names, slugify).items()
    }


def _style_master_map(master: nx.Graph) -> GraphArrays:
    """Return the students' links, weighted by the number of students and styled for Gephi."""
    graph = GraphArrays.from_networkx(master)
    student_graph = graph.with_links(graph.edge_data["students"] > 0)
    kind = to_object_array(
        "in a reference" if n else "students only" for n in graph.node_data["references"]
    )
    student_graph = replace(
        student_graph,
        weight=student_graph.edge_data["students"].astype(float),
        node_data={**graph.node_data, "kind": kind},
    )
    return styles.apply_node_styles(
        student_graph.with_nodes(graph.node_data["students"] > 0), "students"
    )
