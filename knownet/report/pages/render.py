"""Template rendering. Jinja escapes users' text, and scripts insert it only as DOM text."""

import base64
import posixpath
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from knownet._version import __version__
from knownet.io.manifest import to_json

_REPORT_DIRECTORY = Path(__file__).parents[1]
_RELATIVE_IMPORT = re.compile(r'^((?:import|export|\})[^"\n]*)"(\.\.?/[^"]+\.js)";$', re.MULTILINE)


def render_template(template: str, **values: Any) -> str:
    """Return the page that ``templates/<template>`` gives for `values`."""
    return _get_environment().get_template(template).render(version=__version__, **values)


@cache
def _get_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_REPORT_DIRECTORY / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(static=_read_static_file, module=_include_module)
    environment.filters.update(script_json=_encode_script_json, value=format_value)
    return environment


def _read_static_file(name: str) -> Markup:
    return Markup((_REPORT_DIRECTORY / "static" / name).read_text(encoding="utf-8"))


@cache
def _include_module(entry: str) -> Markup:
    """Return the script elements that run ``static/<entry>`` and the modules that it imports.

    The modules are embedded in an import map as data URLs. A data URL cannot be the base of a
    relative import, so those are rewritten to the map's keys. A page can have one import map.
    """
    imports: dict[str, str] = {}

    def add_module(name: str) -> str:
        def rewrite_import(match: re.Match[str]) -> str:
            dependency = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            return f'{match[1]}"{add_module(dependency)}";'

        specifier = f"knownet/{name}"
        if specifier not in imports:
            imports[specifier] = ""  # Ends the recursion if modules import each other.
            source = _RELATIVE_IMPORT.sub(rewrite_import, str(_read_static_file(name)))
            content = base64.b64encode(f"{source}//# sourceURL={specifier}".encode()).decode()
            imports[specifier] = f"data:text/javascript;charset=utf-8;base64,{content}"
        return specifier

    entry_specifier = add_module(entry)
    return Markup(
        '<script type="importmap">{}</script>\n<script type="module">import "{}";</script>'
    ).format(_encode_script_json({"imports": imports}), entry_specifier)


def _encode_script_json(value: Any) -> Markup:
    return Markup(re.sub("<", r"\\u003c", to_json(value)))


def format_value(value: Any) -> str:
    """Format a number, Boolean or list for display."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "–" if value != value else f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(format_value, value)) or "none"
    return "none" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
