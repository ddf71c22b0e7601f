"""Listing and making lessons."""

import base64
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib
import networkx as nx
import numpy as np
import pypdfium2
import pytest
from lxml import etree

from knownet.classroom.lessons import figures, generation
from knownet.classroom.lessons.catalogue import find_lesson, list_lessons
from knownet.classroom.lessons.generation import make_lesson, write_sheet
from knownet.classroom.lessons.topics.hubs import grow_graph

NAMES = [lesson.name for lesson in list_lessons()]


def read_files(directory):
    return {
        f.relative_to(directory): f.read_bytes() for f in Path(directory).rglob("*") if f.is_file()
    }


def test_lessons_are_listed_and_found_by_name_or_number(cli):
    assert json.loads(cli("lesson", "list", "--json")[1])["lessons"] == NAMES
    assert len(NAMES) == 8
    assert find_lesson("Small worlds") is find_lesson(1)


@pytest.mark.parametrize("name", NAMES)
def test_each_lesson_has_every_stage_and_its_variants_differ(name, tmp_path):
    sheet, other_sheet = (
        write_sheet(find_lesson(name), tmp_path / str(seed), np.random.default_rng(seed))
        for seed in (1, 2)
    )
    assert {"Predict", "Run", "Null model", "Gephi", "Your own"} <= {p.stage for p in sheet.parts}
    assert sum(part.minutes for part in sheet.parts) == 65
    prompts = " ".join(block.text + part.stage for part in sheet.parts for block in part.blocks)
    assert "Without Gephi" in prompts
    assert "Notice" in prompts and "try" in prompts.lower()
    pairs = list(zip(sheet.questions, other_sheet.questions, strict=True))
    assert sum(a.answer != b.answer for a, b in pairs) >= 3
    for block in [sheet.key_figure, *(block for part in sheet.parts for block in part.blocks)]:
        if block.kind == "picture":
            assert not re.search(rb"\b(nan|inf)\b", base64.b64decode(block.detail.split(",")[1]))
    for question in sheet.questions:
        assert question.check_answer(question.answer.split(" or ")[0]) is None
        assert question.check_answer("999") == question.hint
        assert not re.search(rf"\b{re.escape(question.answer)}\b", question.hint)


@pytest.mark.parametrize("seed", range(3))
def test_manual_answers_match_their_figures(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "draw_labeled_graph", lambda graph, node, *_, **__: (graph, node))
    monkeypatch.setattr(figures, "draw_arc_diagram", lambda graph, node: (graph, node))

    def get_first_figure_and_answers(name):
        sheet = write_sheet(find_lesson(name), tmp_path / name, np.random.default_rng(seed))
        figure_arguments = next(
            block.detail for block in sheet.parts[0].blocks if block.kind == "picture"
        )
        return *figure_arguments, [question.value for question in sheet.questions[:2]]

    graph, node, key = get_first_figure_and_answers("small-worlds")
    assert key == pytest.approx([graph.degree(node), nx.clustering(graph, node)])
    graph, node, key = get_first_figure_and_answers("concept-maps")
    spanning_count = len(list(nx.edge_boundary(graph, range(1, node), range(node + 1, 9))))
    assert key == pytest.approx([spanning_count, spanning_count / (2 * len(graph.edges) / 8)])


def test_edges_have_the_kind_attribute_of_the_gephi_step(tmp_path):
    write_sheet(find_lesson("times-table"), tmp_path, np.random.default_rng(1))
    kinds = nx.get_edge_attributes(nx.read_gexf(tmp_path / "pupil.gexf"), "kind")
    assert {"correct", "operand"} <= set(kinds.values())


def test_preferential_attachment_raises_the_maximum_degree():
    rng = np.random.default_rng(0)
    max_degrees = [
        [max(k for _, k in grow_graph(300, p, rng).degree) for _ in range(4)] for p in (False, True)
    ]
    assert max(max_degrees[0]) < min(max_degrees[1])
    # Half of the words keep their two links with preference, and a third without.
    for preference, share in ((True, 1 / 2), (False, 1 / 3)):
        degrees = np.array([k for _, k in grow_graph(5000, preference, rng).degree])
        assert (degrees.min(), np.mean(degrees == 2)) == (2, pytest.approx(share, abs=0.02))


def test_charts_are_to_scale_and_labels_are_svg_text():
    def find_elements(image_url, tag):
        svg = etree.fromstring(base64.b64decode(image_url.partition(",")[2]))
        return svg.findall(f".//{{*}}{tag}")

    def find_series_points(image_url):
        paths = [p for p in find_elements(image_url, "path") if p.get("clip-path")]
        return [np.array(re.findall(r"-?[\d.]+", p.get("d")), float).reshape(-1, 2) for p in paths]

    image_url = figures.draw_bar_chart("a < b", ["one", "<four>"], {"": [1, 4]})
    short, tall = (np.ptp(points[:, 1]) for points in find_series_points(image_url))
    assert tall == pytest.approx(4 * short, abs=0.5) and short > 0
    assert {"a < b", "<four>", "4.00"} <= {text.text for text in find_elements(image_url, "text")}

    image_url = figures.draw_line_chart(
        "", "", {"a": ([2, 4, 8], [1, 10, 100])}, ([4], [10]), "log"
    )
    first, middle, last = find_series_points(image_url)[0]
    assert middle == pytest.approx((first + last) / 2, abs=0.15) and last[1] < first[1]
    tick = next(text for text in find_elements(image_url, "text") if text.text == "4")
    assert float(tick.get("x")) == middle[0]


@pytest.mark.parametrize(
    ("draw", "arguments", "previous_arguments"),
    [
        (
            figures.draw_bar_chart,
            ("Title", ["a", "b"], {"": [1, 2]}),
            ("Other", ["猫", "é", "c"], {"x": [90, 5, 1], "y": [3, 2, 1]}),
        ),
        (
            figures.draw_line_chart,
            ("Title", "x", {"a": ([1, 2], [1, 3])}, ([1, 2], [1, 3])),
            ("Other", "z", {"b": ([-9, 50], [0, 70])}, ([0, 20, 90], [0, 100])),
        ),
        (figures.draw_ridge_plot, ({"a": [1, 2]},), ({"b": [5, 0, 1, 2]},)),
        (figures.draw_labeled_graph, (nx.path_graph(4), 0, 99), (nx.cycle_graph(7), 3, 99)),
    ],
)
@pytest.mark.filterwarnings("ignore:Glyph")
def test_figure_does_not_depend_on_the_previous_one(draw, arguments, previous_arguments):
    figures._create_chart_axes.cache_clear()
    figures._create_diagram_axes.cache_clear()
    expected = draw(*arguments)
    assert draw(*previous_arguments) != expected
    assert draw(*arguments) == expected


def test_figures_ignore_the_user_matplotlib_style():
    expected = figures.draw_bar_chart("Title", ["a"], {"": [1]})
    with matplotlib.rc_context({"figure.facecolor": "black", "savefig.bbox": "tight"}):
        assert figures.draw_bar_chart("Title", ["a"], {"": [1]}) == expected


def test_listing_lessons_imports_no_model():
    code = "import sys, knownet; knownet.list_lessons(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not [name for name in modules if name.startswith(("knownet.models.", "mesa"))]


def test_handouts_contain_no_answers_or_seed(cli):
    status, out, _ = cli("lesson", "make", "concept-maps", "--students", 2, "--json")
    result = json.loads(out)
    assert (status, result["variants"], result["out"]) == (0, 2, "lesson-concept-maps")
    key = json.loads(Path(result["key"], "key.json").read_text())
    assert sorted(p.parent.name for p in Path(result["key"]).rglob("key.html")) == [
        "student-01",
        "student-02",
    ]
    handout_files = read_files(result["handout"]) | {
        Path("all"): Path(result["worksheet"]).read_bytes()
    }
    assert not [name for name in handout_files if "key" in name.name]
    text = b"".join(handout_files.values()).decode()
    assert str(result["seed"]) not in text + Path(result["out"], "run.json").read_text()
    for sheet in key["sheets"].values():
        assert not [q for q in sheet["questions"] if q["hint"] in text]
    assert "a jumbled order has plenty" not in text
    assert "flux_around" not in handout_files[Path("student-01/reordered.gexf")].decode()


def test_printed_check_command_is_shell_quoted(cli):
    line = cli("lesson", "make", "priming", "--out", "week 2")[1].splitlines()[-1]
    assert shlex.split(line)[-2:] == ["--key", "week 2"]


def test_seed_is_reproducible_and_force_removes_stale_files(tmp_path):
    make_lesson(6, tmp_path / "a", students=2, rng=5)
    make_lesson(6, tmp_path / "b", students=1, rng=5)
    assert read_files(tmp_path / "a/handout/student-01") == read_files(
        tmp_path / "b/handout/student-01"
    )
    make_lesson(6, tmp_path / "a", students=1, rng=5, force=True)
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b")


def test_worksheets_are_split_at_the_page_size_limit(cli, monkeypatch):
    (unsplit_path,) = make_lesson("priming", "unsplit", students=5, rng=1)["worksheets"]
    max_bytes = unsplit_path.stat().st_size * 2 // 3
    monkeypatch.setattr(generation, "MAX_PAGE_BYTES", max_bytes)
    out = cli("lesson", "make", "priming", "--students", 5, "--seed", 1, "--out", "split")[1]
    paths = list(map(Path, re.findall(r"Print: +(.+)", out)))
    assert [path.name for path in paths[:2]] == ["worksheets.html", "worksheets-2.html"]
    assert max(path.stat().st_size for path in paths) <= max_bytes
    pages = [path.read_text(encoding="utf-8") for path in paths]
    worksheet_pattern = re.compile(r"<main.*?</main>", re.DOTALL)
    expected = worksheet_pattern.findall(unsplit_path.read_text(encoding="utf-8"))
    assert len(expected) == 5 and worksheet_pattern.findall("".join(pages)) == expected
    assert all(f'href="{path.name}"' in pages[0] for path in paths)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hub"], "there is no lesson 'hub'; there are small-worlds"),
        (["hubs", "--students", 0], "students must be"),
        (["hubs", "--students", 501], "limit of 500"),
        (["hubs", "--seed", -1], "must be"),
    ],
)
def test_invalid_arguments_write_nothing(cli, arguments, message):
    status, _, err = cli("lesson", "make", *arguments)
    assert status == 2 and message in err
    assert not list(Path().iterdir())


def test_worksheet_prints_on_four_pages_and_gexf_is_valid(tmp_path, open_page, gephi_accepts):
    result = make_lesson("hubs", tmp_path / "made", rng=1)
    for file in result["handout"].glob("*.gexf"):
        gephi_accepts(file)
    assert open_page(result["key"]).locator("img").evaluate("image => image.naturalWidth") > 0
    page = open_page(result["worksheet"])
    for paper in ("A4", "Letter"):
        with pypdfium2.PdfDocument(page.pdf(format=paper)) as pdf:
            assert len(pdf) <= 4
            text = " ".join(" ".join(p.get_textpage().get_text_range() for p in pdf).split())
        for command in page.locator("kbd").all_inner_texts():
            assert command in text
