import itertools
import json
from importlib.util import find_spec

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knownet as kn
from analysis import cohesion_accuracy
from conftest import missing
from knownet.studies.text_comparison import cohesion, grounding, runner
from knownet.text.spaces.loading import WordLlama

SENTENCES = [
    "The ship left the harbour.",
    "The ship sailed into a storm.",
    "The storm tore the sails.",
    "The sailors mended the sails.",
    "Accountants prefer spreadsheets.",
    "A spreadsheet adds long columns.",
]
SHUFFLED = [SENTENCES[i] for i in (0, 4, 2, 5, 1, 3)]
READERS = {
    "landscape": {"capacity": [2, 8]},
    "ci": {"buffer_size": [1, 4]},
    "ceci": {"buffer_size": [1, 4]},
}


@pytest.fixture(scope="module")
def texts():
    versions = {"original": SENTENCES, "shuffled": SHUFFLED}
    return {name: kn.Text.from_prose(" ".join(lines)) for name, lines in versions.items()}


@pytest.fixture(scope="module")
def comparison(texts):
    return kn.compare_texts(texts, vary=READERS["landscape"], rng=1)


@pytest.mark.parametrize("model", READERS)
def test_each_model_ranks_the_original_higher_and_flags_the_topic_change(texts, model):
    result = kn.compare_texts(texts, model=model, vary=READERS[model])
    scores = result.texts.pivot(index="reader", columns="text", values="cohesion")
    assert (scores["original"] > scores["shuffled"]).all()
    assert scores["shuffled"].nunique() == 2
    weak = result.steps.query("weak and text == 'original'")
    assert weak[["reader", "step"]].to_numpy().tolist() == [[1, 5], [2, 5]]
    assert list(result.units)[:4] == ["text", "reader", *READERS[model], "unit"]
    assert len(result.units.merge(result.items, validate="many_to_one")) == 2 * len(result.items)
    assert not {"predicted_recall", "label", "cycles", "units"} & {*result.units, *result.texts}
    assert np.ptp(result.text_features["chance_cohesion"]) < 1e-12


def test_units_and_weak_steps_equal_those_of_a_single_run(texts, comparison):
    reader = kn.Landscape(texts["shuffled"], capacity=8).run().learner
    units, steps = (
        table.query("text == 'shuffled' and capacity == 8")
        for table in (comparison.units, comparison.steps)
    )
    assert units.set_index("unit")["strength"].to_dict() == pytest.approx(reader.strength.to_dict())
    assert steps.query("weak")["step"].tolist() == list(reader.panels()[0].flags)
    predicted = comparison.recall.query("text == 'shuffled'")["predicted_recall"]
    assert predicted.tolist() == kn.predict_recall(texts["shuffled"])["predicted_recall"].tolist()


def test_proposition_measures_equal_those_of_a_single_run():
    expected = kn.CECI(readings=2).run()
    result = kn.compare_texts(kn.sample("heat.csv"), model=kn.CECI, vary={"readings": [1, 2]})
    units = result.units.query("readings == 2").set_index("unit")
    recalled = expected.learner.recalled
    assert units[recalled.name].to_dict() == pytest.approx(recalled.to_dict())
    summed = expected.tables["activation"].groupby("node")["activation"].sum()
    assert units["summed_activation"].to_dict() == pytest.approx(summed[units.index].to_dict())


def test_step_cohesion_matches_worked_values():
    similarities = np.array([[0, 0.5, 0.1], [0.5, 0, 0.3], [0.1, 0.3, 0]])
    # Unit 0 is mentioned again in cycle 1, unit 2 is unread, and unit 3 is prior knowledge.
    activations = np.array([[1, 1, 9, 9], [3, 1, 9, 9], [0, 0, 0, 0]])
    actual = cohesion.compute_step_cohesion(similarities, [[0, 1], [0], [2]], activations)
    assert actual == pytest.approx([np.nan, 0.5, (0.3 + (3 * 0.3 + 0.1) / 4) / 2], nan_ok=True)


@given(st.lists(st.sampled_from([*SENTENCES, "…", "“Is she 7?”"]), min_size=1), st.randoms())
def test_similarities_are_finite_and_independent_of_order(passages, random):
    def compute(lines):
        meaning = cohesion.compute_meaning_cosines(lines, WordLlama())
        content = cohesion.compute_content_similarities(lines, meaning)
        return cohesion.compute_cycle_similarities(lines, content, "en")

    order = random.sample(range(len(passages)), len(passages))
    similarities = compute(passages)
    assert np.allclose(compute([passages[i] for i in order]), similarities[np.ix_(order, order)])
    assert len(passages) < 4 or np.ptp(similarities.sum(axis=1)) < 1e-9


def test_grounding_prefers_introductions_first_and_averages_zero_over_all_orders():
    passages = [
        "Ada Byron built an engine.",
        "Then Byron sold the engine.",
        "“Good,” she said.",
        "No",
    ]
    similarities = np.random.default_rng(0).random((4, 4))
    assert grounding.score_introductions(passages) == pytest.approx(0.5 + 0.5)
    assert grounding.score_opening(passages) > 0 > grounding.score_opening(passages[2:])
    scores = [
        grounding.compute_grounding(
            [passages[i] for i in order], similarities[np.ix_(order, order)], "en"
        )
        for order in itertools.permutations(range(4))
    ]
    assert np.mean(scores) == pytest.approx(0) and np.std(scores) > 0


def test_articles_rank_above_their_shuffles_and_shuffles_do_not(data):
    articles = cohesion_accuracy.read_articles(data)["OneStopEnglish"][:10:2]
    rng = np.random.default_rng(0)
    controls = ["\n\n".join(rng.permutation(kn.Text.from_prose(a).wording)) for a in articles]
    accuracy, control_accuracy = (
        np.mean(
            [cohesion_accuracy.compute_win_shares(a, ["landscape"], 3, 1).iloc[0] for a in group]
        )
        for group in (articles, controls)
    )
    assert accuracy >= 0.9 > control_accuracy


def test_every_text_gets_the_same_drawn_readers(texts):
    vary = {"capacity": lambda rng: rng.uniform(2, 9), "decay": iter([0.1, 0.2, 0.3])}
    result = kn.compare_texts(texts, vary=vary)
    expected = kn.Landscape(
        vary=vary | {"decay": [0.1, 0.2, 0.3]}, rng=result.settings["seed"]
    ).learners
    assert result.texts["capacity"].tolist() == [r.params.capacity for r in expected] * 2


def test_parser_supplies_the_propositions(file):
    if not find_spec("en_core_web_sm"):
        missing("install en_core_web_sm")
    path = file("t.txt", " ".join(SENTENCES))
    result = kn.compare_texts([path], model="ci", parser="en_core_web_sm")
    assert result.settings["input"]["t"]["parser"] == "en_core_web_sm"
    assert result.items["unit"].tolist() == kn.parse_propositions(path, parser="en_core_web_sm").ids


def test_table_rows_keep_their_unit_ids(file):
    path = file("t.csv", "unit,cycle,text\n7,2,The wolf fled.\n0,1,A wolf came.\n")
    result = kn.compare_texts([path])
    assert result.units["unit"].tolist() == result.recall["unit"].tolist() == [0, 7]


def test_files_with_the_same_stem_get_distinct_names(tmp_path):
    paths = [tmp_path / version / "story.txt" for version in ("old", "new")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(SENTENCES[0])
    result = kn.compare_texts(paths)
    assert result.texts["text"].tolist() == ["old/story.txt", "new/story.txt"]
    assert result.texts["cohesion"].isna().all() and "one cycle" in result.notes[0]
    assert result.save(tmp_path / "out", figures="svg").joinpath("cohesion.svg").exists()
    with pytest.raises(kn.InputError, match="is given twice"):
        kn.compare_texts([paths[0], paths[0]])


def test_other_language_without_a_space_gives_a_warning():
    text = kn.Text.from_prose("Der Hund lief in den Wald. Der Hund fand Knochen.", language="de")
    with pytest.warns(kn.KnownetWarning, match="ignores meaning"):
        result = kn.compare_texts(text, model="ci")
    assert result.texts["cohesion"].item() > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"texts": []}, "texts is empty"),
        ({"texts": {"a": "Some prose. " * 50}}, "neither a file nor a Text"),
        ({"texts": [kn.sample("heat.csv")]}, "'heat': a table of propositions needs --model"),
        ({"model": "memory"}, "model must be landscape, ci or ceci, not memory"),
        ({"parser": "en_core_web_sm"}, "parser applies to files"),
        ({"vary": {"capacty": [1, 2]}}, "capacty"),
    ],
)
def test_invalid_argument_is_named(texts, options, message):
    with pytest.raises(kn.KnownetError, match=message):
        kn.compare_texts(**{"texts": texts} | options)


@pytest.mark.parametrize("limit", ["MAX_CYCLES", "MAX_UNIT_ROWS"])
def test_limits_are_checked_before_any_run(texts, monkeypatch, limit):
    monkeypatch.setattr(runner, limit, 5)
    monkeypatch.setattr(kn.Landscape, "run", None)
    with pytest.raises(kn.LimitError):
        kn.compare_texts(texts)


def test_command_writes_loadable_tables_and_a_page(cli, file, comparison, open_page, tmp_path):
    paths = [file("007.txt", " ".join(SENTENCES)), file("=a&lt;.txt", " ".join(SHUFFLED))]
    status, out, _ = cli("compare", *paths, "--vary", "capacity=2,8", "--out", "out", "--json")
    assert status == 0 and [row["text"] for row in json.loads(out)["texts"]] == ["007", "=a&lt;"]
    saved = kn.load_result("out")
    assert saved.tables.keys() == comparison.tables.keys()
    assert saved.texts["text"].unique().tolist() == ["007", "=a&lt;"]
    pd.testing.assert_series_equal(saved.texts["cohesion"], comparison.texts["cohesion"])
    assert [source["name"] for source in saved.settings["inputs"]] == [p.name for p in paths]
    page = open_page(tmp_path / "out/report.html")
    assert page.locator(".versions h2").all_inner_texts() == ["007", "=a&lt;"]
    assert page.locator(".weak").first.inner_text().startswith(SENTENCES[4])
    assert page.locator(".findings").inner_text().startswith("“007” has the highest cohesion")


def test_command_names_an_unreadable_file_and_writes_nothing(cli, file, tmp_path):
    status, _, error = cli("compare", kn.sample("lighthouse.txt"), file("empty.txt", ""))
    assert status == 2 and "empty.txt" in error
    assert [path.name for path in tmp_path.iterdir()] == ["empty.txt"]


def test_comparison_plot_has_a_series_for_each_group(comparison):
    ax = kn.plot.comparison(comparison, by="capacity")
    assert [line.get_label() for line in ax.lines] == ["2", "8"]
    expected = comparison.texts.query("capacity == 8")["cohesion"].tolist()
    assert ax.lines[1].get_xdata().tolist() == expected
    with pytest.raises(kn.ParameterError, match="not 'decay'"):
        kn.plot.comparison(comparison, by="decay")
    plt.close("all")


def test_metric_plot_divides_many_values_into_terciles(texts):
    result = kn.Landscape(texts["original"], vary={"capacity": range(1, 10)}, frames=1).run()
    ax = kn.plot.metric(result, "total_activation", by="capacity")
    expected = result.records.query("learner <= 3").groupby("step")["total_activation"].mean()
    assert len(ax.lines) == 3 and ax.lines[0].get_ydata().tolist() == expected.tolist()
    assert all(len(ax.lines) == 3 for ax in kn.plot.metrics(result, by="capacity"))
    plt.close("all")
