"""Content hashes, by which a sweep detects a changed input, script variable or model."""

import dataclasses
import hashlib
import inspect
import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import networkx as nx
import numpy as np
import pandas as pd

from knownet.core.parameters import Parameters
from knownet.sweeps.inputs import is_user_module, list_input_files

#: Fingerprints of functions, classes and their instances are comparable only within one scheme.
FINGERPRINT_SCHEME = f"cloudpickle on {sys.implementation.cache_tag}"

# A model may fill a script's list or dict as a cache or log, which is not a change of settings.
# This maps each fingerprint after a sweep to the fingerprint before it.
_initial_fingerprints: dict[str, str] = {}


def compute_fingerprint(value: object) -> str:
    """Return a hash of the content of `value` that is the same in every process.

    A path is hashed by its files, and a user's function as cloudpickle would send it to a worker:
    with the variables that it uses, but without file names and line numbers.
    """
    digest = _Hasher().hash(value)
    return _initial_fingerprints.get(digest, digest)


@contextmanager
def ignore_side_effects(*callables: object) -> Iterator[None]:
    """Keep the fingerprints of `callables`, whatever variables they change inside the block."""
    initial = list(map(compute_fingerprint, callables))
    try:
        yield
    finally:
        _initial_fingerprints.update(zip(map(_Hasher().hash, callables), initial, strict=True))


class _Hasher:
    """A recursive hash that, unlike a pickle, ignores object identity, set order and caches."""

    def __init__(self) -> None:
        self._active_ids: set[int] = set()
        self._cache: dict[int, tuple[object, str]] = {}  # holding a value keeps its id unique

    def hash(self, value: Any) -> str:
        """Return the SHA-256 digest of `value`."""
        if value is None or isinstance(value, int | float | complex | str | bytes | range):
            return hashlib.sha256(ascii(value).encode()).hexdigest()
        if id(value) in self._cache:
            return self._cache[id(value)][1]
        if id(value) in self._active_ids:
            return "cycle"
        self._active_ids.add(id(value))
        is_code = isinstance(value, type | FunctionType)
        parts = map(self._hash_variable if is_code else self.hash, self._decompose(value))
        digest = self.hash(self.hash(type(value).__name__) + "".join(parts))
        self._active_ids.remove(id(value))
        if is_code:
            self._cache[id(value)] = value, digest
        return digest

    def _hash_variable(self, value: object) -> str:
        """Hash a value that code refers to, once."""
        if isinstance(value, os.PathLike):  # by name only: it may be the script's output directory
            return self.hash(str(value))
        self._cache[id(value)] = value, (digest := self.hash(value))
        return digest

    def _decompose(self, value: Any) -> Iterator[object]:
        """Yield the parts that make up the content of `value`."""
        if isinstance(value, os.PathLike):
            yield from _hash_files(Path(value))
        elif isinstance(value, type | FunctionType | CodeType | ModuleType):
            yield from _decompose_code(value)
        elif isinstance(value, nx.Graph):
            yield from (list(value.nodes(data=True)), list(value.edges(data=True)), value.graph)
        elif isinstance(value, Mapping | list | tuple):
            yield from value.items() if isinstance(value, Mapping) else value
        elif isinstance(value, set | frozenset):
            yield from sorted(map(self.hash, value))
        elif isinstance(value, np.ndarray | np.generic):
            data = np.ascontiguousarray(value)
            yield data.shape, str(data.dtype)
            yield data.tolist() if data.dtype.hasobject else hashlib.sha256(data.tobytes()).digest()
        elif isinstance(value, pd.DataFrame | pd.Series):
            yield from (value.to_numpy(), [axis.tolist() for axis in value.axes])
        elif dataclasses.is_dataclass(value):  # without cached properties and hidden fields
            yield type(value)
            fields = [field for field in dataclasses.fields(value) if field.compare or field.repr]
            yield from (getattr(value, field.name) for field in fields)
        elif callable(value) and isinstance(getattr(value, "__wrapped__", None), FunctionType):
            yield value.__wrapped__
        else:
            yield type(value)
            with suppress(Exception):  # an open file or a lock has no content to compare
                reduce = cloudpickle.Pickler.dispatch_table.get(type(value))
                state = reduce(value) if reduce else value.__reduce_ex__(4)
                yield [list(part) if isinstance(part, Iterator) else part for part in state]


def _decompose_code(value: Any) -> Iterator[object]:
    """Yield the definition of a user's module, class or function, or the name of a library's."""
    if isinstance(value, CodeType):
        location = {"co_filename": "", "co_firstlineno": 1, "co_linetable": b""}
        yield cloudpickle.dumps(value.replace(co_consts=(), **location))  # type: ignore[arg-type]
        yield value.co_consts
    elif isinstance(value, ModuleType):
        file = getattr(value, "__file__", None)
        yield Path(file) if file and is_user_module(value.__name__) else value.__name__
    elif isinstance(value, type) and not is_user_module(value.__module__):
        yield from (value.__module__, value.__qualname__)
    elif isinstance(value, FunctionType) and not is_user_module(value.__globals__.get("__name__")):
        # A library's decorator may wrap a user's function, and then copies its __module__.
        yield value.__globals__["__name__"], value.__qualname__
        yield getattr(value, "__wrapped__", None)
    elif isinstance(value, FunctionType):
        yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
        variables = _get_used_globals(value) | dict(inspect.getclosurevars(value).nonlocals)
        for name in sorted(variables):
            yield from (name, variables[name])
    else:
        yield value.__bases__
        if issubclass(value, Parameters):
            yield {name: field.default for name, field in value.model_fields.items()}
        for name, member in list(vars(value).items()):  # pydantic adds members lazily
            for attribute in ("__func__", "fget", "func"):  # unwrap methods and properties
                member = getattr(member, attribute, member)
            is_method = isinstance(member, FunctionType) and not name.startswith("__annotate")
            if is_method or not name.startswith(("__", "_abc_")):
                yield from (name, member)


def _get_used_globals(function: FunctionType) -> dict[str, object]:
    """Return the global variables that cloudpickle would send with `function`."""
    # cloudpickle sends a function by value only if it cannot be imported, as this copy cannot.
    clone = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    _, _, (_, attributes), *_ = cloudpickle.Pickler(io.BytesIO()).reducer_override(clone)
    return dict(attributes["__globals__"])


def _hash_files(path: Path) -> Iterator[tuple[str, object]]:
    """Yield the name and SHA-256 digest of each file at `path`."""
    for name, file in list_input_files(path).items():
        try:
            with file.open("rb") as stream:
                yield name, hashlib.file_digest(stream, "sha256").digest()
        except OSError as error:  # the model reports an unreadable file
            yield name, error.strerror
