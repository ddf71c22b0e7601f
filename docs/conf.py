"""Sphinx configuration of the manual: ``sphinx-build -W docs build/site``."""

import inspect
from annotationlib import Format
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import knownet

project = "knownet"
release = knownet.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
html_theme = "furo"
html_title = "knownet"
html_show_copyright = False
default_role = "code"
myst_heading_anchors = 3
suppress_warnings = ["misc.highlighting_failure"]  # Pygments has no lexer for CSV.
add_module_names = False
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
# Every public name needs a docstring (GL08) that lists its parameters (PR01), no others (PR02),
# each with a description (PR07), and its return value (RT01). With -W, a gap fails the build.
numpydoc_validation_checks = {"GL08", "PR01", "PR02", "PR07", "RT01"}
numpydoc_validation_exclude = {r"\.__\w+__$"}


def is_unlisted_class(cls: object) -> bool:
    """Return whether `cls` belongs to knownet but is not one of its public names."""
    is_own_class = inspect.isclass(cls) and cls.__module__.startswith("knownet.")
    return is_own_class and cls.__name__ not in knownet.__all__


def format_class_directive(name: str) -> str:
    """Return the directive that documents the class `name` and its public members."""
    return f".. autoclass:: {name}\n   :members:\n   :exclude-members: model_config\n"


def iter_directives(module: ModuleType, path: str) -> Iterator[str]:
    """Yield the reStructuredText for the public names of `module`, which users call `path`."""
    yield f"{path}\n{'-' * len(path)}\n\n.. currentmodule:: {module.__name__}\n"
    members = {
        name: getattr(module, name)
        for name in sorted(getattr(module, "__all__", ()), key=str.lower)
    }
    documented_classes = set()
    for name, member in members.items():
        if inspect.isclass(member):
            yield format_class_directive(name)
        elif callable(member):
            yield f".. autofunction:: {name}\n"
            # A result class that users receive from one function is documented after it.
            returned = inspect.get_annotations(member, format=Format.FORWARDREF).get("return")
            if is_unlisted_class(returned) and returned not in documented_classes:
                documented_classes.add(returned)
                yield format_class_directive(f"{returned.__module__}::{returned.__name__}")
    for name, member in members.items():
        if inspect.ismodule(member):
            yield from iter_directives(member, f"{path}.{name}")


Path(__file__).with_name("api.rst").write_text(
    "\n".join(["API reference\n=============\n", *iter_directives(knownet, "kn")]), encoding="utf-8"
)
