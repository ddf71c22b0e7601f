"""A learner whose state is a plain NetworkX graph."""

import networkx as nx
import pandas as pd
import pytest

import knownet as kn
from tests.core.tree_model import Tree, get_link_weights


class GraphStudent(kn.Learner):
    """The rule of `tree_model.Student`."""

    graph_class = nx.Graph

    def setup(self):
        self.network = self.graph_class()
        self.network.add_node("c0", kind="root", activation=1.0, history=[0])

    def step(self):
        parent = list(self.network)[self.rng.integers(len(self.network))]
        self.network.add_edge(parent, f"c{self.model.steps}", weight=self.params.weight, kind="is")

    def record(self):
        return {"total": self.network.size("weight")}

    summary = record


class GraphTree(Tree):
    learner_class = GraphStudent


def build_model_class(**attributes):
    learner_class = type("CustomStudent", (GraphStudent,), attributes)
    return type("CustomTree", (Tree,), {"learner_class": learner_class})


@pytest.mark.parametrize("seed", range(3))
def test_results_equal_those_of_a_matrix_network(seed):
    results = []
    for model_class in (GraphTree, Tree):
        prior = nx.Graph([("c0", "x", {"weight": 0.5}), ("x", "y", {"weight": 0})])
        model = model_class(rng=seed, weight=2, prior=prior, links=2)
        model.run_for(4)
        with model.learner.edit() as graph:
            graph.remove_edge("c0", "x")
            graph.add_edge("c1", "z", weight=-3)
        results.append(model.run())
    actual, expected = results
    pd.testing.assert_frame_equal(actual.steps, expected.steps)
    columns = expected.nodes.columns.drop("activation")
    pd.testing.assert_frame_equal(actual.nodes[columns], expected.nodes[columns])
    assert get_link_weights(actual.graph) == get_link_weights(expected.graph)
    assert (actual.timeline.present == expected.timeline.present).all()


def test_edit_changes_attributes_in_place_and_leaves_earlier_results():
    model = GraphTree(rng=1)
    model.run_for(3)
    network, early = model.learner.network, model.result()
    with model.learner.edit():
        pass
    assert model.edit_steps == []
    with model.learner.edit() as graph:
        del graph.nodes["c0"]["kind"]
        graph.nodes["c1"]["mastery"] = 0.5
        graph["c0"]["c1"]["kind"] = "has"
        graph.remove_node("c3")
    assert model.learner.network is network
    assert network.nodes["c0"] == {"activation": 1, "history": [0]}
    assert network.nodes["c1"] == {"mastery": 0.5}
    assert network["c0"]["c1"] == {"weight": 1, "kind": "has"}
    assert (len(model.graph), len(early.graph)) == (3, 4)


def test_edit_of_the_pruned_graph_leaves_hidden_links():
    model = GraphTree(prior=nx.complete_graph(4))
    with model.learner.edit(links=1) as graph:
        visible_count = graph.number_of_edges()
        graph.clear_edges()
    assert 0 < model.learner.network.number_of_edges() == 6 - visible_count < 6


def test_invalid_edit_changes_nothing():
    model = GraphTree()
    with pytest.raises(kn.EditError, match="strength of 'c0'"), model.learner.edit() as graph:
        graph.add_node("x")
        graph.nodes["c0"]["strength"] = 9
    with pytest.raises(kn.InputError, match="weight 'heavy'"), model.learner.edit() as graph:
        graph.add_edge("c0", "x", weight="heavy")
    assert list(model.learner.network) == ["c0"]


def test_undirected_prior_links_both_ways_in_a_directed_graph():
    model = build_model_class(graph_class=nx.DiGraph)(prior=nx.Graph([("a", "b")]))
    assert set(model.graph.edges) == {("a", "b"), ("b", "a")}


def test_step_may_assign_a_new_graph():
    def step(self):
        self.network = nx.grid_2d_graph(2, self.model.steps)

    assert build_model_class(step=step)(3).run().steps["nodes"].tolist() == [2, 4, 6]


def test_frames_keep_the_value_of_a_mutable_attribute():
    def step(self):
        self.network.nodes["c0"]["history"].append(self.model.steps)

    frames = build_model_class(step=step)(2).run().frames
    assert [frame.node_data["history"][0] for frame in frames] == ["[0, 1]", "[0, 1, 2]"]


def test_multigraph_raises():
    with pytest.raises(kn.InputError, match="Graph or DiGraph, not a MultiGraph"):
        build_model_class(graph_class=nx.MultiGraph)().run()


def test_report_gephi_files_and_sweep(tmp_path, open_page, gephi_accepts):
    kn.save(GraphTree(learners=2).run(), tmp_path)
    assert len(gephi_accepts(tmp_path / "timeline.gexf")["nodes"]) == 9
    assert open_page(tmp_path / "report.html").inner_text("#position") == "Step 8 of 8"
    runs = kn.sweep(GraphTree, {"weight": [1, 2]}, metrics=True, jobs=1, rng=1).runs
    assert runs[["total", "edges"]].values.tolist() == [[8, 8], [16, 8]]
