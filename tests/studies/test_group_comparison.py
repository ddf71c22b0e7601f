import json
import runpy
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import knownet as kn
from knownet.graphs.estimation import resampling

LATTICE = nx.watts_strogatz_graph(40, 4, 0)
RANDOM = nx.random_regular_graph(4, 40, seed=1)
SAMPLE = kn.sample("animal_fluency.csv")


def simulate_groups(first, second, rng=1, list_count=20):
    rng = np.random.default_rng(rng)
    return [kn.simulate_fluency(graph, list_count, 15, rng=rng) for graph in (first, second)]


def test_different_graphs_are_detected_on_matched_nodes():
    lists = simulate_groups(LATTICE, RANDOM, list_count=40)
    result = kn.compare_groups(*lists, method="conceptual", permutations=399, rng=1)
    clustering = result.metrics.set_index("metric").loc["clustering"]
    assert clustering["adjusted_p_value"] < 0.05 < clustering["excess_low"]
    assert result.overlap.set_index("overlap").loc["links", "p_value"] == 1 / 400
    assert "clustering is higher" in result.describe()[2]
    first, second = result.graphs.values()
    assert list(first) == list(second)
    for graph, column in ((first, "first"), (second, "second")):
        expected = kn.metrics.summary(graph) | {"modularity": kn.metrics.modularity(graph)}
        assert result.metrics[column].tolist() == pytest.approx(
            [expected[name] for name in result.metrics["metric"]]
        )


def test_false_positive_rate_is_nominal_only_if_participants_are_permuted():
    """Each participant gives the same list three times."""
    rng, rates = np.random.default_rng(1), {"participants": [], "lists": []}
    for _ in range(25):
        lists = kn.simulate_fluency(RANDOM, 16, 12, rng=rng)
        rows = [
            (participant, participant < 6, trial, f"w{item}")
            for participant, items in enumerate(lists)
            for trial in range(3)
            for item in items
        ]
        table = pd.DataFrame(rows, columns=["participant", "group", "list", "item"])
        for unit, inputs in (("participants", [table]), ("lists", [lists[:6] * 3, lists[6:] * 3])):
            result = kn.compare_groups(*inputs, method="pathfinder", permutations=39, rng=rng)
            rates[unit] += [*result.metrics["p_value"], *result.overlap["p_value"]]
    assert np.mean(np.array(rates["participants"]) <= 0.05) < 0.09
    assert np.mean(np.array(rates["lists"]) <= 0.05) > 0.2


def test_standard_error_matches_the_spread_of_repeated_studies():
    options = {"method": "pathfinder", "permutations": 19, "rng": 1}
    rows = pd.DataFrame(
        kn.compare_groups(*simulate_groups(RANDOM, RANDOM, seed), **options).metrics.iloc[0]
        for seed in range(40)
    )
    for name in ("first", "excess"):
        standard_error = (rows[f"{name}_high"] - rows[name]).mean() / 1.96
        assert standard_error / rows[name].std() == pytest.approx(1, abs=0.3)


def test_paired_design_only_swaps_within_participants():
    lists = dict(enumerate(kn.simulate_fluency(LATTICE, 12, 15, rng=1)))
    options = {"method": "pathfinder", "permutations": 19, "rng": 1}
    result = kn.compare_groups(lists, dict(reversed(lists.items())), paired=True, **options)
    assert result.overlap["chance"][0] == result.overlap["observed"][0]
    assert result.metrics["first_high"][0] > result.metrics["first"][0]
    with pytest.warns(kn.KnownetWarning, match="--paired"):
        unpaired = kn.compare_groups(lists, lists, **options)
    assert unpaired.overlap["chance"][0] < unpaired.overlap["observed"][0]
    with pytest.raises(kn.InputError, match="each participant in both groups"):
        kn.compare_groups(lists, lists | {"extra": [1, 2]}, paired=True)


def test_groups_are_compared_on_equal_numbers_of_lists_per_participant():
    rows = [
        (index % 12, index % 12 < 6, index, f"w{item}")
        for index, items in enumerate(kn.simulate_fluency(RANDOM, 18, 15, rng=1))
        for item in items
    ]
    table = pd.DataFrame(rows, columns=["participant", "group", "list", "item"])
    options = {"method": "pathfinder", "permutations": 19, "rng": 1}
    with pytest.warns(kn.KnownetWarning, match="typically gave 1 and 2 lists"):
        result = kn.compare_groups(table, **options)
    assert result.metrics.equals(kn.compare_groups(table.query("list < 12"), **options).metrics)


def test_p_values():
    permuted = np.array([*range(1, 20), np.nan])
    assert resampling.compute_two_sided_p_value(0, permuted) == 0.1
    assert resampling.compute_two_sided_p_value(19, permuted) == 0.2
    assert resampling.compute_two_sided_p_value(10, permuted) == 1
    adjusted = resampling.adjust_p_values(np.array([0.04, np.nan, 0.01, 0.03]))
    assert adjusted == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ([[["a", "b"]] * 6], {}, "--group-column"),
        ([[["a", "b"]] * 2, [["a", "b"]] * 5], {}, "2 participants"),
        ([[["a", "b"]] * 3, [["c", "d"]] * 3], {}, "fewer than 2 items"),
        ([SAMPLE], {"groups": ["farm", "city"]}, "'town', 'farm'.*--groups"),
        ([SAMPLE], {"groups": ["farm", "Farm"]}, "two different names"),
        ([SAMPLE], {"group_column": "age"}, "group_column='age'"),
        ([SAMPLE], {"permutations": 100_001}, "limit of 100,000"),
        ([SAMPLE], {"permutations": 5000, "method": "uinvite"}, "limit of 2,"),
    ],
)
def test_invalid_comparison_is_refused(inputs, options, message):
    with pytest.raises(kn.InputError, match=message):
        kn.compare_groups(*inputs, **options)


def test_command_repeats_and_writes_both_networks_in_one_layout(cli, file, open_page):
    markup = "<script>alert(1)</script>"
    file("lists.csv", SAMPLE.read_text().replace("town", markup).replace("lion", markup))
    arguments = ["network", "compare", "lists.csv", "--permutations", 19, "--seed", 1, "--json"]
    first, second = (json.loads(cli(*arguments, "--out", out)[1]) for out in "ab")
    assert first | {"out": "b"} == second
    graphs = [kn.read_graph(path) for path in Path("a").glob("group-*.gexf")]
    assert nx.get_node_attributes(graphs[0], "x") == nx.get_node_attributes(graphs[1], "x") != {}
    page = open_page("a/report.html", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert markup in page.inner_text(".findings")
    assert page.locator(".network path").count() == sum(g["edges"] for g in first["groups"])
    page.locator(".first circle").first.hover()
    assert page.locator(".second path.highlighted").count() > 0


def test_scenario_runs_on_human_lists(data, tmp_path, monkeypatch, capsys):
    script = Path(__file__).parents[2] / "scenarios/fluency_study.py"
    arguments = [data / "human/fluency/lists.csv", "animals", "experiment", 1, 3]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", list(map(str, [script, *arguments])))
    comparison = runpy.run_path(str(script))["comparison"]
    assert comparison.groups["participants"].tolist() == [20, 50]
    assert "The groups 1 and 3 have" in capsys.readouterr().out
