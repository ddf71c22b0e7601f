"""Mesa's own tools, applied to the bundled models and to a user-defined one."""

import multiprocessing

import mesa
import pandas as pd
import pytest
from mesa.experimental.scenarios import Scenario
from threadpoolctl import threadpool_info, threadpool_limits

import knownet as kn
from knownet.models.registry import MODELS, get_model_class
from tests.core.tree_model import Student, Tree

SETTINGS = {"multiplication": {"iterations": 6}, "concept_map": {"module_sizes": 8}}
MEASURES = {
    "landscape": "total_activation",
    "construction_integration": "in_mind",
    "ceci": "in_mind",
    "memory": "working_nodes",
    "multiplication": "squared_error",
    "concept_map": "new_links",
}
each_model = pytest.mark.parametrize("name", MODELS)


def build_model(name, **options):
    return get_model_class(name)(rng=1, **SETTINGS.get(name, {}), **options)


@each_model
def test_run_for_and_run_until_equal_repeated_steps(name):
    stepped, advanced = build_model(name), build_model(name)
    stepped.step()
    advanced.run_for(1)
    pd.testing.assert_frame_equal(advanced.result().steps, stepped.result().steps)
    advanced.run_until(10_000)
    assert (advanced.time, advanced.running) == (advanced.total_steps, False)
    advanced.run_for(3)
    pd.testing.assert_frame_equal(advanced.result().steps, stepped.run().steps)
    assert advanced.result().records["step"].dtype == "int64"


def test_fractional_durations_and_events_follow_mesa_time():
    model, event_steps = Tree(), []

    def log_step():
        event_steps.append(len(model.result().records))

    model.schedule_event(log_step, at=2)
    model.run_for(1.5)
    assert (model.steps, model.time) == (1, 1.5)
    model.run_for(1.5)
    assert (model.steps, model.time, event_steps) == (3, 3, [2])
    with pytest.warns(RuntimeWarning, match="earlier"):
        model.run_until(1)


def test_refused_step_leaves_time_unchanged_and_can_be_retried():
    model = Tree(3)
    model.step()
    early = model.result()
    model.graph["c0"]["c1"]["weight"] = 5
    with pytest.raises(kn.EditError):
        model.run_for(2)
    assert (model.steps, model.time) == (1, 1)
    model.run_for(2)
    for _ in range(2):
        with pytest.raises(kn.InputError, match="ended after 3"):
            model.step()
    assert (model.steps, model.time, len(early.steps)) == (3, 3, 1)


class EarlyStopMixin:
    def step(self):
        self.agents.shuffle_do("step")
        self.running = self.steps < 3


class MixinTree(EarlyStopMixin, Tree):
    pass


class OverridingTree(Tree):
    def step(self):
        super().step()
        self.running = self.steps < 3


@pytest.mark.parametrize("model_class", [MixinTree, OverridingTree])
def test_step_override_is_recorded_once_and_can_end_the_run(model_class):
    model = model_class()
    model.run_for(5)
    assert model.time == 3
    assert model.result().steps[["total", "nodes"]].values.tolist() == [[1, 2], [2, 3], [3, 4]]


def test_blas_has_one_thread_inside_a_step_override():
    class Probe(Tree):
        def step(self):
            pools = threadpool_info()
            self.thread_counts = {p["num_threads"] for p in pools if p["user_api"] == "blas"}

    model = Probe()
    with threadpool_limits(2):
        model.step()
    assert model.thread_counts == {1}


def test_graph_read_during_a_step_is_not_reused_after_it():
    class Reader(Student):
        def step(self):
            self.size_before = len(self.graph)
            super().step()

        def record(self):
            return {"growth": len(self.graph) - self.size_before}

    model = type("ReadingTree", (Tree,), {"learner_class": Reader})(3)
    assert model.run().records["growth"].tolist() == [1, 1, 1]


def test_mutable_record_values_are_copied():
    class Logger(Student):
        def record(self):
            return {"concepts": self.network.nodes}

    records = type("LoggingTree", (Tree,), {"learner_class": Logger})(2).run().records
    assert records["concepts"].map(len).tolist() == [2, 3]


def test_learners_keep_their_ids_when_one_is_removed():
    model = Tree(4, vary={"weight": [1, 2, 3]})
    model.run_for(2)
    early = model.result()
    model.learners[1].remove()
    result = model.run()
    totals = result.records.groupby("learner")["total"].agg(list).to_dict()
    assert totals == {1: [1, 2, 3, 4], 2: [2, 4], 3: [3, 6, 9, 12]}
    assert result.learners[["learner", "weight"]].values.tolist() == [[1, 1], [3, 3]]
    assert result.of(3).summary == {"total": 12}
    assert result.steps.dropna(subset="nodes")["learner"].unique().tolist() == [1, 3]
    assert early.learners["total"].tolist() == [2, 4, 6]
    with pytest.raises(kn.ParameterError, match="one of 1, 3, not 2"):
        result.of(2)


def test_result_with_one_or_no_remaining_learner(tmp_path):
    model = Tree(3, vary={"weight": [1, 2]})
    model.step()
    model.learner.remove()
    result = model.run()
    assert result.steps["learner"].tolist() == [1, 2, 2, 2]
    assert result.of(2).steps["total"].tolist() == [2, 4, 6]
    kn.save(result, tmp_path)
    assert pd.read_csv(tmp_path / "steps.csv")["total"].tolist() == [2, 4, 6]
    model.learner.remove()
    with pytest.raises(kn.InputError, match="every learner was removed"):
        model.result()


def test_agents_added_during_a_run():
    model = Tree(4)
    model.run_for(2)
    mesa.Agent(model)
    late = Student(model, model.learner.params, model.rng)
    result = model.run()
    assert result.numbers == [1, late.unique_id]
    assert result.of(late.unique_id).steps[["step", "nodes"]].values.tolist() == [[3, 2], [4, 3]]


@pytest.mark.parametrize(
    ("name", "parameter"),
    [("landscape", "capacity"), ("ceci", "prior_K1"), ("concept_map", "ensemble")],
)
def test_setting_a_parameter_on_agents_raises(name, parameter):
    model = build_model(name)
    with pytest.raises(kn.ParameterError, match=f"{parameter}.*vary="):
        model.agents.set(parameter, 2)
    assert model.agents.set("group", "control").get("group") == ["control"]


def test_learner_may_assign_its_own_attribute_named_like_a_parameter():
    class Copier(Student):
        def step(self):
            self.weight = 2 * self.params.weight

    model = type("CopyingTree", (Tree,), {"learner_class": Copier})()
    model.step()
    assert model.learner.weight == 2


@each_model
def test_default_collector_has_one_column_per_measure(name):
    model, measure = build_model(name, learners=2), MEASURES[name]
    collector = model.datacollector
    initial = collector.get_model_vars_dataframe()
    assert initial.empty and {measure, "clustering"} <= set(initial)
    assert model.steps == 0
    steps = model.run().steps
    pd.testing.assert_frame_equal(steps, build_model(name, learners=2).run().steps)
    agent_table = collector.get_agent_vars_dataframe().swaplevel().sort_index()
    assert agent_table.values[:, 0].tolist() == steps.values[:, 2].tolist()
    assert list(agent_table) == list(steps)[2:]
    means = collector.get_model_vars_dataframe()[measure]
    assert means.to_dict() == steps.groupby("step")[measure].mean().to_dict()


def test_model_variables_keep_the_latest_value_between_frames():
    model = Tree(4, frames=2)
    model.run()
    assert model.datacollector.get_model_vars_dataframe()["nodes"].tolist() == [2, 2, 2, 5]
    assert model.datacollector.get_agent_vars_dataframe()["nodes"].count() == 2
    with model.learner.edit() as graph:
        graph.add_node("new")
    assert model.datacollector.model_vars["nodes"][-1] == 6


@each_model
def test_user_collector_replaces_the_default(name):
    class Collecting(get_model_class(name)):
        def step(self):
            super().step()
            self.datacollector.collect(self)

    model, measure = Collecting(rng=1, **SETTINGS.get(name, {})), MEASURES[name]
    model.datacollector = mesa.DataCollector(
        model_reporters={"nodes": lambda model: len(model.graph)},
        agent_reporters={measure: lambda learner: learner.record()[measure]},
    )
    steps = model.run().steps
    assert model.datacollector.model_vars["nodes"] == steps["nodes"].tolist()
    collected = model.datacollector.get_agent_vars_dataframe()[measure]
    assert collected.tolist() == steps[measure].tolist()


@each_model
def test_batch_run_has_one_column_per_measure(name, monkeypatch):
    # batch_run changes the start method of the whole process.
    monkeypatch.setattr(multiprocessing, "set_start_method", lambda *args, **kwargs: None)
    grid = {**SETTINGS.get(name, {}), "learners": 2}
    rows = mesa.batch_run(
        get_model_class(name), grid, rng=[1], data_collection_period=1, display_progress=False
    )
    table = pd.DataFrame(rows).sort_values(["AgentID", "Step"], ignore_index=True)
    columns = [MEASURES[name], "edges"]
    expected = build_model(name, learners=2).run().steps
    pd.testing.assert_frame_equal(table[columns], expected[columns])


def test_scenario_supplies_the_seed_and_parameters():
    scenario = Scenario(rng=7, weight=2, school="north")
    model = Tree(scenario=scenario)
    assert (model.seed, model.learner.params.weight, model.scenario) == (7, 2, scenario)


@each_model
def test_solara_page_plots_steps_and_resets(name):
    import ipyvuetify
    import solara
    from mesa.visualization import SolaraViz, make_plot_component

    line_lengths = []

    def log_line_length(ax):
        line_lengths.append(len(ax.lines[0].get_ydata()))

    model = solara.reactive(original := build_model(name))
    plot = make_plot_component(MEASURES[name], post_process=log_line_length)
    page = SolaraViz(model, components=[plot], model_params={**SETTINGS.get(name, {}), "rng": 5})
    _, context = solara.render(solara.AppLayout(children=[page]), handle_error=False)
    context.find(ipyvuetify.Btn, children=["Step"]).widget.click()
    assert (line_lengths[0], line_lengths[-1]) == (0, 1)
    context.find(ipyvuetify.Btn, children=["Reset"]).widget.click()
    assert model.value is not original
    assert (model.value.steps, model.value.seed) == (0, 5)
    context.close()
