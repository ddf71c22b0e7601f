import copy
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from knownet.io.tables.csv_writer import write_csv
from knownet.io.tables.result_tables import read_result_table
from knownet.models.registry import MODELS, get_model_class

# Format version 1, without its page and timeline: two readers of a table with `LABELS` as units.
VERSION_1_DIRECTORY = Path(__file__).with_name("result_version_1")
LABELS = ["NA", "007", "=1+1", "12", 'a, "b"']


@pytest.fixture
def directory(tmp_path):
    return shutil.copytree(VERSION_1_DIRECTORY, tmp_path / "run")


def assert_tables_equal(actual, expected):
    assert list(actual) == list(expected)
    for name, column in expected.items():
        if pd.api.types.is_numeric_dtype(column):
            assert np.allclose(actual[name], column, rtol=1e-6, equal_nan=True), name
        else:
            actual_cells, expected_cells = (
                ["" if pd.isna(cell) else str(cell) for cell in cells]
                for cells in (actual[name], column)
            )
            assert actual_cells == expected_cells, name


def test_version_1_directory_loads_with_its_labels_and_settings():
    saved = kn.load_result(VERSION_1_DIRECTORY)
    assert saved.nodes["Id"].tolist() == saved.tables["recall"]["text"].tolist() == LABELS
    assert list(saved.graph) == LABELS
    assert set(saved.activation["node"]) == set(LABELS)
    assert (saved.seed, saved.settings["model"]) == (1, "landscape")
    assert saved.learners["capacity"].tolist() == saved.settings["varied"]["capacity"] == [1, 3]
    assert copy.deepcopy(saved).notes == saved.notes and "nodes" in dir(saved)
    with pytest.raises(AttributeError, match="no table 'trials'; it has activation"):
        _ = saved.trials


@pytest.mark.parametrize("name", MODELS)
def test_saved_run_of_each_model_equals_its_result(name, tmp_path):
    options = {"iterations": 20} if name == "multiplication" else {}
    result = get_model_class(name)(rng=3, frames=1, **options).run()
    saved = kn.load_result(kn.save(result, tmp_path / "run"))
    expected = {"nodes": result.nodes, "edges": result.edges, "steps": result.steps} | result.tables
    assert saved.tables.keys() == expected.keys()
    for table_name, table in expected.items():
        assert_tables_equal(saved.tables[table_name], table)
    assert set(saved.graph) == set(map(str, result.graph))
    assert saved.graph.number_of_edges() == result.graph.number_of_edges()
    for source, target, weight in result.graph.edges(data="weight"):
        assert saved.graph[str(source)][str(target)]["weight"] == pytest.approx(weight, rel=1e-4)
    assert (saved.seed, saved.notes) == (3, result.notes)


@pytest.mark.parametrize(
    ("command", "table", "has_graph"),
    [
        ("metrics g.csv", "nodes", True),
        ("spread g.csv --start 1", "nodes", True),
        ("sweep concept_map --set alpha=2,3 --jobs 1", "runs", False),
    ],
)
def test_directories_of_other_commands_load(cli, file, command, table, has_graph):
    file("g.csv", "Source,Target\n1,2\n2,3\n")
    assert cli(*command.split(), "--out", "out")[0] == 0
    file("out/mine.csv", "not,a\nresult,table\n")
    saved = kn.load_result("out")
    assert table in saved.tables and "mine" not in saved.tables
    assert (saved.graph is not None) == has_graph
    if has_graph:
        assert saved.nodes["Id"].tolist() == list(saved.graph) == ["1", "2", "3"]


_CELLS = st.sampled_from(
    [*LABELS, "", " ", "nan", "True", "1.50", "1e5", "-5", "'=x", "'", "a\nb", "a\r\nb", "é;|\t"]
)


@given(st.lists(st.tuples(_CELLS, _CELLS, st.floats(), st.integers(), st.booleans()), min_size=1))
def test_table_round_trip_preserves_cells(tmp_path_factory, rows):
    rows = [*rows, ("1", "text", 0.5, 1, True)]
    expected = pd.DataFrame(rows, columns=["Label", "=other", "float", "integer", "flag"])
    write_csv(expected, path := tmp_path_factory.getbasetemp() / "round_trip.csv")
    pd.testing.assert_frame_equal(read_result_table(path), expected, rtol=1e-11)


@pytest.mark.parametrize("cells", [["007", "12"], ["1.50", "2"], ["-5", "2"], ["NA", "1"], ["nan"]])
def test_strings_that_resemble_numbers_stay_strings_in_any_column(tmp_path, cells):
    write_csv(pd.DataFrame({"other": cells}), tmp_path / "t.csv")
    assert read_result_table(tmp_path / "t.csv")["other"].tolist() == cells


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.json", json.dumps({"format_version": 2}), "newer knownet .format 2"),
        ("run.json", '{"format_version": 1', "run.json is damaged"),
        ("run.json", '{"name": "another tool"}', "knownet did not write it"),
        ("nodes.csv", "a,b\n1,2,3\n", "nodes.csv cannot be read"),
        ("nodes.csv", "Id;Label\na;b\n", "nodes.csv was saved again"),
        ("graph.gexf", "<gexf><graph>", "graph.gexf"),
    ],
)
def test_newer_or_damaged_file_is_refused_by_name(directory, name, content, message):
    (directory / name).write_text(content)
    with pytest.raises(kn.InputError, match=message):
        kn.load_result(directory)


def test_path_without_a_manifest_is_refused(tmp_path):
    with pytest.raises(kn.InputError, match=r"has no run\.json"):
        kn.load_result(tmp_path)
    with pytest.raises(kn.InputError, match="is not a directory"):
        kn.load_result(tmp_path / "absent")


def test_deleted_table_gives_a_warning(directory):
    (directory / "activation.csv").unlink()
    with pytest.warns(kn.KnownetWarning, match=r"no longer has activation\.csv"):
        assert "nodes" in kn.load_result(directory).tables


def test_listed_file_outside_the_directory_is_not_read(directory, file):
    manifest = json.loads((directory / "run.json").read_text())
    manifest["files"] += ["../outside.csv", str(file("outside.csv", "a\n1\n"))]
    (directory / "run.json").write_text(json.dumps(manifest))
    assert "outside" not in kn.load_result(directory).tables
