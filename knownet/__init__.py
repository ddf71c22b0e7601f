"""Simulate how knowledge networks form in a mind.

>>> import knownet as kn
>>> result = kn.Landscape(kn.read_text(kn.sample("lighthouse.txt")), rng=1).run()
>>> len(result.steps)
17
"""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from knownet._version import __version__ as __version__
from knownet.utils.notebook import set_html_renderer


@cache
def _parse_stub_imports(stub_name: str = "__init__.pyi") -> dict[str, str]:
    """Return the module from which a type stub imports each name."""
    stub = ast.parse(Path(__file__).with_name(stub_name).read_text(encoding="utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    return {alias.name: str(node.module) for node in imports for alias in node.names}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that the command line starts quickly."""
    module_names = _parse_stub_imports()
    if name == "__all__":
        return list(module_names)
    if name not in module_names:
        raise AttributeError(f"module 'knownet' has no attribute {name!r}")
    if module_names[name] == "knownet._constructors":  # It exists only as a stub, for editors.
        module_names = _parse_stub_imports("_constructors.pyi")
    module = import_module(module_names[name])
    members = vars(module)
    value = members[name] if name in members else import_module(f"{module.__name__}.{name}")
    globals()[name] = value
    return value


def _render_html(value: object) -> str | None:
    """Return the HTML of `value` for a notebook. The report layer is imported on first use."""
    html: str | None = import_module("knownet.report.notebook").render_html(value)
    return html


def __dir__() -> list[str]:
    return sorted(_parse_stub_imports())


set_html_renderer(_render_html)
