import json
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import knownet as kn


@pytest.fixture(scope="module")
def saved_run(tmp_path_factory):
    result = kn.Multiplication(rng=1, frames=5).run()
    return result, kn.save(result, tmp_path_factory.mktemp("multiply") / "run")


def test_command_matches_the_python_api(cli):
    status, out, _ = cli(
        *("multiply", "--iterations", 40, "--learners", 2, "--seed", 3, "--frames", 2),
        *("--problems", "full", "--hidden-units", 10, "--json", "--out", "run"),
    )
    result = kn.Multiplication("full", iterations=40, learners=2, hidden_units=10, rng=3).run()
    assert status == 0
    assert json.loads(out)["errors"] == result.learners["errors"].mean()
    assert len(pd.read_csv("run/trials.csv")) == 640


def test_a_pupil_without_errors_is_saved_and_drawn(cli, file):
    problems = file("one.csv", "a,b\n2,3\n")
    status, out, _ = cli(
        "multiply", "--problems", problems, "--seed", 1, "--frames", 2, "--figures", "svg"
    )
    assert status == 0
    assert "0 errors in 10 trials" in out
    figure_names = {path.stem for path in Path("multiplication").glob("*.svg")}
    assert figure_names >= {"error_types", "problem_size", "times_table", "coarse_code"}


def test_real_answers_are_classified(cli):
    sample = kn.sample("multiplication_answers.csv")
    status, out, err = cli("multiply", "classify", sample, "--out", "marks", "--figures", "svg")
    assert status == 0
    assert "18 errors in 46 answers" in out
    assert "Left blank" in err
    assert pd.read_csv("marks/pupils.csv")["errors"].tolist() == [0, 4, 3, 5, 2, 4]
    assert Path("marks/error_types.svg").exists()
    assert cli("multiply", "classify", sample, "--out", "marks", "--force")[0] == 0
    assert not Path("marks/error_types.svg").exists()  # it could be of other answers
    assert json.loads(Path("marks/run.json").read_text())["inputs"][0]["name"] == sample.name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--iterations", 0], "iterations must be at least 1"),
        (["--code", "binary"], "'magnitude', 'even' or 'separate'"),
        (["--problems", "missing.csv"], "missing.csv"),
        (["classify", "missing.csv"], "missing.csv"),
        (["--json", "classify", "missing.csv"], "options go after classify"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(cli, arguments, message):
    status, out, err = cli("multiply", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(Path().iterdir())


def test_gephi_reads_both_graphs(saved_run, gephi_accepts):
    for name in ("timeline", "answers_timeline"):
        assert gephi_accepts(saved_run[1] / f"{name}.gexf")


def test_error_links_have_a_distinct_color(saved_run):
    links = [data for *_, data in kn.read_graph(saved_run[1] / "answers.gexf").edges(data=True)]
    colors = {(link["kind"] == "correct", link["color"]) for link in links}
    assert len(colors) == len({color for _, color in colors}) == 2


def test_the_times_table_follows_the_slider(saved_run, open_page):
    result, directory = saved_run
    page, grid = open_page(directory / "report.html"), result.learner.panels()[0]
    cells = page.locator("table", has_text="2 ×").first.locator("td")

    def read_cell_texts():
        return [text for text in cells.all_inner_texts() if text]

    first, last = ([text for row in grid.texts[k] for text in row if text] for k in (0, -1))
    assert read_cell_texts() == last != first
    page.locator("input[type=range]").first.fill("0")
    assert read_cell_texts() == first


def test_error_type_bars_show_adults_model_and_chance(saved_run):
    result = saved_run[0]
    ax = kn.plot.multiplication.error_types(result, iterations=[200, 400])
    adults, early, late, chance = (bars.datavalues for bars in ax.containers)
    plt.close(ax.figure)
    table = result.tables["error_types"]
    assert (adults[0], round(chance[0], 1)) == (66.4, 42.1)
    assert late.tolist() == table["percent"].tolist() != early.tolist()
    with pytest.raises(kn.ParameterError, match="no test after 30"):
        kn.plot.multiplication.error_types(result, iterations=[30])
