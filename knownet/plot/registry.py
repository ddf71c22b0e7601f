"""The figures that belong to each model class. Matplotlib loads only when a model has some."""

from collections.abc import Callable, Iterable, Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from knownet.core.result import Result
from knownet.core.simulation import Simulation
from knownet.errors import ParameterError
from knownet.models.registry import MODELS

#: Returns a Figure, one Axes or several; None if the result has nothing to draw.
type FigureFunction = Callable[[Result], Any]


class FigureSet(NamedTuple):
    """Figure functions by file stem, and the stems that the report embeds."""

    functions: Mapping[str, FigureFunction]
    in_report: tuple[str, ...] = ()


_BUNDLED_FIGURE_SETS = {
    MODELS["construction_integration"].class_path: "knownet.plot.propositional:FIGURES",
    MODELS["ceci"].class_path: "knownet.plot.propositional:FIGURES",
    MODELS["memory"].class_path: "knownet.plot.memory:FIGURES",
    MODELS["multiplication"].class_path: "knownet.plot.multiplication:FIGURES",
    MODELS["concept_map"].class_path: "knownet.plot.concept_map:FIGURES",
}
_registered: WeakKeyDictionary[type, list[FigureSet]] = WeakKeyDictionary()


def register_figures(
    model_class: type[Simulation],
    functions: Mapping[str, FigureFunction],
    *,
    in_report: Iterable[str] = (),
) -> None:
    """Add figures to the results of a model class and of its subclasses.

    Parameters
    ----------
    model_class
        A subclass of `Simulation`, which may be a bundled model.
    functions
        Figure functions by name. Each takes a `Result` and returns a Matplotlib Figure or Axes,
        or None to omit the figure. ``save(result, path, figures="png")`` writes ``NAME.png``.
    in_report
        The names of the figures that ``report.html`` embeds.

    Raises
    ------
    ParameterError
        If a name is not an identifier, or `in_report` has a name that `functions` lacks.
    """
    if not (isinstance(model_class, type) and issubclass(model_class, Simulation)):
        raise ParameterError(f"model_class must be a Simulation subclass, not {model_class!r}")
    report_names = (in_report,) if isinstance(in_report, str) else tuple(in_report)
    for name in (*functions, *report_names):
        if not name.isidentifier():
            raise ParameterError(f"a figure name must be an identifier, not {name!r}")
        if name not in functions:
            raise ParameterError(f"in_report has {name!r}, which is not a key of functions")
    _registered.setdefault(model_class, []).append(FigureSet(dict(functions), report_names))


def get_figures(model_class: type[Simulation]) -> FigureSet:
    """Return the figures of `model_class` and its bases; a later one replaces its namesake."""
    figure_sets: list[FigureSet] = []
    for base in reversed(model_class.__mro__):
        if path := _BUNDLED_FIGURE_SETS.get(f"{base.__module__}:{base.__qualname__}"):
            figure_sets.append(resolve_name(path))
        figure_sets += _registered.get(base, [])
    return FigureSet(
        {name: function for entry in figure_sets for name, function in entry.functions.items()},
        tuple(dict.fromkeys(name for entry in figure_sets for name in entry.in_report)),
    )
