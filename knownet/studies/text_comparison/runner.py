"""Reading of several texts by the same simulated readers."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knownet.core.result import Result
from knownet.core.variation import Vary
from knownet.errors import InputError, KnownetWarning, LimitError, ParameterError
from knownet.io.files import PathLike, Source
from knownet.models.landscape.model import is_space_disabled
from knownet.models.registry import get_model_class
from knownet.studies.text_comparison.result import TextComparison
from knownet.studies.text_comparison.tables import build_text_tables
from knownet.text.clause_propositions import APPROXIMATION_NOTE
from knownet.text.corpora import is_path
from knownet.text.languages import detect_other_language
from knownet.text.propositions import Propositions
from knownet.text.reading import read_text
from knownet.text.spaces.loading import (
    Space,
    WordLlama,
    check_space_language,
    load_space,
    resolve_language,
)
from knownet.text.units import Text
from knownet.utils.formatting import format_names
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed
from knownet.utils.threads import limit_blas_threads

type TextSource = Text | Propositions | PathLike

MAX_CYCLES = 3_000  # of one text, whose similarities are a dense matrix
MAX_UNIT_ROWS = 5_000_000

_MODEL_NAMES = {
    "landscape": "landscape",
    "ci": "construction_integration",
    "construction_integration": "construction_integration",
    "ceci": "ceci",
}
_APPROXIMATION_NOTE = (
    "Each clause stands for one proposition. For real ones, give a parser or tables of them."
)
_READING_OPTIONS = ("units", "cycles", "phrases", "language", "parser", "encoding")


def compare_texts(
    texts: Mapping[str, TextSource] | Iterable[TextSource] | TextSource,
    *,
    model: str | type = "landscape",
    vary: Vary | None = None,
    learners: int | None = None,
    space: Space | PathLike | None = None,
    rng: int | np.random.Generator | None = None,
    **options: Any,
) -> TextComparison:
    """Run several texts, or versions of one, through the same simulated readers.

    Parameters
    ----------
    texts : dict or list
        A dict from names to texts, or a list of texts. Each is a `Text`, `Propositions` or the
        path of a file. In a list, a text is named after its file or title.
    model : {"landscape", "ci", "ceci"} or class, default "landscape"
        The reading model.
    vary : dict, optional
        The reader types, as for the model: each parameter maps to a list with a value for each
        reader, or to a function that draws one. Every text gets the same readers.
    learners : int, optional
        The number of readers. By default 1, or the length of the longest list in `vary`.
    space : Space, str or path, optional
        The semantic space of ``cohesion``, and of the Landscape model. By default WordLlama.
    rng : int or numpy.random.Generator, optional
        The seed. Without one, a seed is drawn and recorded in ``settings``.
    **options
        For files: ``units``, ``cycles``, ``phrases``, ``language``, ``parser`` and ``encoding``,
        as for `read_text`. Any other keyword goes to the model.

    Returns
    -------
    TextComparison
        Tables by text and reader, by unit and by step.

    Raises
    ------
    InputError
        If a text cannot be read, or two texts have the same name.
    LimitError
        If a text has over 3,000 cycles, or ``units`` would have over 5,000,000 rows.

    Examples
    --------
    >>> sentences = ["A wolf came.", "The wolf ate a lamb.", "A farmer woke.", "The farmer ran."]
    >>> texts = {
    ...     "original": Text.from_prose(" ".join(sentences)),
    ...     "shuffled": Text.from_prose(" ".join(sentences[i] for i in (0, 2, 1, 3))),
    ... }
    >>> result = compare_texts(texts, vary={"capacity": [2, 5]})
    >>> result.texts.groupby("text")["cohesion"].mean().idxmax()
    'original'
    """
    model_name = _resolve_model_name(model)
    is_disabled = is_space_disabled(space)
    given_space = None if space is None or is_disabled else load_space(space)
    reading_options = {
        name: value for name in _READING_OPTIONS if (value := options.pop(name, None)) is not None
    }
    loaded_texts = _load_texts(_name_texts(texts), reading_options, given_space)
    tables_of_propositions = [n for n, t in loaded_texts.items() if isinstance(t, Propositions)]
    if model_name == "landscape" and tables_of_propositions:
        raise InputError(
            f"{format_names(tables_of_propositions)}: a table of propositions needs --model ci or "
            "ceci (model= in Python)"
        )
    seed = resolve_seed(rng)
    # Iterators would be exhausted by the first text.
    vary = {
        name: list(values) if isinstance(values, Iterator) else values
        for name, values in (vary or {}).items()
    }
    options = {"frames": 1, **options, "vary": vary, "learners": learners, "rng": seed}
    if model_name == "landscape":
        options["space"] = "none" if is_disabled else given_space

    tables: dict[str, dict[str, pd.DataFrame]] = {}
    notes, input_settings = [], {}
    sources: list[Source] = list(getattr(given_space, "sources", ())[:1])
    total_unit_count = sum(len(text.units) for text in loaded_texts.values())
    for name, text in track_progress(loaded_texts.items(), "Reading texts"):
        simulation = get_model_class(model_name)(text, **options)
        _check_row_count(total_unit_count, len(simulation.learners))
        language = _get_language(text, reading_options, given_space)
        text_space = None if is_disabled else _select_space(given_space, text, name, language)
        result: Result = simulation.run()
        with limit_blas_threads():
            for table_name, table in build_text_tables(result, text_space, language).items():
                tables.setdefault(table_name, {})[name] = table
        sources += simulation.sources
        input_settings[name] = simulation.get_input_settings()
        notes += [(note, name) for note in _list_notes(result)]

    readers = pd.DataFrame(
        {"reader": reader.unique_id, **reader.params.model_dump()} for reader in simulation.learners
    )
    return TextComparison(
        **{
            name: _concatenate_tables(parts, readers[["reader", *vary]])
            for name, parts in tables.items()
        },
        readers=readers,
        settings={
            "model": model_name,
            "parameters": {
                k: v for k, v in result.learner.params.model_dump().items() if k not in vary
            },
            "varied": {name: readers[name].tolist() for name in vary},
            "seed": seed,
            "space": "none" if is_disabled else _get_space_name(given_space or WordLlama()),
            "input": input_settings,
        },
        sources=tuple(dict.fromkeys(sources)),
        notes=_merge_notes(notes, len(loaded_texts)),
    )


def _resolve_model_name(model: str | type) -> str:
    name = str(getattr(model, "name", model)).lower()
    if name not in _MODEL_NAMES:
        raise ParameterError(f"model must be landscape, ci or ceci, not {name}")
    if isinstance(model, type) and model is not get_model_class(_MODEL_NAMES[name]):
        raise ParameterError(f"model must be a bundled reading model, not {model.__name__}")
    return _MODEL_NAMES[name]


def _name_texts(
    texts: Mapping[str, TextSource] | Iterable[TextSource] | TextSource,
) -> dict[str, TextSource]:
    """Return `texts` by name. Files are named by stem, or by more of the path if stems repeat."""
    if isinstance(texts, Mapping):
        names, sources = list(map(str, texts)), list(texts.values())
    else:
        is_single = isinstance(texts, str | os.PathLike | Text | Propositions)
        sources = [texts] if is_single else list(texts)  # type: ignore[arg-type]
        candidates = [_list_names(source, number) for number, source in enumerate(sources, 1)]
        for level in range(3):
            names = [source_names[level] for source_names in candidates]
            if len(set(names)) == len(names):
                break
    if not sources:
        raise InputError("texts is empty; give at least one text")
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{format_names(duplicates)} is given twice; give each text once")
    return dict(zip(names, sources, strict=True))


def _list_names(source: TextSource, number: int) -> tuple[str, str, str]:
    """Return three names for `source`, from the shortest to the most specific."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return path.stem, Path(path.parent.name, path.name).as_posix(), path.as_posix()
    title = getattr(source, "title", "Text")
    return title, f"{title} {number}", f"{title} {number}"


def _load_texts(
    sources: Mapping[str, TextSource], reading_options: Mapping[str, Any], space: Space | None
) -> dict[str, Text | Propositions]:
    """Read all texts, and check their size, before any is simulated."""
    texts = {}
    for name, source in track_progress(sources.items(), "Loading texts"):
        if isinstance(source, Text | Propositions):
            text = source
            if option := next(iter(reading_options), None):
                raise ParameterError(
                    f"{option} applies to files, but {name!r} is already segmented; "
                    f"give {option} to read_text or Text.from_prose"
                )
        elif isinstance(source, os.PathLike) or is_path(source):
            language = None if "parser" in reading_options else getattr(space, "language", None)
            text = read_text(source, **{"language": language, **reading_options})
        else:
            raise InputError(
                f"{source!r:.60} is neither a file nor a Text; check the path, or use "
                "Text.from_prose(string)"
            )
        if len(text.cycles) > MAX_CYCLES:
            raise LimitError(
                f"{name} has {len(text.cycles):,} cycles, and a comparison takes at most "
                f"{MAX_CYCLES:,} in a text; compare its chapters"
            )
        texts[name] = text
    return texts


def _check_row_count(unit_count: int, reader_count: int) -> None:
    if (row_count := unit_count * reader_count) > MAX_UNIT_ROWS:
        raise LimitError(
            f"{reader_count:,} readers of {unit_count:,} units would give {row_count:,} rows, and "
            f"the limit is {MAX_UNIT_ROWS:,}; use fewer readers or texts"
        )


def _get_language(
    text: Text | Propositions, reading_options: Mapping[str, Any], space: Space | None
) -> str:
    """Return the language of `text`. A table of propositions does not record one."""
    if isinstance(text, Text):
        return text.language
    language = resolve_language(space, reading_options.get("language"))
    return detect_other_language([passage.text for passage in text.passages], language) or language


def _select_space(
    space: Space | None, text: Text | Propositions, name: str, language: str
) -> Space | None:
    """Return the space for the meaning of `text`, or None if the default does not cover it."""
    if space is not None:
        if isinstance(text, Text):
            check_space_language(space, text.wording, language, name)
        return space
    if language == "en":
        return WordLlama()
    warnings.warn(
        f"{name} is not in English and no space is given, so its cohesion ignores meaning.",
        KnownetWarning,
        stacklevel=3,
    )
    return None


def _get_space_name(space: Space) -> str:
    return getattr(space, "name", type(space).__name__)


def _list_notes(result: Result) -> list[str]:
    """Return the notes on the input of `result`. Those on graphs and frames do not apply."""
    model: Any = result.model
    notes = [*(note for source in model.sources for note in source.notes), *model.input_notes]
    notes = [_APPROXIMATION_NOTE if note == APPROXIMATION_NOTE else note for note in notes]
    if len(model.text.cycles) < 2:
        notes.append("A text of one cycle has no cohesion.")
    if any(getattr(reader.params, "semantic_strength", 1) == 0 for reader in model.learners):
        notes.append("Weak connections are not marked for a reader without semantic knowledge.")
    return notes + result.learner.notes()


def _merge_notes(notes: Iterable[tuple[str, str]], text_count: int) -> tuple[str, ...]:
    """Return each note once, after the names of its texts unless it applies to all."""
    names_by_note: dict[str, list[str]] = {}
    for note, name in dict.fromkeys(notes):
        names_by_note.setdefault(note, []).append(name)
    return tuple(
        note if len(names) == text_count else f"{format_names(names)}: {note}"
        for note, names in names_by_note.items()
    )


def _concatenate_tables(tables: Mapping[str, pd.DataFrame], readers: pd.DataFrame) -> pd.DataFrame:
    """Return the tables of all texts as one, with the varied parameters beside each reader."""
    table = pd.concat(tables, names=["text"]).reset_index("text").reset_index(drop=True)
    if "reader" not in table:
        return table
    keys = table[["text", "reader"]].merge(readers, how="left", on="reader")
    return keys.join(table.drop(columns=keys.columns, errors="ignore"))
