"""Reading and replacing the Parameters section of a NumPy-style docstring."""

import inspect
import re
from collections.abc import Sequence

_HEADING = "Parameters\n----------\n"
_SECTION_START = re.compile(r"\n+(?=^\w[\w ]*\n-{3,}$)", re.MULTILINE)
_ENTRY_START = re.compile(r"\n+(?=\S)")


def parse_parameter_entries(docstring: str) -> dict[str, str]:
    """Return the entries of the Parameters section of `docstring`, by parameter name."""
    return {
        name.strip(" *"): entry
        for section in _SECTION_START.split(inspect.cleandoc(docstring))
        if section.startswith(_HEADING)
        for entry in _ENTRY_START.split(section.removeprefix(_HEADING))
        for name in re.split("[:\n]", entry)[0].split(",")
    }


def replace_parameter_entries(docstring: str, entries: Sequence[str]) -> str:
    """Return `docstring` with `entries` as its Parameters section."""
    summary, *sections = _SECTION_START.split(inspect.cleandoc(docstring))
    new_sections = [_HEADING + "\n".join(entries)] if entries else []
    other_sections = [section for section in sections if not section.startswith(_HEADING)]
    return "\n\n".join([summary, *new_sections, *other_sections])
