"""The bundled models by name. Listing them imports none; each runs a sample without arguments."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from knownet.errors import ParameterError
from knownet.samples import sample


class ModelEntry(NamedTuple):
    """The registration of a bundled model.

    Attributes
    ----------
    class_path
        The `Simulation` subclass, as ``module:class``. It names its parameter class, and its
        constructor loads the input.
    title
        The name in pages and listings.
    description
        One sentence on what the model demonstrates.
    input_description
        The input that the model accepts; empty if it has none.
    demo_sample
        The sample that the demo runs; empty for the default input.
    """

    class_path: str
    title: str
    description: str
    input_description: str
    demo_sample: str = ""


_PROPOSITION_INPUT = "prose, or a table of propositions"

MODELS = {
    "landscape": ModelEntry(
        "knownet.models.landscape.model:Landscape",
        "The reading landscape",
        "Words light up, fade and link as a story is read.",
        "prose, or a table of units",
    ),
    "construction_integration": ModelEntry(
        "knownet.models.construction_integration.model:ConstructionIntegration",
        "Construction-Integration",
        "Propositions that fit together survive; the rest die out.",
        _PROPOSITION_INPUT,
        "superconductors.csv",
    ),
    "ceci": ModelEntry(
        "knownet.models.ceci.model:CECI",
        "Misconceptions (CECI)",
        "What a reader already believes competes with what the text implies.",
        _PROPOSITION_INPUT,
        "seasons.csv",
    ),
    "memory": ModelEntry(
        "knownet.models.memory.model:AssociativeMemory",
        "Working and long-term memory",
        "Documents leave a network of words, with hubs.",
        "prose, or a file of documents",
    ),
    "multiplication": ModelEntry(
        "knownet.models.multiplication.model:Multiplication",
        "The times table",
        "A pupil learns to multiply, and errs in telling ways.",
        "a table of problems",
    ),
    "concept_map": ModelEntry(
        "knownet.models.concept_map.model:ConceptMapGrowth",
        "A growing concept map",
        "A student ties each new concept to recent ones.",
        "",
    ),
}

#: The demo first saves the model without kernels, which compiles those of graphs and pages, and
#: leaves the model with the most kernels to the end. `cli.precompile` has compiled them by then.
DEMO_ORDER = sorted(MODELS, key=lambda name: {"concept_map": -1, "memory": 1}.get(name, 0))


def get_model_class(name: str) -> Any:
    """Import and return the `Simulation` subclass that is registered as `name`."""
    if name not in MODELS:
        raise ParameterError(f"unknown model {name!r}; valid ones: {', '.join(MODELS)}")
    return resolve_name(MODELS[name].class_path)


def run_demo_model(name: str, seed: int) -> Any:
    """Run the model `name` on its sample for the demo, and return its `Result`."""
    inputs = [sample(filename)] if (filename := MODELS[name].demo_sample) else []
    return get_model_class(name)(*inputs, rng=seed).run()
