import networkx as nx
import numpy as np
import pandas as pd
import pytest

import knownet as kn
from knownet.models.memory.taxonomy import compute_subsumption


@pytest.fixture
def memory():
    memory = kn.Memory(rng=1)
    memory.learn(kn.sample("almanac.jsonl"))
    return memory


def test_associations_are_personalised_pagerank_over_discounted_strength(memory):
    graph, table = memory.export(), memory.associate("Coffee, rain", top=1000)
    exact = nx.pagerank(graph, 0.5, {"coffee": 1, "rain": 1}, tol=1e-12)
    assert set(table["word"]) == set(graph) - {"coffee", "rain"}
    expected = [exact[w] / graph.degree(w, "weight") ** 0.25 for w in table["word"]]
    assert table["score"].tolist() == pytest.approx(expected, abs=1e-6)
    assert table["score"].is_monotonic_decreasing


def test_paper_mode_converges_to_strength_for_any_cue(memory):
    graph = memory.export()
    for cue in ("coffee", "heron"):
        table = memory.associate(cue, mode="paper")
        share = [graph.degree(w, "weight") / 2 / graph.size("weight") for w in table["word"]]
        assert table["activation"].tolist() == pytest.approx(share, abs=1e-5)


def test_paper_mode_reports_non_convergence():
    memory = kn.Memory()
    memory.learn(["ant bee"])
    assert "did not converge" in memory.associate("ant", mode="paper").attrs["notes"][0]


def test_unknown_cue_reports_near_matches(memory):
    with pytest.raises(kn.InputError, match="near matches: coffee"):
        memory.associate("cofee")
    with pytest.raises(kn.InputError, match="stop words"):
        memory.associate("the")
    assert "heron" in memory.associate("herron fish").attrs["notes"][0]


def test_queries_do_not_modify_state(memory, tmp_path):
    memory.save(tmp_path / "before")
    memory.search("heron", among=["A new heron and an unseen egret."])
    memory.search(among=["A new heron and an unseen egret."], by="links")
    memory.disambiguate("bank", "reeds egret", ["river", "money"])
    memory.taxonomy("coffee")
    memory.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_the_baseline_is_the_tf_idf_cosine():
    memory = kn.Memory()
    memory.learn({"a": "ant ant bee", "b": "bee cat", "c": "dog"})
    ant, bee = (1 + np.log(2)) * (1 + np.log(4 / 2)), 1 + np.log(4 / 3)
    table = memory.search("ant", by="tfidf")
    assert table[["document", "score"]].values.tolist() == [
        ["a", pytest.approx(ant / np.hypot(ant, bee))]
    ]


def test_search_finds_a_document_that_lacks_the_query(memory):
    texts = {"reeds": "Fish hide in reeds and mud.", "debt": "A loan is a debt."}
    assert memory.search("heron", among=texts)["document"].tolist() == ["reeds"]
    assert memory.search("heron", among=texts, by="tfidf").empty


def test_feedback_changes_weights_by_one_and_ignores_repeats():
    memory = kn.Memory()
    memory.learn({"a": "ant bee", "b": "cat dog"})
    assert memory.feedback("a", 2) == {"accepted": 1, "rejected": 1, "repeats": 0, "skipped": []}
    assert memory.feedback(["a"], [{"new": "eel fox"}])["repeats"] == 1
    assert list(memory.export().edges(data="weight")) == [("ant", "bee", 2)]
    assert "eel" not in memory and memory.info()["documents"] == 2
    memory.feedback("a", again=True)
    assert memory.get_weights(["ant", "bee"]).loc["bee", "ant"] == 3
    with pytest.raises(kn.InputError, match="both"):
        memory.feedback("a", "a")


def test_feedback_changes_the_ranking(memory):
    with pytest.raises(kn.InputError, match="give a query"):
        memory.search()
    first = memory.search("harvest")["document"][0]
    memory.feedback("Herons", first)
    assert first not in memory.search("harvest", 3)["document"].tolist()
    for by in ("memory", "tfidf"):
        order = memory.search(top=None, by=by)["document"].tolist()
        assert order[0] == "Herons" and order.index("Ducks") < order.index(first)


def test_ranking_by_links_is_the_mean_log_weight():
    memory = kn.Memory(retrieved=0)
    memory.learn(["ant bee", "bee ant", "bee cat"])
    table = memory.search(among=["dog eel", "ant bee cat"], by="links")
    assert table["score"].tolist() == pytest.approx([(np.log(3) + np.log(2)) / 3, 0])


def test_disambiguation_selects_sense_by_context(memory):
    for context, sense in (("a duck on the bank", "river"), ("the bank gave credit", "money")):
        assert memory.disambiguate("bank", context, ["river", "money"])["sense"][0] == sense
    with pytest.raises(kn.InputError, match="longer context"):
        memory.disambiguate("bank", "the bank", ["river", "money"])


def test_subsumption_matches_dense_definition(memory):
    w = nx.to_numpy_array(memory.export())
    s = w.sum(axis=1)
    p = np.log(np.maximum(w * s.sum() / np.outer(s, s), 1))
    mu = p / (1 + p)
    expected = np.minimum(mu[:, None], mu[None]).sum(axis=2) / mu.sum(axis=1, keepdims=True)
    assert compute_subsumption(memory.state.long_term, np.arange(len(w))) == pytest.approx(expected)


@pytest.mark.parametrize("threshold", [None, 0.1, 0.6])
def test_a_taxonomy_is_acyclic_and_reduced(memory, threshold):
    graph = memory.taxonomy(threshold=threshold)
    is_a = nx.DiGraph((u, v) for u, v, label in graph.edges(data="label") if label == "is a")
    assert is_a.edges and nx.is_directed_acyclic_graph(graph)
    assert set(nx.transitive_reduction(is_a).edges) == set(is_a.edges)
    assert "experimental" in graph.graph["description"]


def test_a_neighbourhood_is_a_subgraph(memory):
    subgraph = memory.export("coffee", 5)
    assert set(subgraph) == {"coffee", *memory.associate("coffee", 5)["word"]}
    assert nx.utils.edges_equal(
        subgraph.edges(data=True), memory.export().subgraph(subgraph).edges(data=True)
    )


def test_weights_correlate_with_topic_ratings_but_not_with_control(memory):
    topics = ["Heron fish reeds duck", "loan debt interest credit", "coffee beans crop harvest"]
    terms, topic = " ".join([*topics, "unicorn"]).split(), np.arange(13) // 4

    def compare_with_groups(groups):
        ratings = pd.DataFrame(1.0 + 6 * (groups[:, None] == groups), terms, terms)
        return memory.compare(ratings, similarities=True)

    by_topic, control = compare_with_groups(topic), compare_with_groups(np.arange(13) % 3)
    assert by_topic["missing"] == ["unicorn"]
    assert by_topic["correlation"] > 0.6 > 0 > control["correlation"]


def test_single_word_memory_supports_queries():
    memory = kn.Memory()
    memory.learn(["heron"])
    assert memory.associate("heron").empty and list(memory.export("heron")) == ["heron"]
    assert len(memory.search("heron")) == 1


@pytest.mark.parametrize("numbers", [np.array([1, 2]), range(1, 3), pd.Index([1, 2])])
def test_feedback_accepts_numbers_in_any_collection(numbers):
    memory = kn.Memory()
    memory.learn(["ant bee", "cat dog"])
    counts = memory.feedback(numbers, reject=None)
    assert (counts["accepted"], counts["skipped"]) == (2, [])
    with pytest.raises(kn.InputError, match="must be text"):
        memory.associate(5)
