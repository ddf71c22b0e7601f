"""The plots, HTML report and overview table of a sweep."""

import base64
import io
import math
import re
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from knownet.report.pages.render import format_value, render_template
from knownet.sweeps.result import Sweep
from knownet.utils.progress import track_progress

MAX_PLOTS = 12
_MAX_PAGE_ROWS = 200
_DPI = 120
_PNG_OPTIONS = {"compress_type": zlib.Z_RLE}  # fast, and compact for flat colours


def find_varying_measures(sweep: Sweep) -> list[str]:
    """Return the measures that differ between runs."""
    return [name for name in sweep.measures if sweep.runs[name].nunique() > 1]


def build_overview_table(sweep: Sweep, measures: list[str], max_rows: int) -> list[list[str]]:
    """Return a header and a row for each combination, with each mean ± its margin of error."""
    measure_count = len(sweep.measures)
    table = sweep.summary.head(max_rows * measure_count)
    columns = [
        [name, *(_format_setting(value) for value in table[name].iloc[::measure_count].tolist())]
        for name in sweep.axes
    ]
    for name in measures:
        rows = table[table["measure"] == name]
        margins = np.nan_to_num(rows["high"] - rows["mean"]).tolist()
        columns.append([name, *map(_format_estimate, rows["mean"].tolist(), margins, strict=False)])
    return [list(row) for row in zip(*columns, strict=True)]


def write_report(sweep: Sweep, directory: Path, formats: list[str]) -> None:
    """Write ``report.html``, and a figure in each format for each measure that changes."""
    varying = find_varying_measures(sweep)
    plotted = (varying or sweep.measures[:1])[:MAX_PLOTS]
    failures = sweep.runs.loc[sweep.runs["error"] != ""].groupby("error", sort=False)["run"]
    page = render_template(
        "sweep.html",
        sweep=sweep,
        images=_write_plots(sweep, plotted, directory, formats),
        unplotted=varying[MAX_PLOTS:],
        constant={
            name: next(iter(sweep.runs[name].dropna().tolist()), None)
            for name in sweep.measures
            if name not in varying
        },
        table=build_overview_table(sweep, varying or plotted, _MAX_PAGE_ROWS) if plotted else [],
        failures=failures.agg(["first", "size"]).head(_MAX_PAGE_ROWS).itertuples(),
    )
    (directory / "report.html").write_text(page, encoding="utf-8")


def _format_estimate(mean: float, margin: float) -> str:
    """Format `mean` ± `margin` to the second significant digit of `margin`."""
    decimals = 1 - math.floor(math.log10(margin)) if margin else 0
    if not margin or decimals > 6:
        return format_value(mean) + (f" ± {margin:.2g}" if margin else "")
    return f"{mean:,.{max(decimals, 0)}f} ± {margin:,.{max(decimals, 0)}f}"


def _format_setting(value: object) -> str:
    """Format a value of the grid."""
    if pd.isna(value):
        return "none"
    return f"{value:.12g}" if isinstance(value, float) else format_value(value)


def _write_plots(
    sweep: Sweep, names: list[str], directory: Path, formats: list[str]
) -> dict[str, str]:
    """Save each measure's figure, and return the figures as Base64 PNGs for the report."""
    from knownet.plot.axes import save
    from knownet.plot.fonts import suppress_glyph_warnings
    from knownet.plot.sweep import iter_figures

    images, stems = {}, set[str]()
    for name, figure in zip(
        track_progress(names, "Plotting"), iter_figures(sweep, names), strict=True
    ):
        stem = "plot_" + re.sub(r"\W+", "_", name.lower())[:60]
        stems.add(stem := f"{stem}_{len(stems)}" if stem in stems else stem)
        with suppress_glyph_warnings():
            figure.savefig(png := io.BytesIO(), format="png", dpi=_DPI, pil_kwargs=_PNG_OPTIONS)
        images[name] = base64.b64encode(png.getvalue()).decode()
        for suffix in formats:
            if suffix == "png":
                (directory / f"{stem}.png").write_bytes(png.getvalue())
            else:
                save(figure, directory / f"{stem}.{suffix}", close=False)
    return images
