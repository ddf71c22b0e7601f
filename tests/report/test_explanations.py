"""The opening sentences and the model-specific content of each page."""

import networkx as nx
import pytest

import knownet as kn
from knownet.models.registry import MODELS, get_model_class
from knownet.report.demo import write_demo
from knownet.report.explanations.english import word_propositions
from knownet.report.explanations.registry import explain_result
from knownet.report.pages.report import build_result_data
from knownet.text.propositions import Propositions
from tests.report.viewer import evaluate_state, read_bars, read_values


@pytest.fixture(scope="module")
def demo_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    write_demo(directory, seed=1, force=False)
    return directory


def join_sentences(result):
    return " ".join(explain_result(result).sentences)


@pytest.mark.parametrize("name", MODELS)
def test_demo_page_has_a_summary_several_steps_and_a_link_to_the_index(
    name, demo_directory, open_page
):
    page = open_page(demo_directory / name / "report.html", 390, 844)
    assert len(evaluate_state(page, "run.data.summary")) in (2, 3)
    assert int(page.get_attribute("#slider", "max")) >= 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.is_visible(".heat") == page.is_hidden("canvas") == (name == "multiplication")
    page.click("text=All runs")
    page.wait_for_url("**/index.html")


@pytest.mark.parametrize("name", ["landscape", "construction_integration", "ceci", "memory"])
def test_unfinished_run_is_explained(name):
    model = get_model_class(name)(rng=1)
    model.step()
    assert build_result_data(model.result())["summary"][0].count(" 1 ") == 1


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("CARRY(cable, current)", "Cable carries current"),
        ("(REACH boat harbour)", "Boat reaches harbour"),
        ("NEG-NEED[ice, heat]", "Ice does not need heat"),
        ("NOT(MELT(sun, rock))", "Sun does not melt rock"),
        ("MADE-BY(cheese, farmer)", "Cheese is made by farmer"),
        ("BETWEEN(gap, wall, door)", "Gap is between wall and door"),
        ("IS-A(heat, IN(energy, motion))", "Heat is a kind of energy in motion"),
        ("KNOW(Ann, P)", "Ann knows that sun melts ice"),
        ("WITHOUT(P, delay)", "Sun melts ice without delay"),
        ("BECAUSE(P, heat)", "Sun melts ice because of heat"),
        ("IF(P, POSS(lake, water))", "If sun melts ice, then lake has water"),
        ("WARMER-THAN(summer, winter)", "Summer is warmer than winter"),
        ("RED(ball)", "Ball: red"),
        pytest.param("NOT(" * 2000 + "x" + ")" * 2000, "Not “not  …”", id="deep nesting"),
    ],
)
def test_notation_is_rendered_in_english(notation, expected):
    text = Propositions.from_rows([("P", 1, "MELT(sun, ice)"), ("Q", 1, notation)])
    assert word_propositions(text)[1] == expected


def test_source_words_take_precedence_over_notation():
    rows = [
        {"id": "T1", "cycle": 1, "proposition": "A(x)", "label": "the ice melts"},
        {"id": "T2", "cycle": 2, "proposition": "B(x)", "sentence": "It is gone."},
    ]
    assert word_propositions(Propositions.from_rows(rows)) == ["The ice melts", "It is gone"]


@pytest.mark.parametrize(("prior", "outcome"), [(0.35, "survived"), (0.05, "did not survive")])
def test_summary_names_the_misconception_and_its_outcome(prior, outcome):
    result = kn.CECI(prior_K1=prior, prior_K2=0.4 - prior).run()
    assert result.summary["keeps_misconception"] == (outcome == "survived")
    assert f"misconception “Heat is a kind of sensation” {outcome}:" in join_sentences(result)


def test_page_shows_no_notation(tmp_path, open_page):
    page = open_page(kn.save(kn.CECI().run(), tmp_path) / "report.html")
    assert "because there is difference of temperature" in page.inner_text("#text")
    assert "Heat is not a kind of sensation" in page.locator(".shaded span").all_inner_texts()
    assert "IS-A" not in page.inner_text("body")
    page.click("text=Iterations →")
    page.wait_for_load_state()
    page.wait_for_selector("#ranking-rows button")
    assert "IS-A" not in page.inner_text("body")


def test_working_memory_is_listed_and_marked_at_each_cycle(demo_directory, open_page):
    reader = kn.CECI(kn.sample("seasons.csv")).run().learner
    wordings = word_propositions(reader.text)
    page = open_page(demo_directory / "ceci/report.html")
    for cycle in reader.network.cycles:
        page.fill("#slider", str(cycle.step - 1))
        listed = evaluate_state(page, "[...snapshot.workingMemory.keys()].map(i => run.labels[i])")
        assert set(listed) == {wordings[i] for i in cycle.units}
        assert len(read_bars(page, "#ranking-rows")) == len(cycle.units)
        stated = {wordings[i].lower() for i in cycle.units if reader.text.units[i].kind == "T"}
        marked = page.locator("#text [data-node].held").all_inner_texts()
        assert {text.lower() for text in marked} == stated


def test_landscape_summary_and_ranking_match_the_tables():
    result = kn.Landscape().run()
    explanation, recall = explain_result(result), result.tables["recall"]
    most_active = result.nodes.nlargest(1, "summed_activation")["Label"].item()
    assert f"most activation to “{most_active}”" in explanation.sentences[0]
    ranking = explanation.panels[-1].table
    assert ranking["text"][0] == recall["text"][recall["predicted_recall"].argmax()]
    assert ranking["predicted_recall"].tolist() == sorted(recall["predicted_recall"], reverse=True)


def test_spreading_page_shows_sources_settings_and_decay_on_a_fixed_scale(tmp_path, open_page):
    graph = nx.path_graph("abc")
    table = kn.spread(graph, {"b": 100}, 4, decay=0.5)
    page = open_page(kn.save_spreading(graph, table, tmp_path) / "report.html")
    settings = read_values(page, "#run-settings")
    assert (settings["sources"], settings["decay"]) == ("“b” (100)", "0.5")
    assert "The total falls from 100 to 6.25." in page.inner_text("#summary")
    glows = []
    for step in range(5):
        page.fill("#slider", str(step))
        glows.append(evaluate_state(page, "network.targets.glows[1]"))
    assert glows == sorted(set(glows), reverse=True)
    expected = [("b source", 3.13), ("a", 1.56), ("c", 1.56)]
    assert read_bars(page, "#ranking-rows") == expected
