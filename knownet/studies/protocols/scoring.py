"""The function `score_protocols`."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import KnownetWarning, LimitError, ParameterError
from knownet.graphs.arrays import Floats
from knownet.io.files import PathLike
from knownet.io.tables.frames import load_table
from knownet.studies.protocols.corrections import (
    DEFAULT_THRESHOLD,
    calibrate_threshold,
    compute_kappa,
    parse_corrections,
)
from knownet.studies.protocols.matching import compute_probabilities, match_protocols
from knownet.studies.protocols.result import UNCERTAINTY_MARGIN, ProtocolScores
from knownet.studies.protocols.transcripts import TranscriptInput, Transcripts, load_transcripts
from knownet.studies.protocols.units import ScoringUnits, TextInput, load_units
from knownet.text.languages import LANGUAGES
from knownet.text.parser.pipeline import resolve_pipeline_language
from knownet.text.spaces.loading import (
    Space,
    check_space_language,
    describe_unknown_words,
    find_unknown_words,
    load_space,
    resolve_language,
)
from knownet.utils.formatting import format_count, format_names

MAX_SCORES = 2_000_000  # participants times units

_MIN_EVIDENCE_PROBABILITY = 0.2  # weaker matches are chance, and showing them would mislead


def score_protocols(
    text: TextInput,
    protocols: TranscriptInput,
    *,
    space: PathLike | Space | None = None,
    parser: PathLike | None = None,
    threshold: float | None = None,
    corrections: PathLike | pd.DataFrame | None = None,
    calibrate: bool = False,
    participant_column: str | None = None,
    transcript_column: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> ProtocolScores:
    """Score which units of a text each participant recalled in writing.

    A protocol's probabilities do not depend on the other protocols.

    Parameters
    ----------
    text : Text, Propositions, pandas.DataFrame or path-like
        Prose, whose clauses are the units; a table with ``text``, and optionally ``unit`` and
        ``cycle``; or a table of propositions.
    protocols : path-like, pandas.DataFrame or dict
        A directory with one document per participant, a table with one row per participant, or a
        dictionary of participant to transcript.
    space : str, path-like or Space, optional
        The semantic space in which words are compared, as for `Landscape`. With ``"none"``, only
        equal lemmas match.
    parser : str or path-like, optional
        The spaCy pipeline that finds the clauses, if `text` is a file of prose.
    threshold : float, optional
        The probability from which a unit counts as recalled; 0.5 by default.
    corrections : path-like or pandas.DataFrame, optional
        A person's verdicts, which replace the automatic ones: an edited ``scores.csv``, or a table
        with ``participant``, ``unit`` and ``recalled`` for the rows that were checked.
    calibrate : bool, default False
        Choose the threshold that agrees best with the checked rows of `corrections`.
    participant_column, transcript_column : str, optional
        The columns of a table of protocols, if they are not recognised.
    language : str, optional
        The language code, as for `read_text`.
    encoding : str, optional
        The encoding of files that are neither Unicode nor in the language's code page.

    Returns
    -------
    ProtocolScores
        The scores by participant and unit, and the recall rates.

    Raises
    ------
    InputError
        If participants or units have duplicate ids, `corrections` does not match them, or no
        protocol is readable. If only some are unreadable, the others are scored, with a warning.

    Examples
    --------
    >>> from knownet import Text
    >>> text = Text.from_cycles(["A wolf attacked the flock", "The shepherd rang a bell"])
    >>> protocols = {"Ana": "The shepherd rang his bell.", "Ben": ""}
    >>> score_protocols(text, protocols).scores["recalled"].tolist()
    [False, True, False, False]
    """
    threshold = _validate_threshold(threshold, calibrate, corrections is not None)
    loaded_space = None if isinstance(space, str) and space.lower() == "none" else load_space(space)
    if parser is not None:
        language = resolve_pipeline_language(parser, language)
    units = load_units(text, resolve_language(loaded_space, language), encoding, parser)
    code_page = LANGUAGES[units.language].code_page
    transcripts = load_transcripts(
        protocols, participant_column, transcript_column, encoding, code_page, units.sources
    )
    if (score_count := len(transcripts.texts) * len(units.table)) > MAX_SCORES:
        raise LimitError(
            f"{len(transcripts.texts):,} protocols of {len(units.table):,} units give "
            f"{score_count:,} scores, and the limit is {MAX_SCORES:,}; score them in parts"
        )
    sources = [*units.sources, *transcripts.sources, *getattr(loaded_space, "sources", ())[:1]]
    notes = [*units.notes, *transcripts.notes, *_check_space(loaded_space, units)]
    human = None
    if corrections is not None:
        table = load_table(corrections, "corrections", encoding, code_page)
        human = parse_corrections(table, list(transcripts.texts), units.table)
        sources.append(table.source)

    details = _compute_details(units, transcripts, loaded_space)
    probabilities = details["probability"].to_numpy()
    agreement = None
    if human is not None:
        threshold, agreement = _measure_agreement(
            probabilities, human[human["checked"]], len(units.table), threshold, calibrate
        )
        notes += _describe_unchecked_rows(human)
    _add_verdicts(details, transcripts, threshold, human)

    if empty := [name for name, words in transcripts.texts.items() if not words.strip()]:
        notes.append(f"Empty, and counted as recalling nothing: {format_names(empty, 10)}.")
    for cause in transcripts.skipped:
        warnings.warn(f"Not scored: {cause}", KnownetWarning, stacklevel=2)
    settings = {
        **{name: value for name, value in units.settings.items() if name.startswith("parser")},
        "space": getattr(loaded_space, "name", "custom") if loaded_space is not None else "none",
        "language": units.language,
        "threshold": threshold,
        "calibrated": calibrate,
    }
    return ProtocolScores(
        title=units.title,
        details=details,
        units=units.table,
        transcripts=transcripts.texts,
        agreement=agreement,
        skipped=tuple(transcripts.skipped),
        settings=settings,
        sources=tuple(sources),
        notes=tuple(dict.fromkeys([*(n for source in sources for n in source.notes), *notes])),
    )


def _validate_threshold(threshold: object, calibrate: bool, has_corrections: bool) -> float:
    if calibrate and not has_corrections:
        raise ParameterError("calibrate needs corrections: a table with the rows that you checked")
    if threshold is None:
        return DEFAULT_THRESHOLD
    if calibrate:
        raise ParameterError(f"threshold={threshold} cannot be set together with calibrate")
    if not isinstance(threshold, Real) or not 0 < float(threshold) <= 1:
        raise ParameterError(f"threshold must be above 0 and at most 1, not {threshold}")
    return float(threshold)


def _check_space(space: Space | None, units: ScoringUnits) -> list[str]:
    """Raise `InputError` if `space` does not suit the text, and return notes on unknown words."""
    if space is None:
        return []
    check_space_language(space, units.wording, units.language, units.title)
    return describe_unknown_words(find_unknown_words(space, units.wording, units.title))


def _compute_details(
    units: ScoringUnits, transcripts: Transcripts, space: Space | None
) -> pd.DataFrame:
    """Return the probability and the evidence's offsets for each participant and unit."""
    texts = list(transcripts.texts.values())
    matches = list(match_protocols(units.wording, texts, space, units.language))
    participants = pd.Series(list(transcripts.texts)).repeat(len(units.table))
    return pd.DataFrame(
        {
            "participant": participants.to_numpy(),
            "unit": np.tile(units.table["unit"].to_numpy(), len(texts)),
            # Rounding makes a saved probability give the same verdict as the computed one.
            "probability": np.concatenate(
                [compute_probabilities(match.features) for match in matches]
            ).round(4),
            "negated": np.concatenate([match.is_negated for match in matches]),
            "start": np.concatenate([match.start for match in matches]),
            "end": np.concatenate([match.end for match in matches]),
        }
    )


def _measure_agreement(
    probabilities: Floats, checked: pd.DataFrame, unit_count: int, threshold: float, calibrate: bool
) -> tuple[float, dict[str, Any] | None]:
    """Return the threshold to use, and the agreement with the `checked` rows if there are any."""
    rows, human = checked["row"].to_numpy(), checked["recalled"].to_numpy()
    uncalibrated = verdicts = probabilities[rows] >= threshold
    if calibrate:
        threshold, verdicts = calibrate_threshold(probabilities[rows], human, rows // unit_count)
    if not len(rows):
        return threshold, None
    return threshold, {
        "rows": len(rows),
        "participants": len(np.unique(rows // unit_count)),
        "accuracy": float((verdicts == human).mean()),
        "kappa": compute_kappa(verdicts, human),
        "uncalibrated_kappa": compute_kappa(uncalibrated, human),
    }


def _describe_unchecked_rows(human: pd.DataFrame) -> list[str]:
    if human["checked"].all():
        return []
    rows = format_count(int((~human["checked"]).sum()), "changed row")
    return [
        f"Applied {rows} without a mark under checked. κ and calibration use only marked rows, "
        "since the changed ones alone would all be disagreements."
    ]


def _add_verdicts(
    details: pd.DataFrame, transcripts: Transcripts, threshold: float, human: pd.DataFrame | None
) -> None:
    """Add the columns that depend on the threshold and the corrections to `details`."""
    probabilities = details["probability"].to_numpy()
    automatic = probabilities >= threshold
    recalled, checked = automatic.copy(), np.zeros(len(details), dtype=bool)
    if human is not None:
        recalled[human["row"]], checked[human["row"]] = human["recalled"], human["checked"]
    details["manual"] = checked | (recalled != automatic)
    is_near = (np.abs(probabilities - threshold) < UNCERTAINTY_MARGIN) & (probabilities > 0)
    details["uncertain"] = is_near & ~details["manual"]
    is_supported = recalled | (details["probability"] >= _MIN_EVIDENCE_PROBABILITY)
    details["negated"] &= ~automatic & (details["end"] > details["start"])
    details.loc[~(is_supported | details["negated"]), ["start", "end"]] = 0
    unit_count = len(details) // len(transcripts.texts)
    texts = (text for text in transcripts.texts.values() for _ in range(unit_count))
    spans = zip(texts, details["start"], details["end"], is_supported, strict=True)
    details["recalled"], details["automatic"], details["checked"] = recalled, automatic, checked
    details["evidence"] = [
        " ".join(text[start:end].split()) if is_shown else ""
        for text, start, end, is_shown in spans
    ]
