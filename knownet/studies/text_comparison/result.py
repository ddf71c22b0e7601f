"""The result of a comparison of texts, and its directory."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from knownet import plot
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.report.figures import parse_figure_formats, save_figures
from knownet.studies.text_comparison.page import render_comparison


@dataclass(frozen=True, eq=False, repr=False)
class TextComparison:
    """The result of `compare_texts`.

    The first three tables start with ``text``, ``reader`` and the varied parameters. The others
    hold the values that cannot differ between readers, once.

    Parameters
    ----------
    texts : pandas.DataFrame
        A row for each text and reader: ``cohesion``, the number of ``weak_connections``, and the
        model's summary.
    units : pandas.DataFrame
        A row for each text, reader and ``unit``: ``summed_activation``, and the model's
        ``strength``, ``memory_strength`` or ``cued_recall``.
    steps : pandas.DataFrame
        A row for each text, reader and ``step`` of the first reading: the model's records,
        ``cohesion``, and whether the connection is ``weak``.
    text_features : pandas.DataFrame
        A row for each text: its size, ``chance_cohesion``, ``grounding`` and ``adjacent_cosine``.
    items : pandas.DataFrame
        A row for each text and ``unit``, with its ``label`` and ``first_step``.
    passages : pandas.DataFrame
        The ``passage`` that is read at each ``step`` of each text.
    readers : pandas.DataFrame
        All parameters of each ``reader``.
    settings : dict
        The model, seed and other settings, as ``run.json`` records them.
    sources : tuple of Source
        The name and hash of each input file.
    notes : tuple of str
        The assumptions that were made.
    recall : pandas.DataFrame, optional
        For Landscape: the ``predicted_recall`` of each clause or table row of each text.
    """

    texts: pd.DataFrame
    units: pd.DataFrame
    steps: pd.DataFrame
    text_features: pd.DataFrame
    items: pd.DataFrame
    passages: pd.DataFrame
    readers: pd.DataFrame
    settings: dict[str, Any]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    recall: pd.DataFrame | None = None

    def __repr__(self) -> str:
        size = f"{len(self.text_features)} text(s), {len(self.readers)} reader(s)"
        return f"<TextComparison with {self.settings['model']}: {size}>"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """All tables by name."""
        return {name: v for name, v in vars(self).items() if isinstance(v, pd.DataFrame)}

    def save(
        self, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
    ) -> Path:
        """Write the tables, and a page that shows the texts side by side.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.
        figures : str or iterable of str, optional
            Also plot cohesion, in any of ``"png"``, ``"svg"`` and ``"pdf"``.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        formats = parse_figure_formats(figures)
        inputs = describe_sources(self.sources)
        record = {"command": "compare", **self.settings, "inputs": inputs, "notes": self.notes}
        with write_result_directory(path, record, force=force) as directory:
            for name, table in self.tables.items():
                write_csv(table, directory / f"{name}.csv")
            page = render_comparison(self.tables, self.settings, self.notes)
            (directory / "report.html").write_text(page, encoding="utf-8")
            if formats:
                by = next(iter(self.settings["varied"]), None)
                save_figures({"cohesion": plot.comparison(self, by=by)}, directory, formats)
        return Path(path)
