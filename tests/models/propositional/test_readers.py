"""Tests that apply to both CI and CECI."""

import pickle

import numpy as np
import pandas as pd
import pytest

import knownet as kn
from analysis.random_propositions import generate_propositions

pytestmark = pytest.mark.parametrize("model_class", [kn.ConstructionIntegration, kn.CECI])


def list_nodes_and_edges(graph):
    return list(graph.nodes(data=True)), list(graph.edges(data=True))


def test_replayed_frames_equal_graph_at_each_step(model_class):
    model, expected = model_class(generate_propositions(30), readings=2), []
    while model.running:
        model.step()
        if model.steps == 3:
            with model.learner.edit() as graph:
                graph.remove_node("P14")
                graph.add_edge("P0", "P12", weight=0.4)
        expected.append(list_nodes_and_edges(model.graph))
    frames = model.result().frames
    assert [list_nodes_and_edges(frame.to_networkx()) for frame in frames] == expected
    assert "P14" not in frames[-1].nodes
    assert all(14 not in cycle.units for cycle in model.learner.network.cycles[3:])


@pytest.mark.parametrize("buffer_size", [0, 1, 3])
@pytest.mark.parametrize("reinstate", [True, False])
def test_cycle_membership_matches_exhaustive_search(model_class, buffer_size, reinstate):
    for seed in range(6):
        text = generate_propositions(24, 3, seed)
        model = model_class(text, buffer_size=buffer_size, reinstate=reinstate, readings=2)
        concepts = [set(unit.concepts) for unit in text.units]
        last_step, buffer = {}, []
        for index, cycle in enumerate(model.run().learner.network.cycles):
            new = text.cycles[index % len(text.cycles)]
            retained = set(buffer) if index % len(text.cycles) else set()
            if reinstate:
                earlier = last_step.keys() - set(new)
                retained |= earlier & {j for i in new for j in text.rivals.get(i, ())}
                retained |= earlier & {j for i in new for j in text.units[i].premises}
                topic = set().union(*(concepts[i] for i in new))
                related = [(last_step[j], j) for j in earlier if topic & concepts[j]]
                if related and not any(topic & concepts[j] for j in retained):
                    retained.add(max(related)[1])
            assert set(cycle.units) == retained | set(new)
            last_step |= dict.fromkeys(cycle.units, index)
            ranked = sorted(zip(cycle.activation.round(9), cycle.units, strict=True), reverse=True)
            buffer = [i for activation, i in ranked if activation > 1e-6][:buffer_size]


def test_result_is_unchanged_by_later_steps(model_class):
    model = model_class(kn.sample("superconductors.csv"))
    model.step()
    early = model.result()
    model.run()
    assert early.learner.recalled.index.tolist() == ["T1", "T2"]
    assert early.summary["cycles"] == 1


def test_reader_is_independent_of_other_learners(model_class):
    text = generate_propositions(40, seed=3)
    class_result = model_class(text, vary={"buffer_size": [4, 0, 2], "readings": [1, 3, 2]}).run()
    single = model_class(text, buffer_size=2, readings=2).run()
    pd.testing.assert_frame_equal(class_result.of(3).edges, single.edges)
    pd.testing.assert_frame_equal(class_result.of(3).nodes, single.nodes)
    assert class_result.of(3).records["status"].iloc[-1] == "finished"


def test_replay_reaches_final_activation_without_side_effects(model_class):
    reader = model_class(kn.sample("superconductors.csv")).run().learner
    before, cycle = reader.get_weight_matrix(), reader.get_cycle(2)
    activations, graphs = reader.iterations(2), list(reader.replay(2))
    assert len(activations) == len(graphs) == cycle.iterations + 1
    np.testing.assert_allclose(activations.iloc[-1], cycle.activation, atol=1e-12)
    assert [g.nodes["COLD"]["activation"] for g in graphs] == activations["COLD"].tolist()
    assert activations.loc[0, "BELIEF"] == 0
    assert reader.get_weight_matrix().equals(before)


def test_the_timeline_of_iterations_covers_the_chosen_cycles(model_class):
    reader = model_class(kn.sample("superconductors.csv"), replay=[2, 6]).run().learner
    timeline = reader.timelines()["iterations"]
    assert timeline.steps[-1] == reader.get_cycle(2).iterations + reader.get_cycle(6).iterations
    hot = timeline.series["activation"][timeline.graph.nodes.index("HOT")]
    assert np.isnan(hot[0])
    assert hot[-1] == pytest.approx(reader.activation["HOT"])


def test_slot_count_is_linear_in_text_length(model_class):
    short, long = (model_class(generate_propositions(n)) for n in (100, 800))
    short.run(), long.run()
    assert long.nodes.pairs.size < 10 * short.nodes.pairs.size


def test_prose_gets_approximation_note_and_exported_table_round_trips(model_class, tmp_path):
    result = model_class(kn.read_text(kn.sample("lighthouse.txt"))).run()
    assert any("approximation" in note for note in result.notes)
    rerun = model_class(kn.save(result, tmp_path / "run") / "propositions.csv").run()
    pd.testing.assert_frame_equal(rerun.nodes, result.nodes)
    assert not any("approximation" in note for note in rerun.notes)


def test_finished_model_is_picklable(model_class):
    model = model_class()
    model.run()
    assert pickle.loads(pickle.dumps(model)).learner.summary() == model.learner.summary()


def test_cycle_over_size_limit_raises(model_class):
    rows = [(f"T{i}", 1, "R(x)") for i in range(1001)]
    with pytest.raises(kn.LimitError, match="more cycles"):
        model_class(kn.Propositions.from_rows(rows))


def test_results_do_not_depend_on_earlier_models_of_the_same_text(model_class):
    def build_tables(text):
        result = model_class(text, buffer_size=1, rng=0).run()
        return [result.nodes, result.edges, result.steps, result.learners, *result.tables.values()]

    expected = build_tables(generate_propositions(40, seed=5))
    text = generate_propositions(40, seed=5)
    earlier = model_class(text, vary={"buffer_size": [0, 1, 4]}, overrides={("P0", "P30"): 0.5})
    earlier.run_for(3)
    with earlier.learner.edit() as graph:
        graph.remove_node("P11")
    earlier.run_for(3)
    for table, expected_table in zip(build_tables(text), expected, strict=True):
        pd.testing.assert_frame_equal(table, expected_table, check_exact=True)
    assert earlier.run().summary["cycles"] == 8


def test_restored_proposition_can_be_reinstated_after_a_whole_reading(model_class):
    rows = [("A", 1, "P(x)"), ("B", 2, "P(y)"), ("C", 3, "P(x)"), ("D", 4, "P(z)")]
    model = model_class(kn.Propositions.from_rows(rows), buffer_size=0, readings=3)
    model.step()
    with model.learner.edit() as graph:
        graph.remove_node("A")
    model.run_for(5)
    with model.learner.edit() as graph:
        graph.add_node("A")
    model.step()
    assert model.learner.get_cycle().reinstated == [0]
