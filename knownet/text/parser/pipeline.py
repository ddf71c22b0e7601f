"""Loading of spaCy pipelines, once per process. Nothing is downloaded."""

import os
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from knownet.errors import InputError, ParameterError
from knownet.io.files import PathLike
from knownet.text.languages import LANGUAGES, resolve_language_code
from knownet.utils.extras import build_missing_extra_error
from knownet.utils.formatting import format_names

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_PIPELINE = "en_core_web_sm"

_LANGUAGES_WITHOUT_PIPELINE = ("bg", "cs", "he", "hu", "id", "sk", "tr")
_PUBLISHED_NAME = re.compile(r"[a-z]{2}_(?:core|dep)_(?:web|news)_(?:sm|md|lg|trf)")


def load_pipeline(name: PathLike) -> Language:
    """Return the installed pipeline `name`, or the one saved in the directory `name`.

    The entity recogniser is excluded. An error for a missing extra or pipeline gives the command
    that installs it.
    """
    if not isinstance(name, str | os.PathLike):
        raise ParameterError(
            f"parser must be a pipeline name such as {DEFAULT_PIPELINE} or a directory, "
            f"not {name!r:.40}"
        )
    is_directory = os.path.isfile(Path(name) / "config.cfg")  # noqa: PTH113
    return _load_pipeline(Path(name).resolve() if is_directory else os.fspath(name))


def get_default_pipeline(language: str) -> str:
    """Return the name of spaCy's small pipeline for `language`, which may not be installed."""
    code = resolve_language_code(language)
    if code in _LANGUAGES_WITHOUT_PIPELINE:
        raise ParameterError(
            f"spaCy publishes no pipeline for {LANGUAGES[code].name}; "
            "give the name or directory of another as parser"
        )
    return DEFAULT_PIPELINE if code == "en" else f"{code}_core_news_sm"


def resolve_text_language(language: str | None, parser: PathLike | None) -> str:
    """Return the code of `language`, or else of the language of `parser`, or else English."""
    if parser is None:
        return resolve_language_code("en" if language is None else language)
    return resolve_pipeline_language(parser, language)


def resolve_pipeline_language(name: PathLike, language: str | None = None) -> str:
    """Return the language code of the pipeline `name`, which must match `language` if given."""
    code = resolve_language_code(load_pipeline(name).lang or "")
    if language is not None and (requested_code := resolve_language_code(language)) != code:
        raise ParameterError(
            f"parser={os.fspath(name)!r} is for {LANGUAGES[code].name}, but the language is "
            f"{LANGUAGES[requested_code].name}; use a pipeline, language and space that match"
        )
    return code


def get_pipeline_settings(name: PathLike) -> dict[str, str]:
    """Return the name and version of a pipeline, for ``run.json``."""
    return {"parser": os.fspath(name), "parser_version": str(load_pipeline(name).meta["version"])}


@cache
def _load_pipeline(source: str | Path) -> Language:
    if find_spec("spacy") is None:
        error = build_missing_extra_error(f"the spaCy pipeline {source}", "parser")
        if _PUBLISHED_NAME.fullmatch(str(source)):
            error.args = (f"{error} && python -m spacy download {source}",)
        raise error
    import spacy

    if isinstance(source, str) and source not in (installed := spacy.util.get_installed_models()):
        if _PUBLISHED_NAME.fullmatch(source):
            raise InputError(
                f"the spaCy pipeline {source} is not installed: python -m spacy download {source}"
            )
        raise InputError(
            f"{source[:80]!r} is neither an installed spaCy pipeline "
            f"({format_names(sorted(installed)) or 'there is none'}) nor a directory with a "
            f"config.cfg; install one with: python -m spacy download {DEFAULT_PIPELINE}"
        )
    try:
        return spacy.load(source, exclude=["ner"])
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"the spaCy pipeline {source} cannot be loaded: {reason}") from error
