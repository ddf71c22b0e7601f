"""Reproduce every paper, and compare the published results with knownet's.

    python -m analysis.reproduce [--write]

Exits with status 1 on a regression. ``--write`` puts the table in docs/reproduction.md.
"""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path

import knownet as kn
from analysis import reproductions
from analysis.reproductions.table import DEFAULT_HEADING, format_table, get_data_directory

PAGE_PATH = Path(__file__).parents[1] / "docs/reproduction.md"
MARKER = "<!-- Everything below is written by: python -m analysis.reproduce --write -->\n"


def main(should_write: bool) -> bool:
    """Print each paper's table, and return whether every check passed."""
    get_data_directory()
    sections, all_passed = [], True
    for module in pkgutil.iter_modules(reproductions.__path__):
        paper = import_module(f"{reproductions.__name__}.{module.name}")
        if hasattr(paper, "TITLE"):
            with kn.quiet():
                rows = paper.compute_rows()
            all_passed &= all(row.passed for row in rows)
            table = format_table(rows, getattr(paper, "REFERENCE_HEADING", DEFAULT_HEADING))
            sections.append(f"\n## {paper.TITLE}\n\n{table}\n")
            print(sections[-1], end="", flush=True)
    if should_write and all_passed:
        introduction = PAGE_PATH.read_text(encoding="utf-8").split(MARKER)[0]
        PAGE_PATH.write_text(introduction + MARKER + "".join(sections), encoding="utf-8")
    return all_passed


if __name__ == "__main__":
    sys.exit(not main("--write" in sys.argv))
