"""``knownet maps``, and the pages that it writes."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import knownet as kn

CLASS, REFERENCE = kn.sample("water_class"), kn.sample("water_reference.txt")


def read_files(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_text("utf-8")
        for path in Path(directory).rglob("*.*")
    }


def test_grow_an_ensemble_and_fit_its_first_map(cli):
    status, out, _ = cli(
        "maps", "grow", "--preset", "m-G2", "--ensemble", 5000, "--seed", 1, "--out", "g", "--json"
    )
    summary = json.loads(out)
    assert (status, summary["nodes"]) == (0, 34)
    assert summary["degree"] == pytest.approx(4.5, abs=0.03)
    assert summary["flux_into"] - summary["flux_around"] == pytest.approx(0.5)
    assert pd.read_csv("g/ensemble.csv")["clustering"].mean() == pytest.approx(
        summary["clustering"]
    )
    fits = [json.loads(cli("maps", "fit", path, "--json")[1]) for path in ("g", "g/edges.csv")]
    assert fits[0]["intervals"] == fits[1]["intervals"]
    low, high = fits[0]["intervals"]["attempts"]
    assert low < fits[0]["attempts"] < high
    assert list(pd.read_csv("map-fit/maps.csv").loc[0, ["modules", "order"]]) == [2, "attribute"]


def test_zip_and_directory_give_identical_files(cli):
    archive = shutil.make_archive("class", "zip", CLASS)
    for path, out in ((CLASS, "a"), (archive, "b")):
        assert cli("maps", "compare", path, "--reference", REFERENCE, "--out", out)[0] == 0
    assert read_files("a") == read_files("b")


def test_unscored_maps_print_the_synonym_sheet_path(cli, data, open_page):
    experts = sorted((data / "maps").glob("expert_*"))
    status, out, _ = cli("maps", "compare", data / "maps", "--reference", *experts, "--out", "o")
    assert status == 0
    assert "6 of 6 maps have no score, because they use other words" in out
    assert "13 references" in out
    assert f"--synonyms {Path('o/synonyms.csv')}" in out
    assert pd.read_csv("o/gradebook.csv")["score"].isna().all()
    page = open_page("o/report.html")
    assert "other words" in page.locator("main > section").first.inner_text()
    assert page.locator("#agreement tbody tr").count() == 13


def test_rerun_with_force_uses_and_keeps_accepted_synonyms(cli):
    command = (
        "maps",
        "compare",
        CLASS,
        "--reference",
        REFERENCE,
        "--out",
        "o",
        "--force",
        "--json",
    )
    before = json.loads(cli(*command)[1])
    sheet = Path("o/synonyms.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b"Sea,Ocean,,", b"Sea,Ocean,yes,"))
    after = json.loads(cli(*command)[1])
    assert after["synonyms_accepted"] == 1
    assert after["mean_score"] > before["mean_score"]
    assert b"Sea,Ocean,yes," in sheet.read_bytes()


def test_anonymise_leaves_no_name_even_from_an_earlier_run(cli):
    Path("in").mkdir()
    text = REFERENCE.read_text("utf-8")
    Path("in/Quillon Vexley.txt").write_text(text + "Quillon Vexley\tdrew\tSun\n")
    Path("in/zarnoxyra_4711004.txt").write_text(text + "Sun\tby Yra Zarnox\tyz@example.org\n")
    Path("in/Brixwell.txt").write_bytes("café\tis\tSun\n".encode("cp1252"))
    Path("in/Thrupnik.cxl").write_text("<?xml version='1.0'?><cmap>")
    Path("in/20270102.cmap").write_text("x")
    shutil.copy(REFERENCE, "in/Dr Oddspire.txt")
    command = (
        "maps",
        "compare",
        "in",
        "--reference",
        "in/Dr Oddspire.txt",
        "--out",
        "o",
        "--force",
    )
    names = ["quillon", "vexley", "zarnox", "4711004", "example.org", "brixwell", "thrupnik"]
    names += ["20270102", "oddspire"]
    cli(*command)
    named_gradebook = pd.read_csv("o/gradebook.csv", dtype={"student": str}).set_index("student")
    assert all(name in str(read_files("o")).lower() for name in names)
    status, out, err = cli(*command, "--anonymise", "--key", "who.csv")
    assert status == 1
    assert [name for name in names if name in f"{read_files('o')} {out} {err}".lower()] == []
    key = pd.read_csv("who.csv", dtype=str).set_index("number")["name"]
    gradebook = pd.read_csv("o/gradebook.csv").set_index("student").rename(index=key)
    pd.testing.assert_series_equal(
        gradebook["score"].sort_index(), named_gradebook["score"].sort_index()
    )
    assert list(gradebook["status"]).count("unreadable") == 2


def test_student_page_draws_each_link_kind_without_overlapping_nodes(cli, open_page):
    cli("maps", "compare", CLASS, "--reference", REFERENCE, "--out", "o")
    page = open_page("o/report.html")
    assert "Groundwater seeps into → Rivers" in page.locator("#missed tr").first.inner_text()
    page.click("text=map_05")
    kinds = {"matched": 7, "reversed": 2, "missing": 7, "extra": 6}
    assert {kind: page.locator(f".map .link.{kind}").count() for kind in kinds} == kinds
    assert {kind: page.locator(f".kind.{kind} tbody tr").count() for kind in kinds} == kinds
    assert "map_01" not in page.content()
    boxes = page.evaluate(
        "[...document.querySelectorAll('.map rect')].map(r => r.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 16
    for i, a in enumerate(boxes):
        for b in boxes[:i]:
            assert (
                max(
                    a["left"] - b["right"],
                    b["left"] - a["right"],
                    a["top"] - b["bottom"],
                    b["top"] - a["bottom"],
                )
                > 0
            )
    page.uncheck(".key .missing input")
    assert page.locator(".map .link.missing:visible").count() == 0


def test_the_class_page_fits_the_width_of_paper(tmp_path, data, open_page):
    comparison = kn.compare_maps(data / "maps/*_1[0-3].cxl", data / "maps/expert_0[1-3].cxl")
    page = open_page(comparison.save(tmp_path / "o") / "report.html", width=703)  # A4 less margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 703


def test_labels_and_names_stay_text(tmp_path, open_page, gephi_accepts):
    graph = nx.DiGraph()
    nx.add_path(graph, ["=1+1", "</script><b>", "$x^$"], label='"><i id=x>')
    maps = {"<b>one": graph, "../b one": graph, "=sum": graph}
    directory = kn.compare_maps(maps, graph).save(tmp_path / "o")
    assert sorted(path.name for path in (directory / "students").iterdir()) == [
        "b-one-2.html",
        "b-one.html",
        "sum.html",
    ]
    for name in ("report.html", "students/sum.html"):
        page = open_page(directory / name)
        assert "</script><b>" in page.locator(".map").text_content()
        assert page.locator("#x").count() == 0
    assert "'=sum" in (directory / "gradebook.csv").read_text("utf-8")
    gephi_accepts(directory / "master.gexf")
    assert kn.read_graph(directory / "master.gexf")["=1+1"]["</script><b>"]["weight"] == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grow", "--preset", "G9"], "preset must be"),
        (["grow", "--ensemble", "0"], "ensemble must be"),
        (["fit", "nowhere"], "does not exist"),
        (["fit", REFERENCE, "--module-sizes", "3:3"], "add up to 6"),
        (["compare", CLASS], "--reference"),
        (["compare", "--reference", REFERENCE, REFERENCE, CLASS], "students' maps first"),
        (["compare", CLASS, "--reference", kn.sample("lighthouse.txt")], "reference"),
        (["compare", CLASS, "--reference", REFERENCE, "--key", "k.csv"], "--anonymise"),
        (
            [
                "compare",
                CLASS,
                "--reference",
                REFERENCE,
                "--anonymise",
                "--out",
                "o",
                "--key",
                "o/k",
            ],
            "outside",
        ),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(cli, arguments, message):
    status, out, err = cli("maps", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(Path().iterdir())
