"""The base classes, tested with a small user-defined model."""

import gc
import os
import pickle
import subprocess
import sys
import weakref

import mesa
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import knownet as kn
from knownet.core import result as result_module
from knownet.graphs.arrays import to_graph_arrays
from tests.core.tree_model import Student, Tree, get_link_weights


def test_simulation_is_a_mesa_model_with_networkx_graphs():
    model = Tree()
    model.step()
    assert isinstance(model, mesa.Model)
    assert isinstance(model.learner, mesa.Agent)
    assert type(model.graph) is nx.Graph
    assert model.graph is model.graph
    assert dict(model.graph.nodes(data="order")) == {"c0": 1, "c1": 2}
    result = model.run()
    collected = model.datacollector.get_agent_vars_dataframe()["total"]
    assert result.steps["total"].tolist() == collected.tolist() == [*range(1, 9)]
    with pytest.raises(kn.InputError, match="ended after 8"):
        model.step()
    assert model.steps == 8


def test_steps_have_the_metrics_of_the_graph_at_that_step():
    model, expected = Tree(rng=3), []
    while model.running:
        model.step()
        expected.append(nx.average_shortest_path_length(model.graph))
    assert model.run().steps["path_length"].tolist() == pytest.approx(expected)


def test_recorded_seed_reproduces_the_run_and_learners_differ():
    first = Tree(20, learners=3).run()
    repeated = Tree(20, learners=3, rng=first.seed).run()
    pd.testing.assert_frame_equal(first.edges, repeated.edges)
    assert len({frozenset(get_link_weights(first.of(n).graph)) for n in (1, 2, 3)}) == 3
    assert get_link_weights(Tree(20, rng=first.seed).run().graph) == get_link_weights(first.graph)
    assert Tree().seed != Tree().seed


def test_vary_assigns_lists_cyclically_and_draws_from_functions():
    result = Tree(learners=3, vary={"weight": [1, 2]}).run()
    assert result.learners["total"].tolist() == [8, 16, 8]
    assert result.summary == {"total": pytest.approx(32 / 3)}
    assert result.nodes.groupby("learner").size().to_dict() == {1: 9, 2: 9, 3: 9}
    drawn = Tree(learners=5, vary={"weight": lambda rng: rng.uniform(1, 2)}, rng=1).run()
    assert drawn.learners["weight"].nunique() == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weight": 0}, "weight must be above 0 and at most 10, not 0"),
        ({"weight": float("nan")}, "weight must be"),
        ({"weight": "heavy"}, "weight must be a valid number, not heavy"),
        ({"wieght": 1}, "unknown parameter 'wieght'; valid ones: weight"),
        ({"vary": {"weight": [1, 11]}}, "at most 10"),
        ({"vary": {"weight": [1]}, "weight": 2}, "both set and varied"),
        ({"learners": 0}, "learners must be a whole number from 1"),
        ({"links": "some"}, "or all"),
        ({"rng": -1}, "seed"),
        ({"prior": [nx.Graph()], "learners": 2}, "1 graphs for 2 learners"),
    ],
)
def test_invalid_setting_raises_parameter_error(options, message):
    with pytest.raises(kn.ParameterError, match=message):
        Tree(**options)


def test_mutating_a_snapshot_raises_edit_error():
    model = Tree()
    model.step()
    for change in (lambda g: g.add_edge(1, 2), lambda g: g.remove_node("c0"), lambda g: g.clear()):
        with pytest.raises(kn.EditError, match=r"edit\(\)"):
            change(model.graph)
    model.graph.copy().add_edge(1, 2)
    model.graph.nodes["c0"]["note"] = "annotating is fine"
    model.step()
    model.graph["c0"]["c1"]["weight"] = 5
    with pytest.raises(kn.EditError, match=r"'c0' - 'c1'.*edit\(\)"):
        model.step()
    assert model.steps == 2
    assert len(model.run().steps) == 8


def test_edit_updates_the_state_and_the_current_frame():
    model = Tree(2, rng=1)
    model.step()
    with model.learner.edit() as graph:
        graph.remove_node("c0")
        graph.add_edge("c1", "new", weight=-2)
        graph.nodes["c1"]["activation"] = 0.5
    assert get_link_weights(model.graph) == {frozenset(("c1", "new")): -2}
    assert model.graph.nodes["c1"]["activation"] == 0.5
    with pytest.raises(kn.EditError, match="strength"), model.learner.edit() as graph:
        graph.add_node("x")
        graph.nodes["c1"]["strength"] = 9
    with pytest.raises(ZeroDivisionError), model.learner.edit() as graph:
        graph.clear()
        raise ZeroDivisionError
    assert list(model.run().frames[0].nodes) == ["c1", "new"]


def test_prior_is_shared_or_per_learner():
    prior = nx.DiGraph([("x", "y", {"weight": 0.5})])
    assert get_link_weights(Tree(prior=prior).graph) == {frozenset("xy"): 0.5}
    model = Tree(learners=2, prior=[None, prior])
    assert [learner.graph.number_of_edges() for learner in model.learners] == [0, 1]


def test_result_is_lazy_and_unaffected_by_later_steps(monkeypatch):
    model = Tree(learners=2, frames=2)
    with monkeypatch.context() as patch:
        patch.setattr(nx.Graph, "__init__", lambda *_: pytest.fail("built a graph"))
        for _ in range(3):
            model.step()
        early = model.result()
        second, final = early.of(2), model.run()
    with model.learner.edit() as graph:
        graph.clear()
    assert (len(early.graph), len(second.graph), len(final.graph)) == (4, 4, 9)
    assert early.first_learner_result.steps["nodes"].dropna().tolist() == [2, 4]
    assert len(model.run().graph) == 0


def test_subsampled_frames_are_reported_in_notes():
    result = Tree(20, frames=3).run()
    assert result.steps.dropna()["step"].tolist() == [1, 10, 20]
    assert "3 of 20 steps" in result.notes[0]


def test_blas_has_limit_blas_threads_inside_a_step():
    thread_counts = []

    class Probe(Student):
        def step(self):
            thread_counts.extend(
                p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"
            )

    type("Probing", (Tree,), {"learner_class": Probe})(1).run()
    assert set(thread_counts) == {1}


def test_blas_loaded_after_the_first_limit_is_also_limited():
    script = (
        "from knownet.utils.threads import limit_blas_threads\n"
        "with limit_blas_threads(): pass\n"
        "import scipy.optimize, threadpoolctl\n"
        "with limit_blas_threads():\n"
        "    print({p['num_threads'] for p in threadpoolctl.threadpool_info()})"
    )
    env = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env).strip() == b"{1}"


def test_model_is_garbage_collected():
    result = Tree().run()
    model = weakref.ref(result.model)
    del result
    gc.collect()
    assert model() is None


def test_unpickled_model_continues_the_run():
    model = kn.Landscape(rng=1)
    model.step()
    restored = pickle.loads(pickle.dumps(model))
    pd.testing.assert_frame_equal(restored.run().nodes, model.run().nodes)


def test_user_model_saves_report_and_gephi_files(tmp_path, open_page, gephi_accepts):
    kn.save(Tree(learners=2).run(), tmp_path, figures="png")
    assert len(gephi_accepts(tmp_path / "timeline.gexf")["nodes"]) == 9
    assert len(pd.read_csv(tmp_path / "class_steps.csv")) == 16
    page = open_page(tmp_path / "report.html")
    assert page.inner_text("#position") == "Step 8 of 8"
    assert "Total" in page.inner_text("#charts")


def test_path_length_is_estimated_only_in_large_frames_before_the_last(monkeypatch):
    frames = [to_graph_arrays(nx.barabasi_albert_graph(n, 2, seed=n)) for n in (500, 900, 1000)]
    exact = result_module.compute_frame_metrics(frames, [1, 2, 3])
    assert "path_length_exact" not in exact
    monkeypatch.setattr(result_module, "_MAX_EXACT_PATH_NODES", 600)
    table = result_module.compute_frame_metrics(frames, [1, 2, 3])
    assert table["path_length_exact"].tolist() == [True, False, True]
    assert (table["path_length"] == exact["path_length"]).tolist() == [True, False, True]
    assert np.allclose(table["path_length"], exact["path_length"], rtol=0.005)


def test_drawn_integer_parameter_is_rounded_and_explicit_fraction_raises():
    drawn = kn.CECI(learners=3, vary={"buffer_size": lambda rng: rng.uniform(1.6, 2.4)})
    assert [learner.params.buffer_size for learner in drawn.learners] == [2, 2, 2]
    with pytest.raises(kn.ParameterError, match="buffer_size"):
        kn.CECI(buffer_size=2.5)
