"""Individual differences: one set of parameters for each learner of a class."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from knownet.core.parameters import Parameters
from knownet.errors import LimitError, ParameterError
from knownet.utils.validation import validate_integer

MAX_LEARNERS = 100_000

type Vary = Mapping[str, Iterable[Any] | Callable[[np.random.Generator], Any]]


def build_learner_parameters[ParametersT: Parameters](
    parameter_class: type[ParametersT],
    shared_values: Mapping[str, Any],
    vary: Vary,
    learners: int | None,
    seed: np.random.SeedSequence,
) -> list[ParametersT]:
    """Return each learner's parameters: `shared_values`, and a value for each name in `vary`.

    A list in `vary` is assigned cyclically. A function is called once per learner, with a generator
    from `seed`, and its value is rounded for an integer parameter. If `learners` is None, the
    longest list determines the number of learners.
    """
    value_lists = {}
    for name, values in vary.items():
        if name in shared_values:
            raise ParameterError(f"{name} is both set and varied; choose one")
        if not callable(values):
            is_list = isinstance(values, Iterable) and not isinstance(values, str)
            value_lists[name] = list(values) if is_list else []
            if not value_lists[name]:
                raise ParameterError(f"vary {name} needs a list of values, or a function of rng")
    max_length = max(map(len, value_lists.values()), default=1)
    if learners is None and vary and not value_lists:
        raise ParameterError("say how many learners to draw, with learners=N or --learners N")
    count = max_length if learners is None else validate_integer("learners", learners)
    if count < max_length:
        raise ParameterError(f"vary has {max_length} values, which is more than learners={count}")
    if count > MAX_LEARNERS:
        raise LimitError(f"{count:,} learners are more than the limit of {MAX_LEARNERS:,}")
    if not vary:
        return [parameter_class.from_values(shared_values)] * count

    rng = np.random.default_rng(seed)
    declarations = parameter_class.get_declarations()
    integer_names = {name for name, declared in declarations.items() if declared.is_integer}

    def get_value(name: str, learner_index: int) -> Any:
        if not callable(draw := vary[name]):
            return value_lists[name][learner_index % len(value_lists[name])]
        value = draw(rng)
        return round(value, 0) if name in integer_names and isinstance(value, float) else value

    return [
        parameter_class.from_values(
            {**shared_values, **{name: get_value(name, i) for name in vary}}
        )
        for i in range(count)
    ]
