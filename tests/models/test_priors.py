"""One model's output as another's prior."""

import json

import networkx as nx
import numpy as np
import pytest

import knownet as kn
from knownet.models.landscape import equations
from knownet.text.keys import KeyIndex

GERMS = kn.Text.from_prose("Antibiotics kill bacteria. Some bacteria resist. Doctors worry.")
ROWS = [("T1", 1, "EAT(wolf, deer)"), ("T2", 1, "FAST(deer)"), ("T3", 2, "BECAUSE(T1, hunger)")]
RENAMED_ROWS = [
    ("P9", 1, "HOWL(wolf)"),
    ("P8", 1, "eat(Wolves, deer)"),
    ("P7", 2, "BECAUSE(P8, hunger)"),
    ("T1", 2, "EAT(deer, wolf)"),
    ("T2", 2, "NEG-FAST(deer)"),
]


def list_links(graph):
    return {frozenset(link) for link in graph.edges}


def get_strengths(network):
    return network.compute_strength_rows(0, len(network.nodes))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Bacteria", "bacterium"),
        ("leaves", "leaf"),
        ("ﬁelds", "field"),
        ("Interest  Rates", "interest rate"),
        ("higher", "high"),
        ("went", "go"),
        ("Mars", None),
        ("", None),
    ],
)
def test_label_matches_node_in_any_inflection(label, expected):
    nodes = ["bacterium", "leaf", "field", "interest rate", "high", "go", "mar"]
    assert KeyIndex(nodes).find_node(label) == expected


def test_inflected_prior_joins_the_nodes_of_the_text():
    prior = nx.Graph([("bacteria", "antibiotics"), ("Bacterium", "antibiotic")])
    prior.add_edge("bacteria", "Bacterium")
    model = kn.Landscape(GERMS, prior=prior, links="all")
    strengths = get_strengths(model.learner.network)
    assert strengths[0, 2] == pytest.approx(2)
    assert strengths[2, 2] == 1
    assert tuple(model.run().graph) == GERMS.units


def test_memory_matches_a_reader_of_the_same_text(tmp_path):
    path, memory = kn.sample("lighthouse.txt"), kn.Memory(rng=1)
    memory.learn(path)
    memory.save(tmp_path / "m.memory")
    priors = (memory, memory.export(), tmp_path / "m.memory")
    results = [kn.Landscape(path, prior=prior).run() for prior in priors]
    assert set(results[0].graph) == set(kn.read_text(path).units)
    assert all(result.nodes.equals(results[0].nodes) for result in results)


def test_result_carries_all_strengths():
    text = kn.read_text(kn.sample("lighthouse.txt"))
    first = kn.Landscape(text).run()
    model = kn.Landscape(text, prior=first)
    learned = get_strengths(first.learner.network)
    assert get_strengths(model.learner.network) == pytest.approx(learned)
    expected = equations.simulate_reading(learned, text.cycles, model.learner.params)[1]
    assert get_strengths(model.run().learner.network) == pytest.approx(expected, abs=1e-4)


def test_pruned_graph_warns_about_lost_strength():
    first = kn.Landscape(GERMS, links=1).run()
    with pytest.warns(kn.KnownetWarning, match=r"pruned graph, so \d+% .* prior=result"):
        kn.Landscape(GERMS, prior=first.graph)
    kn.Landscape(GERMS, prior=kn.Landscape(GERMS, links=20).run().graph)


def test_class_result_gives_each_learner_its_own_prior():
    first = kn.Landscape(GERMS, vary={"capacity": [1, 5]}).run()
    model = kn.Landscape(GERMS, learners=2, prior=first)
    for before, after in zip(first.model.learners, model.learners, strict=True):
        assert get_strengths(after.network) == pytest.approx(get_strengths(before.network))
    with pytest.raises(kn.ParameterError, match=r"result\.of"):
        kn.Landscape(GERMS, prior=first)


def test_lemmas_of_a_result_match_the_words_of_a_memory():
    graph = kn.AssociativeMemory(GERMS, prior=kn.Landscape(GERMS).run()).graph
    assert set(graph) == {"antibiotics", "kill", "bacteria", "resist", "doctors", "worry"}


def test_propositions_match_by_content_and_not_by_id():
    first = kn.ConstructionIntegration(kn.Propositions.from_rows(ROWS)).run()
    for prior in (first, first.graph):
        model = kn.ConstructionIntegration(kn.Propositions.from_rows(RENAMED_ROWS), prior=prior)
        assert list_links(model.graph) == {frozenset({"P8", "P7"})}
        assert model.graph["P8"]["P7"]["weight"] == first.graph["T1"]["T3"]["weight"]


@pytest.mark.parametrize("model_class", [kn.ConstructionIntegration, kn.CECI])
def test_unrelated_text_is_read_as_without_a_prior(model_class):
    first = model_class(kn.sample("lighthouse.txt")).run()
    with pytest.warns(kn.KnownetWarning, match="no effect"):
        result = model_class(GERMS, prior=first.graph).run()
    assert result.nodes.equals(model_class(GERMS).run().nodes)


def test_ceci_result_restores_every_learned_link():
    first = kn.CECI().run()
    graph = kn.CECI(prior=first).graph
    assert dict(graph.edges.items()) == dict(first.graph.edges.items())


@pytest.mark.parametrize("source", [kn.ConstructionIntegration, kn.CECI])
@pytest.mark.parametrize("target", [kn.ConstructionIntegration, kn.CECI])
def test_ci_and_ceci_accept_each_other(source, target):
    assert target(prior=source().run()).graph.number_of_edges() > 0


def test_propositions_become_concept_links_in_a_word_model():
    first = kn.ConstructionIntegration(kn.Propositions.from_rows(ROWS)).run()
    model = kn.AssociativeMemory(["Wolves howl."], prior=first)
    assert list_links(model.graph) == {frozenset({"wolves", "deer"})}


def test_concept_map_becomes_knowledge_propositions():
    text = kn.Propositions.from_rows([("T1", 1, "BIG(whale)"), ("T2", 2, "NEG-IS-A(whale, fish)")])
    concept_map = nx.DiGraph([("Whales", "fish", {"label": "is a"}), ("fish", "gill")])
    model = kn.CECI(text, prior=concept_map)
    *_, belief = model.text.units
    assert (belief.cells["proposition"], belief.kind) == ("IS-A(whale, fish)", "K")
    assert (model.text.cycles, model.text.contradictions) == (((0,), (1, 2)), ((1, 2),))
    assert kn.CECI(model.text, prior=concept_map).text.ids == model.text.ids
    with pytest.raises(kn.ParameterError, match="give one prior"):
        kn.CECI(text, learners=2, prior=[None, concept_map])


def test_dense_prior_is_limited_with_a_warning():
    path = kn.sample("lighthouse.txt")
    with pytest.warns(kn.KnownetWarning, match="10 strongest in each cycle"):
        text = kn.ConstructionIntegration(path, prior=kn.Landscape(path).run()).run().model.text
    assert max(sum(text.units[i].kind == "K" for i in cycle) for cycle in text.cycles) == 10


def test_oversized_prior_is_rejected():
    with pytest.raises(kn.LimitError, match=r"memory\.export"):
        kn.Landscape(GERMS, prior=nx.path_graph(15_001))


def test_command_reads_and_records_a_prior_with_column_options(cli, file, tmp_path):
    text = file("germs.txt", " ".join(GERMS.wording))
    links = file("links.csv", "a,b,x,y\nbacteria,doctors,1,7\n")
    columns = ["--source-column", "a", "--target-column", "b", "--weight-column", "y"]
    assert cli("read", text, "--prior", links, *columns, "--out", "run")[0] == 0
    saved = kn.load_result("run")
    assert saved.graph["bacterium"]["doctor"]["weight"] >= 7
    record = json.loads((tmp_path / "run/run.json").read_bytes())
    assert record["prior"]
    assert record["inputs"][-1]["name"] == "links.csv"
    assert "needs a graph file" in cli("read", text, *columns)[2]


def test_command_chains_result_directories_and_protects_them(cli, tmp_path):
    options = ["read", kn.sample("heat.csv"), "--model", "ci"]
    assert cli(*options, "--out", "first")[0] == 0
    before = (tmp_path / "first/graph.gexf").read_bytes()
    assert cli(*options, "--prior", "first", "--out", "second")[0] == 0
    expected = kn.ConstructionIntegration(prior=kn.ConstructionIntegration().run()).run().nodes
    assert np.allclose(kn.load_result("second").nodes["strength"], expected["strength"], atol=1e-3)
    assert cli(*options, "--prior", "first", "--out", "first", "--force")[0] == 2
    assert (tmp_path / "first/graph.gexf").read_bytes() == before
