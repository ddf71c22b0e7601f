"""Creation, labelling and saving of Axes in the common style."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knownet.errors import InputError
from knownet.io.atomic import write_file_atomically
from knownet.io.files import PathLike
from knownet.plot.fonts import apply_fallback_fonts, suppress_glyph_warnings
from knownet.plot.styles import GREY, INK

# These prevent the user's rcParams from restoring the layout engine that `save` removes.
_SAVE_RC_PARAMS: dict[Any, Any] = {
    "svg.hashsalt": "knownet",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
# Without a date, the same figure gives the same bytes.
_METADATA_BY_FORMAT: dict[str, dict[str, Any]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def prepare_axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Return `ax` with the common frame style, or new Axes of `width` by `height` inches."""
    if ax is None:
        _, ax = plt.subplots(figsize=(width, height), layout="constrained")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=11)
    return ax


def set_labels(ax: Axes, title: str, x_label: str = "", y_label: str = "") -> Axes:
    """Set the title and axis labels of `ax` as plain text, and return `ax`."""
    ax.set_title(title, loc="left", fontsize=13, weight="bold", color=INK, parse_math=False)
    ax.set_xlabel(x_label, fontsize=11, color=INK, parse_math=False)
    ax.set_ylabel(y_label, fontsize=11, color=INK, parse_math=False)
    apply_fallback_fonts(ax)
    return ax


def save(drawing: Any, path: PathLike, *, close: bool = True) -> None:
    """Save a figure as PNG, SVG or PDF.

    Parameters
    ----------
    drawing
        The return value of a figure function: a Figure, one Axes or several.
    path
        The output file. Its suffix selects the format.
    close
        Close the figure afterwards, which frees its memory.
    """
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in _METADATA_BY_FORMAT:
        raise InputError(f"cannot save a figure as {Path(path).name}; use .png, .svg or .pdf")
    figure = drawing if isinstance(drawing, Figure) else np.ravel(drawing)[0].figure
    metadata = _METADATA_BY_FORMAT[file_format]
    with (
        write_file_atomically(path) as temporary_path,
        mpl.rc_context(_SAVE_RC_PARAMS),
        suppress_glyph_warnings(),
    ):
        apply_fallback_fonts(figure)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # With an engine, savefig draws everything twice.
        try:
            figure.savefig(temporary_path, format=file_format, dpi=160, metadata=metadata)
        finally:
            figure.set_layout_engine(engine)
    if close:
        plt.close(figure)
