"""The fitting problem of any model with the user's own loss function."""

from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from knownet.core.simulation import Simulation
from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.io.files import Source
from knownet.studies.fitting.problem import Criterion, Problem, Setting
from knownet.sweeps.inputs import validate_input
from knownet.utils.progress import quiet

_EVALUATIONS = 128


def build_custom_problem(
    model_class: type[Simulation],
    data: Any,
    options: Mapping[str, Any],
    *,
    loss: Callable[..., float],
    seed: int,
) -> Problem:
    """Return the problem of minimising `loss` on the input `data`, or on each in a dict."""
    if not callable(loss):
        raise InputError(f"loss must be a function of a Result, not {loss!r:.40}")
    is_named = isinstance(data, Mapping)
    named_inputs = data if is_named else {"data": data}
    if not named_inputs:
        raise InputError("data is an empty dict; give an input for each name")
    inputs = {name: validate_input(model_class, item) for name, item in named_inputs.items()}

    def build_model(name: Any, setting: Setting) -> Simulation:
        constructor: Callable[..., Simulation] = model_class
        arguments = [] if inputs[name] is None else [inputs[name]]
        return constructor(*arguments, rng=seed, **options, **setting)

    def compute_loss(name: Any, setting: Setting) -> float:
        with quiet():
            result = build_model(name, setting).run()
        value = loss(result, name) if is_named else loss(result)
        if not isinstance(value, Real):
            raise InputError(f"loss must return a number, not {type(value).__name__}")
        return float(value)

    def predict(settings: Sequence[Setting]) -> Floats:
        return np.array([[compute_loss(name, setting) for name in inputs] for setting in settings])

    sources: list[Source] = []
    for name in inputs:
        model = build_model(name, {})
        sources += model.sources
        if inputs[name] is not None and (loaded := model.get_loaded_input()) is not None:
            inputs[name] = loaded  # A file is parsed once.
    settings = {"measure": getattr(loss, "__name__", type(loss).__name__)}
    criterion = Criterion(list(map(str, inputs)))
    return Problem(predict, criterion, _EVALUATIONS, settings=settings, sources=sources)
