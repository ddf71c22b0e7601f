"""Spaces from the word vectors of spaCy pipelines, which need the extra ``parser``."""

import hashlib
from functools import cache, partial
from pathlib import Path

import numpy as np

from knownet.errors import InputError
from knownet.io.files import Source
from knownet.text.languages import LANGUAGES
from knownet.text.parser.pipeline import load_pipeline
from knownet.text.spaces.vectors import WordSpace

PIPELINE_PREFIX = "spacy:"


@cache
def load_pipeline_space(pipeline_name: str) -> WordSpace:
    """Return the word vectors of an installed spaCy pipeline, or of one in a directory."""
    pipeline, name = load_pipeline(pipeline_name), PIPELINE_PREFIX + pipeline_name
    strings, table = pipeline.vocab.strings, pipeline.vocab.vectors
    words = {strings[key]: row for key, row in table.key2row.items() if key in strings}
    if not words:
        raise InputError(
            f"space={name!r} has no table of word vectors; give a pipeline that has one, "
            "such as spacy:en_core_web_md or spacy:de_core_news_md"
        )
    vectors = np.ascontiguousarray(table.data)
    directory = Path(pipeline_name).absolute() if Path(pipeline_name).is_dir() else None
    return WordSpace(
        words,
        partial(np.take, vectors, axis=0),
        vectors.shape[1],
        name,
        pipeline.lang if pipeline.lang in LANGUAGES else None,
        (Source(name, hashlib.sha256(vectors).hexdigest(), path=directory),),
    )
