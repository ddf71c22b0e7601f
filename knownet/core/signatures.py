"""The signature and docstring of a model's constructor, built from its declarations.

A constructor passes ``**options`` on to its base class, which hides most of its keywords. These
functions list them for `help`, `inspect.signature` and the generated type stub.
"""

import inspect
from annotationlib import Format
from inspect import Parameter, Signature

from knownet.core.docstrings import parse_parameter_entries, replace_parameter_entries
from knownet.core.state import SimulationState

type ModelClass = type[SimulationState]


class ConstructorSignature:
    """A descriptor that computes ``__signature__`` for the class through which it is read."""

    def __get__(self, instance: object, owner: ModelClass) -> Signature:
        return build_signature(owner)


def list_constructor_classes(model_class: ModelClass) -> list[type]:
    """Return the classes whose ``__init__`` receives the keywords of `model_class`, in order."""
    classes = model_class.__mro__[: model_class.__mro__.index(SimulationState)]
    return [base for base in classes if "__init__" in vars(base)]


def build_signature(
    model_class: ModelClass, annotation_format: Format = Format.FORWARDREF
) -> Signature:
    """Return the constructor's signature, with ``**options`` replaced by the keywords it takes."""
    constructors = list_constructor_classes(model_class)
    arguments: dict[str, Parameter] = {}
    settings: dict[str, Parameter] = {}
    variadic: list[Parameter] = []
    for depth, base in enumerate(constructors):
        signature = inspect.signature(vars(base)["__init__"], annotation_format=annotation_format)
        _, *parameters = signature.parameters.values()
        forwarded = [each for each in parameters if each.kind is Parameter.VAR_KEYWORD]
        for parameter in parameters[: len(parameters) - len(forwarded)]:
            if depth == 0:
                arguments[parameter.name] = parameter
            # A subclass supplies the required arguments of its base class.
            elif parameter.default is not Parameter.empty and parameter.name not in arguments:
                group = settings if base is constructors[-1] else arguments
                group[parameter.name] = parameter.replace(kind=Parameter.KEYWORD_ONLY)
        if not forwarded:
            return Signature(list(arguments.values()))
        variadic = variadic or forwarded
    if "links" in settings:
        settings["links"] = settings["links"].replace(default=model_class.default_links)

    parameter_class = model_class.parameter_class
    declared = {
        name: declaration.to_signature_parameter()
        for name, declaration in parameter_class.get_declarations().items()
        if name not in arguments and name not in settings
    }
    # The base class takes any declared parameter, and some classes take undeclared ones.
    takes_undeclared = parameter_class.model_config.get("extra") == "allow"
    keep_variadic = takes_undeclared or model_class is constructors[-1]
    return Signature([*(arguments | declared | settings).values(), *variadic * keep_variadic])


def build_docstring(model_class: ModelClass) -> str:
    """Return the class docstring with a NumPy-style entry for each keyword of the constructor."""
    docstring = model_class.__doc__ or f"The {model_class.__name__} model."
    documented: dict[str, str] = {}
    for base in reversed(model_class.__mro__[: model_class.__mro__.index(SimulationState)]):
        documented |= parse_parameter_entries(base.__doc__ or "")
    declarations = model_class.parameter_class.get_declarations()
    handwritten = parse_parameter_entries(docstring)

    entries = []
    for name, parameter in build_signature(model_class).parameters.items():
        if name in declarations and name not in handwritten:
            entries.append(declarations[name].format_docstring_entry())
        elif parameter.kind is Parameter.VAR_KEYWORD:
            description = documented.get(name, "").partition("\n")[2]
            entries.append(f"**{name}\n{description}".rstrip())
        else:
            entries.append(documented.get(name, name))
    # One entry may document several names.
    return replace_parameter_entries(docstring, list(dict.fromkeys(entries)))
