"""Inference probes: how active a word is after a passage that implies it, and after a control."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from knownet import plot
from knownet.errors import InputError, ParameterError
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.io.tables.frames import load_table
from knownet.io.tables.reader import Table
from knownet.io.tables.word_lists import read_word_list
from knownet.models.landscape.learner import Reader
from knownet.models.landscape.model import Landscape
from knownet.models.landscape.parameters import LandscapeParameters
from knownet.report.figures import parse_figure_formats, save_figures
from knownet.studies.contrasts import compute_interaction_test, compute_paired_test
from knownet.studies.probe_table import Design, Trial, read_design
from knownet.text.languages import LANGUAGES
from knownet.text.spaces.loading import (
    Space,
    check_space_language,
    describe_unknown_words,
    find_unknown_words,
    load_space,
    resolve_language,
)
from knownet.text.spaces.similarity import Similarity
from knownet.text.units import Text
from knownet.text.words import Lemmatizer
from knownet.utils.formatting import format_names
from knownet.utils.progress import quiet, track_progress
from knownet.utils.threads import limit_blas_threads

MEASURES = ("activation", "cosine")


@dataclass(frozen=True, eq=False)
class Probes:
    """The result of `probe`.

    Parameters
    ----------
    trials : pandas.DataFrame
        A row for each passage: ``item``, ``condition``, ``level`` (of the second factor),
        ``probe``, its ``words`` that were scored, their mean ``activation``, and their mean
        ``cosine`` with the passage's words, which needs no model of reading.
    tests : pandas.DataFrame
        A paired t test for each ``measure``, ``condition`` against the ``control``, and ``level``.
    interactions : pandas.DataFrame
        Tests of whether an effect differs between the levels; empty without a second factor.
    settings : dict
        The model's parameters and the other settings, as ``run.json`` records them.
    sources : tuple of Source
        The name and hash of each input file.
    notes : tuple of str
        Assumptions labels the input, and what was omitted.
    """

    trials: pd.DataFrame
    tests: pd.DataFrame
    interactions: pd.DataFrame
    settings: dict[str, Any]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]

    def save(
        self, path: PathLike, *, force: bool = False, figures: str | Iterable[str] = ()
    ) -> Path:
        """Write the tables, and the plot as PNG.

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
        import matplotlib.pyplot as plt

        formats = ["png", *parse_figure_formats(figures)]
        inputs = describe_sources(self.sources)
        record = {"command": "probe", **self.settings, "inputs": inputs, "notes": self.notes}
        with write_result_directory(path, record, force=force) as directory:
            width = min(max(9, 3 + 1.4 * len(self.tests)), 40)
            figure, axes = plt.subplots(1, 2, figsize=(width, 4.6), layout="constrained")
            for measure, ax in zip(MEASURES, axes, strict=True):
                plot.probes(self, measure, ax)
            save_figures({"probes": figure}, directory, formats)
            for name in ("trials", "tests", "interactions"):
                if len(table := getattr(self, name)):
                    write_csv(table, directory / f"{name}.csv")
        return Path(path)


def probe(
    table: PathLike | pd.DataFrame,
    *,
    factor: str | None = None,
    units: Literal["words", "forms"] = "words",
    phrases: PathLike | Iterable[str] | None = None,
    space: PathLike | Space | None = None,
    language: str | None = None,
    encoding: str | None = None,
    **parameters: Any,
) -> Probes:
    """Read each passage with a new LS-R reader, then probe it (the paper's simulations I and II).

    Parameters
    ----------
    table : path-like or pandas.DataFrame
        A table with ``item``, ``condition``, ``text`` and ``probe``. Each
        condition is tested against the one called control, or else against the last.
    factor : str, optional
        The column of a second factor. Not needed if each item has several levels of it.
    units : {"words", "forms"}, default "words"
        ``"words"`` for lemmas, or ``"forms"`` for words as they are inflected.
    phrases : path-like or iterable of str, optional
        Phrases to treat as one unit, as for `read_text`.
    space : path-like or Space, optional
        The semantic space, as for `Landscape`.
    language : str, optional
        The language code, as for `read_text`.
    encoding : str, optional
        The encoding of files that are neither Unicode nor in the default code page.
    **parameters
        The parameters of `Landscape`.

    Returns
    -------
    Probes
        The activation after each passage, and the tests between conditions.

    Raises
    ------
    InputError
        If an item is unpaired, or a passage or probe has no content word. It names the row.
    """
    if units not in ("words", "forms"):
        raise ParameterError(f"units must be words or forms, not {units}")
    params, space = LandscapeParameters.from_values(parameters), load_space(space)
    language = resolve_language(space, language)
    table = load_table(table, "probes", encoding, LANGUAGES[language].code_page)
    design = read_design(table, factor)
    check_space_language(
        space, [trial.text for trial in design.trials], language, table.source.name
    )
    phrase_list, phrase_files = read_word_list(phrases, encoding)
    passages = [
        _parse_trial(table, t, units, phrase_list, language)
        for t in track_progress(design.trials, "Splitting")
    ]

    vocabulary = list(dict.fromkeys(chain.from_iterable((*t.units, *w) for t, w in passages)))
    unknown = find_unknown_words(space, vocabulary, table.source.name)
    with limit_blas_threads():
        cosines = Similarity.from_space(vocabulary, space)
        index = {word: i for i, word in enumerate(vocabulary)}
        rows = [
            _measure_probe(*pair, cosines, index, parameters)
            for pair in track_progress(passages, "Probing")
        ]
    trials = pd.DataFrame(design.trials).drop(columns="text")
    trials = trials.join(pd.DataFrame(rows, columns=["words", *MEASURES]))

    notes = [*table.source.notes, *describe_unknown_words(unknown)]
    if len(unscored := trials[trials["words"] == ""]):
        levels = trials["level"].unique()
        trials = trials[~trials["item"].isin(unscored["item"])].reset_index(drop=True)
        if min(trials.loc[trials["level"] == level, "item"].nunique() for level in levels) < 2:
            raise table.build_error(
                f"the space does not know the probe {unscored['probe'].iloc[0]!r}, and too few "
                "items are left for a test; choose other words, or another space",
                int(unscored["row"].iloc[0]),
            )
        items = format_names(unscored["item"].unique().tolist(), 20)
        notes.append(f"Items left out, as the space knows no word of their probe: {items}.")
    trials = trials.drop(columns="row")
    if any(set(words) <= set(text.units) for text, words in passages):
        notes.append("Some probes occur in their own passage, so they measure no inference.")
    settings: dict[str, Any] = {
        "parameters": params.model_dump(),
        "space": cosines.name,
        "language": language,
    }
    settings |= {"units": units, "phrases": phrase_list, "factor": design.factor}
    sources = (table.source, *phrase_files, *getattr(space, "sources", ())[:1])
    return Probes(trials, *_run_tests(trials, design), settings, sources, tuple(notes))


def _parse_trial(
    table: Table, trial: Trial, units: Literal["words", "forms"], phrases: list[str], language: str
) -> tuple[Text, list[str]]:
    """Return the passage of `trial`, and the content words of its probe."""
    try:
        with quiet():
            text = Text.from_prose(
                trial.text, units=units, phrases=phrases, language=language, title="the passage"
            )
    except InputError as error:
        raise table.build_error(str(error), trial.row) from error
    # Probes are often typed in capitals, which must not turn them into proper names.
    probe_text = trial.probe.lower() if trial.probe.isupper() else trial.probe
    lemmatiser = Lemmatizer([p.text for p in text.passages], phrases, language, units == "forms")
    words = list(
        dict.fromkeys(str(mention.node) for mention in lemmatiser.find_mentions(probe_text))
    )
    if not words and not probe_text.isalpha():
        raise table.build_error(f"the probe {trial.probe!r} has no content word", trial.row)
    return text, words or [probe_text]


def _measure_probe(
    text: Text,
    words: list[str],
    cosines: Similarity,
    index: dict[str, int],
    parameters: dict[str, Any],
) -> tuple[str, float, float]:
    """Return the probe words that are in the space, their mean activation and mean cosine."""
    known = [word for word in words if cosines.data[index[word]].any()]
    if not known:
        return "", np.nan, np.nan
    unit_similarity = cosines.select_units(np.array([index[unit] for unit in text.units]))
    with quiet():
        reader = Landscape(text, similarity=unit_similarity, rng=0, **parameters).run().learner
    assert isinstance(reader, Reader)
    probe_cosines = cosines.data[[index[word] for word in known]] @ unit_similarity.data.T
    return " ".join(known), reader.probe(probe_cosines).mean(), probe_cosines.mean()


def _run_tests(trials: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables of paired tests and of interaction tests."""
    tests, interactions = [], []
    conditions = [name for name in trials["condition"].unique() if name != design.control]
    for measure in MEASURES:
        levels = {
            level: rows.pivot(index="item", columns="condition", values=measure)
            for level, rows in trials.groupby("level", sort=False)
        }
        for condition in conditions:
            labels = {"measure": measure, "condition": condition, "control": design.control}
            differences = []
            for level, by_condition in levels.items():
                values, controls = (
                    by_condition[condition].to_numpy(),
                    by_condition[design.control].to_numpy(),
                )
                tests.append(labels | {"level": level} | compute_paired_test(values, controls))
                differences.append(values - controls)
            if len(levels) > 1:
                factor_labels = {"factor": design.factor, "within_items": design.within_items}
                test = compute_interaction_test(differences, design.within_items)
                interactions.append(labels | factor_labels | test)
    return pd.DataFrame(tests), pd.DataFrame(interactions)
