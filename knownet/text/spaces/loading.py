"""The interface of a semantic space, the default space, and checks of a space against a text."""

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from scipy import sparse

from knownet.errors import InputError
from knownet.graphs.arrays import Floats
from knownet.text.languages import LANGUAGES, check_language, resolve_language_code
from knownet.text.spaces.encoders import ENCODER_PREFIX, load_encoder_space
from knownet.text.spaces.pipelines import PIPELINE_PREFIX, load_pipeline_space
from knownet.text.spaces.vectors import WordSpace, read_space
from knownet.text.spaces.wordllama_files import load_token_vectors, load_tokenizer
from knownet.text.units import SPACE_REMEDY
from knownet.utils.formatting import format_names


@runtime_checkable
class Space(Protocol):
    """A mapping from texts to vectors, of which only the directions are used.

    A space may also have the attributes ``name`` and ``language``, which is a language code.
    """

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return one row per text; zeros for a text that the space has no vector for."""


class WordLlama:
    """The default space: the mean of WordLlama's 256-dimensional token vectors.

    It reads the two data files of the ``wordllama`` package without importing it. The package
    would look for them on the network, and would turn on INFO logging for the whole program.
    """

    name = "WordLlama l2_supercat 256"
    language = "en"

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return the mean of each text's token vectors."""
        tokenizer, vectors = load_tokenizer(), load_token_vectors()
        lines = (" ".join(text.split()) for text in texts)
        tokens = [tokenizer.encode(line, add_special_tokens=False).ids for line in lines]
        token_ids, column = np.unique(
            np.fromiter(chain(*tokens), dtype=np.int64), return_inverse=True
        )
        lengths = np.array([len(ids) for ids in tokens], dtype=np.int64)
        row = np.repeat(np.arange(len(texts)), lengths)
        weights = 1 / lengths[row]
        pooling_matrix = sparse.csr_array((weights, (row, column)), (len(texts), len(token_ids)))
        embedded: Floats = pooling_matrix @ vectors[token_ids].astype(float)
        return embedded


def load_space(space: Any) -> Space:
    """Return the space for None (the default), a path, ``hf:NAME``, ``spacy:NAME`` or a `Space`."""
    if space is None:
        return WordLlama()
    if isinstance(space, str | os.PathLike):
        # A command passes --space as a Path, which on Windows has backslashes.
        value = space.as_posix() if isinstance(space, Path) else str(space)
        for prefix, load_named_space in (
            (ENCODER_PREFIX, load_encoder_space),
            (PIPELINE_PREFIX, load_pipeline_space),
        ):
            if value.lower().startswith(prefix):
                if not (name := value[len(prefix) :].strip()):
                    raise InputError(f"space={value!r} lacks a name; write {prefix}NAME")
                return load_named_space(os.path.expanduser(name))  # noqa: PTH111
        return read_space(space)
    if not isinstance(space, Space):
        raise InputError(
            "space must be a path, hf:NAME or spacy:NAME, or have embed(texts), "
            f"not {type(space).__name__}"
        )
    return space


def resolve_language(space: Any, language: str | None) -> str:
    """Return the code of `language`, or else of the space's language, or else ``"en"``."""
    return resolve_language_code(language or getattr(space, "language", None) or "en")


def check_space_language(space: Space, texts: Sequence[str], language: str, title: str) -> None:
    """Raise `InputError` if `texts` are not in the language of `space`."""
    space_language = getattr(space, "language", None)
    if space_language in LANGUAGES and space_language != language:
        name = LANGUAGES[language].name
        raise InputError(
            f"{title} is read as {name}, but the space is {LANGUAGES[space_language].name}; "
            f"give a --space in {name}: hf:NAME of a multilingual encoder, spacy:NAME, "
            "word2vec or GloVe text vectors, or one from "
            f"knownet space train CORPUS --language {language}"
        )
    if space_language or isinstance(space, WordSpace):
        check_language(texts, language, title, SPACE_REMEDY)


def find_unknown_words(space: Space, texts: Sequence[str], title: str) -> list[str]:
    """Return the content words that have no vector; raise `InputError` if no word has one."""
    if not isinstance(space, WordSpace):
        return []
    unknown = space.find_unknown_words(texts)
    if unknown and not space.embed(texts).any():
        raise InputError(
            f"{space.name} knows no word of {title}, such as {format_names(unknown, 3)}; "
            "give a --space that covers the text's language and subject"
        )
    return unknown


def describe_unknown_words(unknown: Sequence[str]) -> list[str]:
    """Return a note that lists the `unknown` words, if there are any."""
    if not unknown:
        return []
    examples = format_names(unknown, 10)
    return [f"Unknown to the space, so related to nothing ({len(unknown):,}): {examples}."]
