import networkx as nx
import numpy as np
import pandas as pd
import pytest

import knownet as kn

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay"]
TEXT = ["ant bee cat dog", "ant bee eel", "bee fox gnu eel"]


def get_link_weights(graph):
    return {frozenset((u, v)): w for u, v, w in graph.edges(data="weight")}


def test_update_matches_published_example():
    prior = nx.Graph(
        [("Hemingway", "writer", {"weight": 7}), ("Hemingway", "story", {"weight": 4})]
    )
    model = kn.AssociativeMemory(["Hemingway, the writer."], prior=prior, retrieved=0, rng=1)
    graph = model.run().graph
    strength = graph.nodes["hemingway"]["strength"]
    assert [link["weight"] / strength for link in graph["hemingway"].values()] == [8 / 12, 4 / 12]


def test_aged_links_below_minimum_weight_are_deleted():
    memory = kn.Memory(half_life=1, retrieved=0)
    memory.learn(["ant bee", *["cat dog"] * 2000], again=True)
    assert get_link_weights(memory.export()) == {frozenset(("cat", "dog")): pytest.approx(2)}


def test_carry_over_keeps_the_previous_paragraph_in_the_cue():
    prior = nx.Graph([("ant", "bee")])
    for carry_over, linked in ((0, False), (0.3, True)):
        model = kn.AssociativeMemory([["ant", "cat"]], prior=prior, carry_over=carry_over, rng=1)
        assert model.run().graph.has_edge("cat", "bee") == linked


def test_degree_exponent_of_100_stories_matches_published_value(data):
    news = kn.read_corpus(data / "corpora/reuters100.jsonl").documents
    merged = [[paragraph for text in news for paragraph in text.paragraphs]]
    exponents = []
    for seed in range(10):
        model = kn.AssociativeMemory(merged, rng=seed)
        model.step()
        exponents.append(kn.metrics.degree_exponent(model.memory.export_arrays())["exponent"])
    assert 3.1 <= np.mean(exponents) <= 3.4  # section 3 has 3.2657, on other stories


def test_simulation_matches_memory_learn():
    memory = kn.Memory(rng=5)
    memory.learn(kn.sample("almanac.jsonl"))
    model = kn.AssociativeMemory(rng=5, learners=2)
    model.run()
    assert (
        get_link_weights(model.graph)
        == get_link_weights(memory.export())
        != get_link_weights(model.learners[1].graph)
    )
    with pytest.raises(kn.EditError, match="copy"):
        model.memory.learn(["ant bee"])


def test_all_input_types_give_same_memory(file):
    text = "The ant met a bee. It ran. Then the cat came too.\n\nA dog barked."
    path = file("a.txt", text)
    forms = [path, str(path), [str(path)], path.parent, kn.read_text(path), {"a": text}]
    forms += [[text.split("\n\n")], pd.DataFrame({"text": [text]})]
    expected = get_link_weights(kn.AssociativeMemory([text], rng=1).run().graph)
    assert all(
        get_link_weights(kn.AssociativeMemory(form, rng=1).run().graph) == expected
        for form in forms
    )


def test_edits_are_applied_and_replayed():
    model = kn.AssociativeMemory(["ant bee cat", "dog eel", "fox ant"], rng=1, retrieved=1)
    model.step()
    with model.learner.edit() as graph:
        graph.remove_node("bee")
        graph.add_edge("ant", "gnu", weight=9)
    with pytest.raises(kn.EditError, match="0 or more"), model.learner.edit() as graph:
        graph.add_edge("ant", "cat", weight=-1)
    result = model.run()
    assert list(model.working_memory()) == ["fox", "ant", "gnu"]
    assert list(result.frames[0].nodes) == ["ant", "cat", "gnu"]
    assert get_link_weights(result.frames[-1].to_networkx()) == get_link_weights(model.graph)


def test_growth_timeline_has_one_step_per_word():
    model = kn.AssociativeMemory([TEXT], rng=1, partners=1, directed=True)
    model.step()
    growth = model.learner.growth()
    assert (~np.isnan(growth.weights)).sum(axis=0).tolist() == list(range(1, 8))
    assert set(growth.graph.to_networkx().edges) == set(model.working_memory().edges)


def test_skipped_documents_are_reported(monkeypatch):
    monkeypatch.setattr("knownet.models.memory.documents.MAX_PARAGRAPH_WORDS", 4)
    batch = kn.Memory().learn({"valid": "ant bee", "empty": "It is 42.", "long": " ".join(WORDS)})
    assert [message.split()[0] for message in batch.skipped] == ["empty", "long"]
    with pytest.raises(kn.InputError, match="no content words"):
        kn.AssociativeMemory(["It is 42."])
    with pytest.raises(kn.InputError, match="check the path"):
        kn.AssociativeMemory(["missing.txt"])


def test_surplus_cap_limits_retrievals_of_a_word(monkeypatch):
    def count_retrievals():
        model = kn.AssociativeMemory(["ant zebra", *(f"ant word{i}" for i in range(40))], rng=1)
        model.run()
        return sum("zebra" in model.working_memory(step) for step in range(2, 42))

    assert count_retrievals() == 1 + 10  # once for its own document, and the surplus
    monkeypatch.setattr("knownet.models.memory.network.MAX_SURPLUS", 100)
    assert count_retrievals() == 40
