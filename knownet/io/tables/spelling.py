"""The reader for a table of spelling corrections."""

from collections.abc import Mapping
from typing import Any

from knownet.io.files import Source
from knownet.io.tables.frames import load_table

_ALIASES = {
    **dict.fromkeys(
        [
            "misspelling",
            "misspelled",
            "incorrect",
            "wrong",
            "typed",
            "typo",
            "variant",
            "original",
            "from",
            "item",
            "word",
        ],
        "response",
    ),
    **dict.fromkeys(
        ["correct", "corrected", "right", "replacement", "canonical", "to"], "correction"
    ),
}


def read_spelling(
    spelling: Any, encoding: str | None
) -> tuple[list[tuple[str, str]], list[Source]]:
    """Return the (response, correction) pairs of a path, DataFrame or mapping, and their source."""
    if spelling is None or isinstance(spelling, Mapping):
        return [(str(key), str(value or "")) for key, value in (spelling or {}).items()], []
    table = load_table(spelling, "spelling", encoding)
    records = table.read_records(["response", "correction"], aliases=_ALIASES)
    return [(cells["response"], cells["correction"]) for _, cells in records], [table.source]
