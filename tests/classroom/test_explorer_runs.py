"""The explorer's runs, inputs, outcomes and messages, without a server."""

import io
import json
import re
import threading
import zipfile

import networkx as nx
import pytest

import knownet as kn
from knownet.classroom.explorer.controls import build_controls
from knownet.classroom.explorer.messages import adapt_message
from knownet.classroom.explorer.profiles import PROFILES
from knownet.classroom.explorer.runs import DownloadRequest, RunManager, RunRequest
from knownet.models.registry import MODELS, get_model_class

GERMAN = (
    "Der Wolf jagt das Reh, und das Reh frisst das Gras auf der Wiese. Die Wölfe schlafen in dem "
    "Wald, weil sie müde sind. Das Gras wächst nicht, wenn es im Sommer keinen Regen gibt."
)
OPTION_PATTERN = re.compile(r"--\w|\w=\S|knownet \w|Python")
# For each experiment, in order: the outcome's new text, or the sign of its change.
EXPECTED_CHANGES = {
    "landscape": [-1, 1, -1],
    "construction_integration": ["given up", "0 of 2", "0"],
    "ceci": ["given up", 1, "given up"],
    "memory": [-1, -1, -1],
    "multiplication": [1, "0", 1],
    "concept_map": ["0%", -1, 1],
}


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    return RunManager(tmp_path_factory.mktemp("explorer"))


def run_model(manager, model, parameters=(), **input_spec):
    request = RunRequest(model=model, parameters=dict(parameters), input=input_spec)
    return manager.execute_run(request, threading.Event())


def get_outcomes(response):
    return {outcome["label"]: outcome for outcome in response["outcomes"]}


@pytest.mark.parametrize("name", MODELS)
def test_each_parameter_has_a_control_whose_range_is_valid(name):
    parameter_class, controls = get_model_class(name).parameter_class, build_controls(name)
    declarations = parameter_class.get_declarations()
    assert sorted(control["name"] for control in controls) == sorted(declarations)
    for control in controls:
        if control["kind"] == "slider":
            bounds = declarations[control["name"]].bounds
            assert bounds.get("ge", control["min"]) <= control["min"] <= control["default"]
            assert control["default"] <= control["max"] <= bounds.get("le", control["max"])


@pytest.mark.parametrize("name", MODELS)
def test_each_main_control_changes_an_outcome(manager, name):
    for control in build_controls(name):
        if control["isMain"]:
            limits = control.get("min", True), control.get("max", False)
            low, high = (run_model(manager, name, {control["name"]: str(v)}) for v in limits)
            assert low["outcomes"] != high["outcomes"], control["name"]


@pytest.mark.parametrize("name", MODELS)
def test_experiments_have_the_described_effect(manager, name):
    for experiment, expected in zip(
        PROFILES[name].experiments, EXPECTED_CHANGES[name], strict=True
    ):
        before, after = (
            get_outcomes(run_model(manager, name, values, sample=experiment.sample))[
                experiment.outcome
            ]
            for values in ({}, experiment.parameters)
        )
        assert after["text"] != before["text"]
        if isinstance(expected, str):
            assert after["text"] == expected
        else:
            assert (after["value"] - before["value"]) * expected > 0


def test_outcomes_equal_those_of_a_python_run(manager):
    summary = kn.CECI(kn.sample("heat.csv"), knowledge=0.5).run().summary
    outcomes = get_outcomes(run_model(manager, "ceci", {"knowledge": "0.5"}, sample="heat.csv"))
    assert outcomes["Belief"]["text"] == "kept"
    assert outcomes["Recall of the belief"]["value"] == summary["recall_K1"]
    assert outcomes["Recall of its rival"]["value"] == summary["recall_INF1"]
    outcomes = get_outcomes(run_model(manager, "multiplication"))
    assert outcomes["Wrong answers"]["value"] == kn.Multiplication(rng=1).run().summary["errors"]


@pytest.mark.parametrize("name", ["landscape", "construction_integration", "ceci", "memory"])
def test_pasted_greeting_is_prose(manager, name):
    response = run_model(manager, name, text="Hello, Grandma\nToday we went to the zoo.")
    assert "zoo" in " ".join(response["page"]["text"]["passages"])


@pytest.mark.parametrize(
    ("name", "text", "step_count"),
    [
        ("landscape", "cycle,text\n1,rain\n1,wind\n2,flood", 2),
        ("landscape", "cycle\ttext\r\n1\train\r\n1\twind\r\n2\tflood", 2),
        ("ceci", "id;cycle;proposition\nT1;1;FALL(rain)\nT2;1;WET(rain)", 1),
        ("memory", "title,text\nA,Wolves hunt deer\nB,Deer eat grass\nC,Grass needs rain", 3),
        ("memory", "Wolves hunt deer. They howl.\n\nDeer eat grass.", 2),
        ("multiplication", "a,b\n2,3\n7,8", 400),
    ],
)
def test_pasted_tables_and_paragraphs_are_recognised(manager, name, text, step_count):
    assert run_model(manager, name, text=text)["page"]["steps"][-1] == step_count


@pytest.mark.parametrize("name", ["landscape", "construction_integration", "ceci", "memory"])
def test_language_error_names_the_menu_and_the_menu_resolves_it(manager, name):
    with pytest.raises(kn.InputError) as error_info:
        run_model(manager, name, text=GERMAN)
    assert adapt_message(str(error_info.value)).endswith("choose German under “Language”")
    response = run_model(manager, name, text=GERMAN, language="de")
    assert not {"der", "dem"} & set(response["page"]["nodes"]["labels"])
    assert ("semantic_strength" in response["disabledParameters"]) == (name == "landscape")


@pytest.mark.parametrize(
    ("name", "parameters", "text", "expected"),
    [
        ("landscape", {}, kn.sample("heat.csv").read_text("utf-8"), "Misconceptions (CECI)"),
        ("landscape", {}, "cycle,text\n" + "1,a\n" * 15_001, "“window” to 2000"),
        ("landscape", {}, "今日は動物園に行きました。" * 20, "under “Language”"),
        ("multiplication", {"iterations": "100000", "hidden_units": "0"}, "", "hidden_units must"),
        ("ceci", {"decay": "0.9"}, "", "excitation and decay"),
    ],
    ids=["propositions", "units", "script", "range", "combination"],
)
def test_errors_name_no_option(manager, name, parameters, text, expected):
    with pytest.raises(kn.InputError) as error_info:
        run_model(manager, name, parameters, text=text)
    message = adapt_message(str(error_info.value))
    assert expected in message
    assert not OPTION_PATTERN.search(message)


@pytest.mark.parametrize("name", MODELS)
def test_every_sample_runs_and_its_notes_name_no_option(manager, name):
    for sample in PROFILES[name].samples:
        response = run_model(manager, name, sample=sample.name)
        assert not OPTION_PATTERN.search(" ".join(response["inputNotes"] + response["notes"]))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("x is too large; give links=3; or split it", "x is too large; or split it"),
        ("Row 2 is empty. Pass --sheet to select another.", "Row 2 is empty."),
        ("bad cell; write 'a=1 --b' as 3 x 4", "bad cell; write 'a=1 --b' as 3 x 4"),
    ],
)
def test_unknown_advice_on_options_is_removed_outside_quotations(message, expected):
    assert adapt_message(message) == expected


@pytest.mark.parametrize("name", ["space", "connections", "learners"])
def test_constructor_arguments_are_not_parameters(manager, name):
    with pytest.raises(kn.ParameterError, match="unknown parameter"):
        run_model(manager, "landscape", {name: "2"})


def test_beliefs_give_the_run_of_the_parsed_text(manager, english_parser):
    prose, beliefs = (kn.sample(name) for name in ("whale.txt", "whale-beliefs.txt"))
    expected = kn.CECI(kn.parse_propositions(prose, knowledge=beliefs)).run().summary
    text = prose.read_text("utf-8")
    response = run_model(manager, "ceci", text=text, beliefs=beliefs.read_text("utf-8") + "\n\n")
    assert get_outcomes(response)["Recall of the belief"]["value"] == expected["recall_K1"]
    assert not response["disabledParameters"]
    assert "knowledge" in run_model(manager, "ceci", text=text)["disabledParameters"]


def test_beliefs_without_a_pipeline_give_its_install_command(manager):
    with pytest.raises(kn.InputError) as error_info:
        run_model(
            manager, "ceci", text="Balena este un mamifer.", language="ro", beliefs="Un pește"
        )
    assert adapt_message(str(error_info.value)).endswith("python -m spacy download ro_core_news_sm")


def test_beliefs_for_a_table_of_propositions_are_refused(manager):
    with pytest.raises(kn.InputError, match="empty “Beliefs”"):
        run_model(manager, "ceci", sample="heat.csv", beliefs="Heat is a fluid.")


def test_only_the_listed_samples_are_read(manager):
    with pytest.raises(kn.InputError, match="no sample"):
        run_model(manager, "multiplication", sample=str(kn.sample("multiplication_problems.csv")))


def test_download_repeats_a_run_that_is_not_retained(manager, tmp_path):
    response = manager.execute_run(RunRequest(model="concept_map", seed=""), threading.Event())
    request = DownloadRequest(model="concept_map", seed=response["seed"], filename="results.zip")
    archive = zipfile.ZipFile(
        io.BytesIO(RunManager(tmp_path).export_file(request, threading.Event()))
    )
    assert json.loads(archive.read("run.json"))["seed"] == int(response["seed"])
    graph = nx.read_gexf(archive.open("graph.gexf"))
    assert graph.number_of_edges() == get_outcomes(response)["Links"]["value"]
    assert "report.html" in archive.namelist()
