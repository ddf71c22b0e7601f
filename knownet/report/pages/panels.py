"""The panels of a page as data. ``static/viewer/panels.js`` renders them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.display import Passage
from knownet.core.panels import GridPanel, Panel, TablePanel, TextPanel
from knownet.report.pages.render import format_value

_MAX_TABLE_ROWS = 2_000
_MAX_SHADED_PASSAGES = 1_500
_MAX_GRID_CELLS = 100_000  # summed over the frames


def encode_panel(panel: Panel, passages: Sequence[Passage], scale: float) -> dict[str, Any]:
    """Return `panel` as JSON data, with the size limits multiplied by `scale`."""
    match panel:
        case TablePanel():
            content = _encode_table(panel.table, int(_MAX_TABLE_ROWS * scale))
        case GridPanel():
            content = _encode_grid(panel, int(_MAX_GRID_CELLS * scale))
        case TextPanel():
            content = _encode_shaded_text(panel, passages, int(_MAX_SHADED_PASSAGES * scale))
    return {"title": panel.title, "help": panel.help, **content}


def _encode_table(table: pd.DataFrame, max_rows: int) -> dict[str, Any]:
    columns = [
        {
            "name": str(name).replace("_", " "),
            "values": column.to_numpy(dtype=float, na_value=np.nan)
            if column.dtype.kind in "iuf"
            else list(map(format_value, column.tolist())),
        }
        for name, column in table.head(max_rows).items()
    ]
    return {"type": "table", "columns": columns, "rowCount": len(table)}


def _encode_grid(panel: GridPanel, max_cells: int) -> dict[str, Any]:
    stride = max(1, -(-panel.values.size // max_cells))
    frames = range(len(panel.steps))[::-stride][::-1]
    return {
        "type": "grid",
        "rows": list(panel.rows),
        "columns": list(panel.columns),
        "scale": panel.scale,
        "steps": [panel.steps[frame] for frame in frames],
        "values": [np.round(panel.values[frame], 2).ravel() for frame in frames],
        "texts": [[text for row in panel.texts[frame] for text in row] for frame in frames],
    }


def _encode_shaded_text(
    panel: TextPanel, passages: Sequence[Passage], max_passages: int
) -> dict[str, Any]:
    """Split each passage into pieces of text, each with its shade or None."""
    shades_by_step = defaultdict(list)
    for shade in sorted(panel.shades):
        shades_by_step[shade.step].append(shade)
    entries = []
    for step, passage in enumerate(passages[:max_passages], 1):
        pieces: list[tuple[str, float | None]] = []
        offset = 0
        for _, start, end, value in shades_by_step[step]:
            if start >= offset:
                pieces += [(passage.text[offset:start], None)]
                pieces += [(passage.text[start:end], round(value, 2))]
                offset = end
        pieces.append((passage.text[offset:], None))
        entries.append(
            {
                "paragraph": passage.paragraph,
                "pieces": [piece for piece in pieces if piece[0]],
                "flag": panel.flags.get(step),
            }
        )
    return {
        "type": "text",
        "scale": panel.scale,
        "passages": entries,
        "isTruncated": len(passages) > max_passages,
    }
