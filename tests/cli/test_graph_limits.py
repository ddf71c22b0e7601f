"""Oversized input and system failures, each in a process with memory and CPU limits."""

import os
import subprocess
import sys
import zipfile

import networkx as nx
import pytest

import knownet as kn

pytest.importorskip("resource")

RESOURCE_LIMITS_CODE = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from knownet.cli.main import main, run
"""


def run_with_limits(directory, code):
    return subprocess.run(
        [sys.executable, "-c", RESOURCE_LIMITS_CODE + code],
        cwd=directory,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )


def write_zip(path, names, size=None):
    """Write a zip whose members declare `size` as their uncompressed size."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, "a\tis\tb")
            archive.getinfo(name).file_size = size or 6


def test_input_past_each_limit_is_refused(tmp_path, file):
    for name in ("huge.gexf", "huge.docx", "huge.pdf", "huge.zip", "large.txt"):
        with (tmp_path / name).open("wb") as sparse_file:
            sparse_file.truncate(201_000_000 if "huge" in name else 21_000_000)
    file("long.csv", "a,b\n" * 5_000_001)
    file("wide.net", "*Vertices 2000001")
    file("long.net", "*Vertices 2\n*Arcs\n" + "1 2\n" * 7_000_001)
    connections = "".join(
        f'<concept id="{i}"/><connection from-id="{i}" to-id="p"/>'
        f'<connection from-id="p" to-id="{i}"/>'
        for i in range(1001)
    )
    file("fan.cxl", f'<cmap><linking-phrase id="p"/>{connections}</cmap>')
    file("terms.txt", "data\ndistance\n10001\nx\n0\n1\nlower\n1")
    pairs = "rater,term1,term2,rating\n"
    file("raters.csv", pairs + "".join(f"{i},a,b,1\n" for i in range(1001)))
    file("ratings.csv", pairs + "".join(f"{i % 2},a{i},b,1\n" for i in range(7100)))
    file("chain.csv", "".join(f"a{i},a{i + 1}\n" for i in range(5001)))
    file("dense.csv", "a,b\n" * 20_001)
    file("units.csv", "cycle,text\n" + "1,a wolf\n" * 100_001)
    file("many.csv", "cycle,text\n" + "1,a wolf\n" * 8000)
    file("cycle.csv", "id,cycle,proposition\n" + "".join(f"T{i},1,IS(a)\n" for i in range(1001)))
    file("map.txt", "a\tis\tb")
    write_zip(tmp_path / "class.zip", [f"{i}.txt" for i in range(5001)])
    write_zip(tmp_path / "experts.zip", [f"{i}.txt" for i in range(101)])
    write_zip(tmp_path / "packed.zip", [f"{i}.txt" for i in range(26)], 20_000_000)
    write_zip(tmp_path / "packed.xlsx", ["sheet.xml"], 1_000_000_001)
    limits = {
        "read large.txt": "20 MB",
        "read huge.docx": "200 MB",
        "read huge.pdf": "200 MB",
        "read units.csv --window 100": "100,000",
        "read many.csv --links all": "5,000,000",
        "read many.csv --learners 100": "4 GB",
        "read cycle.csv --model ceci": "1,000",
        "space train map.txt --dimensions 2001": "2,000",
        "convert huge.gexf": "200 MB",
        "convert packed.xlsx": "1 GB",
        "convert chain.csv table.csv --matrix": "5,000 nodes",
        "metrics long.csv": "5,000,000 rows",
        "metrics wide.net": "2,000,000 vertices",
        "metrics long.net": "5,000,000 links",
        "metrics fan.cxl": "1,000,000 propositions",
        "metrics map.txt --random 10001": "10,000",
        "pathfinder terms.txt": "10,000 terms",
        "pathfinder raters.csv --distances": "1,000 raters",
        "pathfinder ratings.csv --distances": "100,000,000 ratings",
        "maps fit chain.csv": "2,000 concepts",
        "maps fit dense.csv": "20,000 links",
        "maps fit large.txt": "20 MB",
        "maps fit class.zip": "5,000 files",
        "maps fit huge.zip": "200 MB",
        "maps fit packed.zip": "500 MB",
        "maps compare map.txt --reference experts.zip": "100",
        "maps grow --module-sizes 1000:1001": "2,000",
        "maps grow --ensemble 5000001": "5,000,000",
    }
    process = run_with_limits(
        tmp_path, f"print(*(run(command.split()) for command in {list(limits)}))"
    )
    assert process.stdout.split() == ["2"] * len(limits), process.stderr
    for limit, line in zip(limits.values(), process.stderr.splitlines(), strict=True):
        assert limit.replace(",", "") in line.replace(",", "")


def test_path_length_past_its_limit_is_flagged_as_estimated(cli, file, monkeypatch):
    path = file("g.csv", "a,b\nb,c\nc,d")
    assert '"path_length_exact":true' in cli("metrics", path, "--json")[1]
    monkeypatch.setattr("knownet.studies.graph_metrics.EXACT_NODES", 3)
    assert '"path_length_exact":false' in cli("metrics", path, "--json")[1]


def test_xlsx_row_limit_is_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr("knownet.io.tables.workbooks._SHEET_ROWS", 3)
    with pytest.raises(kn.LimitError, match="write this graph as CSV"):
        kn.write_graph(nx.path_graph(4), tmp_path / "g.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".gexf", ".xlsx"])
def test_full_disk_keeps_the_old_file(tmp_path, file, suffix):
    file("g.csv", "".join(f"a{i},a{i + 1}\n" for i in range(300)))
    old = file(f"old{suffix}", "kept")
    code = f"""
run(["convert", "g.csv", "first{suffix}"])
resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
sys.argv[1:] = ["convert", "g.csv", "old{suffix}", "--force"]
main()
"""
    process = run_with_limits(tmp_path, code)
    assert (process.returncode, process.stderr.count("\n"), old.read_text()) == (2, 1, "kept")
    assert len(list(tmp_path.iterdir())) == 3
