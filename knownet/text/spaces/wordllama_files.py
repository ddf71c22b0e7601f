"""The two data files of the installed ``wordllama`` package. This module imports quickly."""

import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from knownet.errors import KnownetError

_tokenizer_lock = threading.Lock()


def load_tokenizer() -> Any:
    """Return the tokenizer, which is built once."""
    with _tokenizer_lock:
        return _build_tokenizer()


def prefetch_tokenizer() -> None:
    """Start to build the tokenizer in a thread, which mostly runs without the interpreter lock."""

    def load_silently() -> None:
        with suppress(Exception):  # The next call of `load_tokenizer` raises it.
            load_tokenizer()

    threading.Thread(target=load_silently).start()


@cache
def load_token_vectors() -> Any:
    """Return the array of token vectors, in half precision."""
    from safetensors.numpy import load_file

    return load_file(_find_file("weights/l2_supercat_256.safetensors"))["embedding.weight"]


@cache
def _build_tokenizer() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(_find_file("tokenizers/l2_supercat_tokenizer_config.json")))
    # tokenizers 1.0 encodes only after compile(); sentence-transformers still requires 0.23.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _find_file(name: str) -> Path:
    spec = find_spec("wordllama")
    if spec is None or spec.origin is None:
        raise KnownetError("the package wordllama is missing; install knownet again")
    return Path(spec.origin).parent / name
