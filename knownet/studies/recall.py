"""Predictions against human recall or importance ratings, always beside the baselines."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from knownet import plot
from knownet.core.simulation import Simulation
from knownet.errors import ParameterError
from knownet.graphs.arrays import Floats, Ints
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.models.landscape.model import Landscape
from knownet.models.landscape.reporting import RecallPrediction
from knownet.models.propositional.learner import PropositionReader
from knownet.report.figures import parse_figure_formats, save_figures
from knownet.studies.human_data import read_studies
from knownet.studies.human_tables import Study
from knownet.studies.reading_predictors import (
    MODEL_OUTPUTS,
    build_landscape,
    build_propositions,
    build_study_notes,
    compute_baselines,
)
from knownet.sweeps.inputs import is_bundled, resolve_model
from knownet.text.spaces.loading import Space, load_space, resolve_language
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed

RESAMPLES = 2000

_RESAMPLES_PER_BATCH = 500
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of `evaluate`: how well each predictor ranks the units of each text.

    Parameters
    ----------
    units : pandas.DataFrame
        A row for each unit: the ``name`` of its text, ``unit``, ``text``, the human values, and
        every predictor. ``position`` is higher for earlier units.
    scores : pandas.DataFrame
        A row for each ``measure``, ``predictor`` and ``name``, whose ``level`` is ``"text"``,
        ``"data set"`` (the mean of its texts) or ``"all"`` (the mean of the data sets). ``rho``
        is Spearman's, with its 95% bootstrap interval ``low`` to ``high``; ``gain``,
        ``gain_low`` and ``gain_high`` give its difference from that of length.
    settings : dict
        The model's parameters and the other settings, as ``run.json`` records them.
    sources : tuple of Source
        The name and hash of each input file.
    notes : tuple of str
        Assumptions about the input, and what was omitted.
    """

    units: pd.DataFrame
    scores: pd.DataFrame
    settings: dict[str, Any]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]
    baselines: ClassVar[tuple[str, ...]] = ("length", "position", "summed_cosines")

    @property
    def overall(self) -> pd.DataFrame:
        """The rows of `scores` for all texts together."""
        overall = self.scores[self.scores["level"] == "all"]
        return overall.drop(columns=["level", "name"]).reset_index(drop=True)

    def save(
        self, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
    ) -> Path:
        """Write the tables, and the plots as PNG.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`.
        figures : str or iterable of str, optional
            Further formats of the plots: ``"svg"`` or ``"pdf"``.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        formats = ["png", *parse_figure_formats(figures)]
        inputs = describe_sources(self.sources)
        record = {"command": "evaluate", **self.settings, "inputs": inputs, "notes": self.notes}
        with write_result_directory(path, record, force=force) as directory:
            for measure in self.scores["measure"].unique():
                save_figures({measure: plot.evaluation(self, measure)}, directory, formats)
            write_csv(self.scores, directory / "scores.csv")
            write_csv(self.units, directory / "units.csv")
        return Path(path)


def evaluate(
    path: Any,
    *,
    model: str | type[Simulation] = "landscape",
    space: PathLike | Space | None = None,
    language: str | None = None,
    encoding: str | None = None,
    rng: int = 0,
    **parameters: Any,
) -> Evaluation:
    """Score predictions unit by unit, as in the paper's simulation III but without its grouping.

    Parameters
    ----------
    path : path-like, pandas.DataFrame, ProtocolScores, tuple, list or dict
        A table with ``text`` and ``recall`` (0 to 1) or ``importance`` (any scale), and optionally
        ``cycle``, ``story``, ``participant`` and your own ``prediction``; for CI and CECI, also a
        table of propositions with such values. Or a directory of tables, with a subdirectory for
        each data set. Or the result of `score_protocols`, its output directory, or the pair
        ``(text, scores)``. Or a list or dict of any of these.
    model : str or type, default "landscape"
        The reading model: ``"landscape"``, ``"ci"`` or ``"ceci"``, or its class.
    space : path-like or Space, optional
        The semantic space of `Landscape`.
    language : str, optional
        The language code, as for `read_text`.
    encoding : str, optional
        The encoding of files that are neither Unicode nor in the default code page.
    rng : int, default 0
        The seed of the bootstrap.
    **parameters
        The parameters of the model, and for `CECI` its ``cue``.

    Returns
    -------
    Evaluation
        Each predictor's rank correlation with the human values.

    Raises
    ------
    InputError
        If a value is out of range or not a number. The message names the row.
    """
    model_class = resolve_model(model)
    if model_class.name not in MODEL_OUTPUTS or not is_bundled(model_class):
        raise ParameterError(f"model must be landscape, ci or ceci, not {model_class.__name__}")
    values = {name: value for name, value in parameters.items() if name != "cue"}
    settings: dict[str, Any] = {
        "model": model_class.name,
        "parameters": model_class.parameter_class.from_values(values).model_dump(),
    }
    is_landscape = model_class.name == Landscape.name
    if is_landscape:
        space = load_space(space)
    elif space is not None:
        raise ParameterError(f"space applies to the landscape model, not to {model_class.name}")
    language, seed = resolve_language(space, language), resolve_seed(rng)
    studies = read_studies(path, language, encoding)
    generator = np.random.default_rng(seed)
    tables, notes = [], []
    sources: list[Source] = []
    draws: dict[str, list[tuple[Study, dict[str, Floats]]]] = {}
    for study in track_progress(studies, "Scoring"):
        simulation: Simulation
        if is_landscape:
            simulation = landscape = build_landscape(study, space=space, **parameters)
            settings["space"], prediction = landscape.cosines.name, landscape.prediction
        else:
            constructor: Callable[..., Simulation] = model_class
            simulation = constructor(build_propositions(study), rng=0, frames=1, **parameters)
            prediction = RecallPrediction(study.text)
        predictors = _compute_predictors(simulation, prediction, study)
        table = prediction.recall[["unit", "text"]].assign(**study.human, **predictors)
        table.insert(0, "name", study.name)
        tables.append(table)
        sources += [*study.sources, *simulation.sources]
        notes += [note for source in simulation.sources for note in source.notes]
        input_notes = simulation.input_notes if is_landscape else study.text.notes
        notes += build_study_notes(study, input_notes, study.human) + prediction.build_notes()
        for measure, human in study.human.items():
            rows = np.array([human, *predictors.values()])[:, ~np.isnan(human)]
            rhos = dict(zip(predictors, _bootstrap_correlations(rows, generator), strict=True))
            draws.setdefault(measure, []).append((study, rhos))
    scores = [
        row
        for measure, results in draws.items()
        for row in _build_score_rows(measure, results, generator)
    ]
    return Evaluation(
        pd.concat(tables, ignore_index=True),
        pd.DataFrame(scores),
        settings | {"seed": seed, "language": language},
        tuple(dict.fromkeys(sources)),
        tuple(dict.fromkeys(notes)),
    )


def _compute_predictors(
    model: Simulation, prediction: RecallPrediction, study: Study
) -> dict[str, Floats]:
    """Run `model`, and return each predictor's value for each unit."""
    reader = model.run().learner
    predictors = {} if study.prediction is None else {"prediction": study.prediction}
    predictors["predicted_recall"] = prediction.recall["predicted_recall"].to_numpy()
    if isinstance(model, Landscape):
        predictors |= {name: getattr(reader, name).to_numpy() for name in MODEL_OUTPUTS[model.name]}
        return predictors | compute_baselines(study) | {"summed_cosines": model.cosines.sums}
    assert isinstance(reader, PropositionReader)
    return (
        predictors
        | {MODEL_OUTPUTS[model.name][0]: reader.compute_recall_values()}
        | compute_baselines(study)
    )


def compute_spearman(values: Floats, counts: Ints) -> Floats:
    """Return the rank correlation of ``values[0]`` with each other row, in each resample.

    ``counts[resample, unit]`` is how often a unit was drawn, so no resample needs sorting.
    A constant predictor gets 0.

    Examples
    --------
    >>> values = np.array([[1, 2, 3], [1, 5, 9], [3, 2, 1], [7, 7, 7]])
    >>> compute_spearman(values, np.array([[1, 1, 1]])).round(2).tolist()
    [[1.0], [-1.0], [0.0]]
    """
    ranks = []
    for row in values:
        order = np.argsort(row)
        cumulative = np.pad(np.cumsum(counts[:, order], axis=1), ((0, 0), (1, 0)))
        below, at_or_below = (
            cumulative[:, np.searchsorted(row[order], row, side)] for side in _SIDES
        )
        # The ranks are centred, and ties get their mean rank.
        rank = (below + at_or_below - cumulative[:, -1:]) * np.sqrt(counts)
        ranks.append(rank / np.maximum(np.linalg.norm(rank, axis=1, keepdims=True), 1e-12))
    return np.array([np.einsum("ru,ru->r", ranks[0], rank) for rank in ranks[1:]])


def _bootstrap_correlations(values: Floats, rng: np.random.Generator) -> Floats:
    """Return a row for each predictor: its ρ, then its ρ in each of the shared resamples."""
    n = values.shape[1]
    rhos = [compute_spearman(values, np.ones((1, n), dtype=np.int64))]
    for _ in range(RESAMPLES // _RESAMPLES_PER_BATCH):
        cells = (
            rng.integers(n, size=(_RESAMPLES_PER_BATCH, n))
            + n * np.arange(_RESAMPLES_PER_BATCH)[:, None]
        )
        counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        rhos.append(compute_spearman(values, counts))
    return np.hstack(rhos)


def _build_score_rows(
    measure: str, results: list[tuple[Study, dict[str, Floats]]], rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Return rows for the texts and their means. A data set's bootstrap also resamples texts."""
    groups = [("text", study.name, rhos) for study, rhos in results]
    means = []
    for name in dict.fromkeys(study.data_set for study, _ in results):
        texts = [rhos for study, rhos in results if study.data_set == name]
        text_indices = rng.integers(len(texts), size=(len(texts), RESAMPLES + 1))
        text_indices[:, 0] = np.arange(len(texts))
        # A text that is drawn twice gets two different resamples of its units.
        columns = np.array([np.r_[0, 1 + rng.permutation(RESAMPLES)] for _ in texts])
        mean = {
            p: rhos[text_indices, columns].mean(axis=0) for p, rhos in _stack_groups(texts).items()
        }
        means.append(("data set", name, mean))
    overall = {p: rhos.mean(axis=0) for p, rhos in _stack_groups([m for *_, m in means]).items()}
    groups += [*(means if len(means) > 1 else []), ("all", "all", overall)]
    if len(results) == 1:
        groups[-1] = ("all", "all", results[0][1])
    rows = []
    for level, name, rhos in groups:
        for predictor, rho in rhos.items():
            gain = rho - rhos["length"]
            row = {"measure": measure, "level": level, "name": name, "predictor": predictor}
            numbers = (rho[0], *_compute_interval(rho), gain[0], *_compute_interval(gain))
            column_names = ("rho", "low", "high", "gain", "gain_low", "gain_high")
            rows.append(row | dict(zip(column_names, numbers, strict=True)))
    return rows


def _stack_groups(groups: list[dict[str, Floats]]) -> dict[str, Floats]:
    """Return the predictors that all groups have, each with a row for each group."""
    shared = [name for name in groups[0] if all(name in group for group in groups)]
    return {name: np.array([group[name] for group in groups]) for name in shared}


def _compute_interval(draws: Floats) -> Floats:
    """Return the 95% percentile interval of the resamples, which follow the estimate."""
    return np.percentile(draws[1:], [2.5, 97.5])
