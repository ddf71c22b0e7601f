"""Selection of the explanation for a result's model."""

from collections.abc import Callable
from pkgutil import resolve_name

from knownet.core.result import Result
from knownet.models.registry import MODELS
from knownet.report.explanations import default
from knownet.report.explanations.explanation import Explanation

_MODULE_NAMES = {
    MODELS["landscape"].class_path: "landscape",
    MODELS["construction_integration"].class_path: "propositional",
    MODELS["ceci"].class_path: "propositional",
    MODELS["memory"].class_path: "memory",
    MODELS["multiplication"].class_path: "multiplication",
    MODELS["concept_map"].class_path: "concept_map",
}


def explain_result(result: Result) -> Explanation:
    """Return the explanation of the first learner of `result`.

    A subclass of a bundled model has that model's explanation. Any other model, and a run
    without steps or nodes, has the default one.
    """
    explain: Callable[[Result], Explanation] = default.explain_run
    if result.model.steps and len(result.graph_arrays.nodes):
        for base in reversed(type(result.model).__mro__):
            if name := _MODULE_NAMES.get(f"{base.__module__}:{base.__qualname__}"):
                explain = resolve_name(f"{__package__}.{name}:explain_run")
    return explain(result.first_learner_result)
