"""The result of a fit: its tables, its summary in words, and its files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from knownet import plot
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.models.registry import MODELS
from knownet.report.figures import encode_figure, parse_figure_formats, save_figures
from knownet.report.pages.render import render_template
from knownet.studies.fitting.validation import summarize_scores
from knownet.utils.formatting import format_count

_TABLE_NAMES = (
    *("estimates", "scores", "overall", "in_sample", "trials"),
    *("participants", "participant_scores"),
)
_PREDICTOR_LABELS = {
    "fitted": "fitted parameters",
    "default": "default parameters",
    "length": "length in words",
    "position": "earlier position",
    "summed_cosines": "summed cosines",
    "product": "regression on a × b",
    "mean": "mean error rate",
}
_STATUS_PHRASES = {
    "identified": "The data identify {}.",
    "not identified": "The data do not identify {}: very different values fit as well.",
    "no fit": "No setting fits better than chance, so the data do not identify {}.",
    "no effect": "The loss does not depend on {}.",
}


@dataclass(frozen=True, eq=False, repr=False)
class ParameterFit:
    """The result of `fit_parameters`.

    Parameters
    ----------
    best_parameters : dict
        The free parameters with the lowest loss on all data, as keywords of the model.
    estimates : pandas.DataFrame
        A row for each ``parameter``: its ``estimate``, the 95% bootstrap interval ``low`` to
        ``high``, whether it is ``identified``, the ``status`` in words, whether it is
        ``on_bound``, its ``default``, and the ``lower_bound`` and ``upper_bound`` of the search.
    scores : pandas.DataFrame
        A row for each held-out ``text`` (or ``fold``, or ``input``): the scores of the parameters
        ``fitted`` without it, of the ``default`` ones and of each baseline, then those fitted
        values. Empty if there is only one text.
    overall : pandas.DataFrame
        A row for each ``predictor``: its mean held-out ``score``, and the ``difference`` of the
        fitted score from it, with the 95% interval ``low`` to ``high``. Empty like `scores`.
    in_sample : pandas.DataFrame
        The scores with `best_parameters`, which were fitted to the same data and are optimistic.
    trials : pandas.DataFrame
        Each setting that the fit to all data tried, with its ``loss``; NaN if it is invalid.
    participants : pandas.DataFrame or None
        With ``by_participant``: the columns of `estimates` for each ``participant``.
    participant_scores : pandas.DataFrame or None
        With ``by_participant``: by ``participant`` and held-out ``text``, the scores of the
        parameters ``fitted`` to their other texts, of the ``group``'s and of the ``default`` ones.
    settings : dict
        The model, bounds, fixed parameters and seed, as ``run.json`` records them.
    sources : tuple of Source
        The name and hash of each input.
    notes : tuple of str
        Assumptions about the input, and what was omitted.
    """

    best_parameters: dict[str, float]
    estimates: pd.DataFrame
    scores: pd.DataFrame
    overall: pd.DataFrame
    in_sample: pd.DataFrame
    trials: pd.DataFrame
    participants: pd.DataFrame | None
    participant_scores: pd.DataFrame | None
    settings: dict[str, Any]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<ParameterFit {self.best_parameters}. {' '.join(self.findings)}>"

    @property
    def findings(self) -> list[str]:
        """The held-out result, and which parameters are identified, in a few sentences."""
        sentences = self._describe_scores()
        for status, phrase in _STATUS_PHRASES.items():
            if names := list(self.estimates.loc[self.estimates["status"] == status, "parameter"]):
                sentences.append(phrase.format(", ".join(names)))
        return sentences + self._describe_participants()

    def save(
        self, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
    ) -> Path:
        """Write the tables, the plot of the loss as PNG, and ``report.html``.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.
        figures : str or iterable of str, optional
            Further formats of the plot: ``"svg"`` or ``"pdf"``.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        formats = ["png", *parse_figure_formats(figures)]
        record = {"command": "fit", **self.settings, "best_parameters": self.best_parameters}
        record |= {"inputs": describe_sources(self.sources), "findings": self.findings}
        with write_result_directory(path, record | {"notes": self.notes}, force=force) as directory:
            for name in _TABLE_NAMES:
                if (table := getattr(self, name)) is not None:
                    write_csv(table, directory / f"{name}.csv")
            save_figures({"loss": plot.fit_loss(self)}, directory, formats)
            plots = {
                name: encode_figure(plot.fit_loss(self, name)) for name in self.best_parameters
            }
            name = self.settings["model"]
            title = MODELS[name].title if name in MODELS else name
            page = render_template(
                "fit.html", fit=self, title=title, plots=plots, labels=_PREDICTOR_LABELS
            )
            (directory / "report.html").write_text(page, encoding="utf-8")
        return Path(path)

    def _describe_scores(self) -> list[str]:
        noun, score_name = self.scores.columns[0], self.settings["score"]
        if self.scores.empty:
            return [
                f"With only one {noun}, no cross-validation by {noun} is possible, so there is no "
                f"score for how well these parameters predict another {noun}."
            ]
        overall = self.overall.set_index("predictor")
        sign = 1 if score_name == "Spearman ρ" else -1
        rivals = ["default"]
        if len(overall) > 2:
            rivals.append(str((sign * overall["score"].iloc[2:]).idxmax()))
        comparisons = []
        for name in rivals:
            row, label = overall.loc[name], _PREDICTOR_LABELS[name]
            label = f"the {label}" if name == "default" else f"the best baseline, {label}"
            comparisons.append(_describe_difference(row, sign, label))
        return [
            f"On {format_count(len(self.scores), f'held-out {noun}')}, the fitted parameters reach "
            f"a mean {score_name} of {_format_score(overall.loc['fitted', 'score'])}.",
            f"That is {', and '.join(comparisons)}.",
        ]

    def _describe_participants(self) -> list[str]:
        if self.participants is None or self.participant_scores is None:
            return []
        identified = self.participants.groupby("participant")["identified"].all()
        sentences = [
            f"Every free parameter is identified for {identified.sum():,} of "
            f"{format_count(len(identified), 'participant')}."
        ]
        if self.participant_scores.empty:
            return [*sentences, "No participant has two texts, so their fits are not validated."]
        means = self.participant_scores.groupby("participant")[["fitted", "group"]].mean()
        overall = summarize_scores(means).set_index("predictor")
        score, group = _format_score(overall.loc["fitted", "score"]), overall.loc["group"]
        sentences.append(
            f"On held-out texts, participants' own parameters ({score}) are "
            f"{_describe_difference(group, 1, "the group's")}."
        )
        return sentences


def _format_score(score: Any) -> str:
    return f"{score:.3g}" if 0 < abs(score) < 0.01 else f"{score:.3f}"


def _describe_difference(row: Any, sign: int, label: str) -> str:
    """Return how the fitted score compares with `row`; `sign` is 1 if higher is better."""
    is_reliable, score = row["low"] > 0 or row["high"] < 0, _format_score(row["score"])
    if not row["difference"]:
        return f"the same as {label} ({score})"
    if sign * row["difference"] > 0:
        return f"{'' if is_reliable else 'not reliably '}better than {label} ({score})"
    return f"worse than {label} ({score}{'' if is_reliable else '; not reliably'})"
