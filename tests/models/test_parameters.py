"""Every declared parameter of a bundled model affects its results."""

import pytest

import knownet as kn
from knownet.models.registry import MODELS, get_model_class

# Settings under which every parameter has an effect and a run is fast.
BASE_SETTINGS = {
    "ceci": {"readings": 2, "knowledge": 0.5},
    "multiplication": {"iterations": 20},
}
ALTERNATIVE_VALUES = {
    "window": 10, "iterations": 7, "hidden_units": 9, "code": "even", "preset": "m-G2",
    "module_sizes": 9, "rule": "fixed", "ensemble": 3, "max_iterations": 1, "tolerance": 0.05,
    "alpha": 9, "attempts": 5, "cross_alpha": 9, "cross_decay": 3, "cross_attempts": 3,
    "half_life": 2, "buffer_size": 0,
}  # fmt: skip


def serialize_results(model, inputs, settings):
    results = (model(*arguments, rng=1, **settings).run() for arguments in inputs)
    return repr([(result.summary, sorted(result.graph.edges(data="weight"))) for result in results])


@pytest.mark.parametrize("name", MODELS)
def test_every_parameter_changes_the_results(name):
    model, settings, inputs = get_model_class(name), BASE_SETTINGS.get(name, {}), [()]
    if (
        "propositions" in MODELS[name].input_description
    ):  # Their samples carry no proposition between cycles.
        inputs.append((kn.read_text(kn.sample("lighthouse.txt")),))
    baseline = serialize_results(model, inputs, settings)
    assert serialize_results(model, inputs, settings) == baseline
    ineffective_names = []
    for key, value in model(**settings).learner.params:
        alternative = not value if isinstance(value, bool) else ALTERNATIVE_VALUES.get(key)
        if alternative is None:
            alternative = value + 1 if isinstance(value, int) else 0.6 * (value or 0.5)
        if serialize_results(model, inputs, settings | {key: alternative}) == baseline:
            ineffective_names.append(key)
    assert ineffective_names == []
