"""Resolve the model and the input of a sweep."""

import importlib.util
import inspect
import os
import sys
import traceback
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, TypeIs

from knownet.core.simulation import Simulation
from knownet.errors import InputError, KnownetError, ParameterError
from knownet.io.directories import list_files
from knownet.models.registry import MODELS, get_model_class

_SIGTERM_EXIT_CODE = 143


def resolve_model(model: str | type[Simulation]) -> type[Simulation]:
    """Return the class for a bundled model's name or ``FILE.py:Class``, which runs the file."""
    if isinstance(model, str):
        file, _, class_name = model.rpartition(":")
        if file.endswith(".py"):
            return _load_model_class(Path(file), class_name)
        if model.endswith(".py"):
            return _load_model_class(Path(model), "")
        name = model.lower().replace("-", "_")
        name = "construction_integration" if name == "ci" else name
        if name not in MODELS:
            valid = ", ".join(MODELS)
            raise ParameterError(f"unknown model {model!r}; valid ones: {valid}, or FILE.py:Class")
        model = get_model_class(name)
    if not _is_model_class(model):
        raise InputError(f"model must be a name or a subclass of Simulation, not {model!r:.60}")
    return model


def validate_input(model: type[Simulation], input: object) -> object:
    """Return the first argument for `model`. A bundled model's path may be given as a string."""
    if input is None:
        return None
    try:
        inspect.signature(model.__init__).bind_partial(None, input)
    except TypeError:
        raise ParameterError(f"{model.__name__} takes no input; omit it") from None
    if isinstance(input, str) and is_bundled(model):
        with suppress(OSError):
            return Path(input) if Path(input).exists() else input
    return _require_path(Path(input)) if isinstance(input, os.PathLike) else input


def read_input(model: str, path: Path | None, options: dict[str, Any]) -> object:
    """Read the input with the command's reading `options`, such as ``encoding``."""
    from knownet.io.documents.corpus import read_corpus
    from knownet.text.reading import read_text

    name = model.lower().replace("-", "_")
    allowed = {"memory": ["encoding"], "multiplication": [], "concept_map": []}.get(name, options)
    for option in options:
        if path is None or option not in allowed:
            raise ParameterError(f"--{option} does not apply to {model if path else 'a sample'}")
    assert path
    return read_corpus(path, **options) if name == "memory" else read_text(path, **options)


def list_input_files(path: Path) -> dict[str, Path]:
    """Return the non-hidden files at `path`, keyed by their path from its parent directory."""
    prefix = f"{path.resolve().name}/" if _require_path(path).is_dir() else ""
    return {prefix + name: file for file, name in list_files(path, set(), [])}


def is_bundled(model: type) -> bool:
    """Return whether `model` is part of knownet."""
    return model.__module__.startswith("knownet.")


def is_user_module(name: str | None) -> bool:
    """Return whether a module is neither knownet's, nor Python's, nor an installed package's."""
    if not name or name == "__main__":  # whose file may be an installed launcher, as in profiling
        return True
    if name.partition(".")[0] in ("knownet", *sys.stdlib_module_names):
        return False
    file = getattr(sys.modules.get(name), "__file__", None)
    return not file or not {"site-packages", "dist-packages"} & set(Path(file).parts)


def format_error(error: BaseException) -> str:
    """Return an error from a user's code as one line. Re-raise the `SystemExit` of a SIGTERM."""
    if isinstance(error, SystemExit) and error.code == _SIGTERM_EXIT_CODE:
        raise error
    prefix = "" if isinstance(error, KnownetError) else f"{type(error).__name__}: "
    text = " ".join(f"{prefix}{error}".split()).removesuffix(":") or type(error).__name__
    return text[:1000].encode(errors="replace").decode()


def _require_path(path: Path) -> Path:
    """Return `path`, or raise if it does not exist."""
    if not path.exists():
        raise InputError(f"{path}: No such file or directory; check the path")
    return path


def _is_model_class(value: object) -> TypeIs[type[Simulation]]:
    """Return whether `value` is a proper subclass of `Simulation`."""
    return isinstance(value, type) and issubclass(value, Simulation) and value is not Simulation


def _load_model_class(path: Path, name: str) -> type[Simulation]:
    """Return the model `name` from a file. An empty name selects the file's only model."""
    module = _import_file(path)
    models = {key: value for key, value in vars(module).items() if _is_model_class(value)}
    defined = [key for key, value in models.items() if value.__module__ == module.__name__]
    if not name and len(defined) == 1:
        name = defined[0]
    if name not in models:
        hint = f"write {path}:{' or '.join(defined)}"
        hint = hint if defined else "it has no subclass of Simulation"
        raise InputError(f"{path.name} has no model named {name!r}; {hint}")
    return models[name]


def _import_file(path: Path) -> ModuleType:
    """Import a Python file under its own name, unless that would shadow another module."""
    file, name = _require_path(path).resolve(), path.stem.replace(".", "_")
    origin = getattr(sys.modules.get(name), "__file__", "") if name in sys.modules else None
    if origin is None and (spec := importlib.util.find_spec(name)):
        origin = spec.origin or ""
    if origin is not None and Path(origin).resolve() != file:
        name = f"_model_{name}"
    spec = ModuleSpec(name, SourceFileLoader(name, str(file)), origin=str(file))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        location = f", line {frames[-1].lineno}" if frames else ""
        raise InputError(f"{path.name}{location}: {format_error(error)}") from error
    return module
