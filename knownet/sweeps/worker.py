"""Execute the runs of a sweep: in the calling process, a local worker or a cluster's worker."""

import copy
import gc
import json
import pickle
import shutil
import sys
import tempfile
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from knownet._version import __version__
from knownet.core.result import Result
from knownet.core.simulation import Simulation
from knownet.errors import InputError, KnownetError, KnownetWarning, LimitError
from knownet.graphs import metrics
from knownet.sweeps.grid import Plan, list_keywords, to_cell
from knownet.sweeps.inputs import format_error, is_bundled, is_user_module, list_input_files
from knownet.utils.progress import quiet
from knownet.utils.threads import limit_blas_threads

type Measure = Callable[[Result], Mapping[str, Any]]

BATCH_SECONDS = 0.1  # a worker returns its outcomes this often, so an interruption loses little
MAX_CLASS_SIZE = 64  # the most runs that are simulated together, as the learners of one model
MAX_CLUSTER_INPUT_BYTES = 1_000_000_000

# The BLAS thread limit is per process, so a Dask worker's threads run one batch at a time.
_process_lock = threading.Lock()


class Outcome(NamedTuple):
    """A finished run. ``data`` is JSON, so it holds no reference to the model."""

    run: int
    data: str = "{}"
    error: str = ""


@dataclass
class Job:
    """Everything that is needed to execute any run of a sweep."""

    model: type[Simulation]
    input: Any
    options: dict[str, Any]
    plan: Plan
    measure: Measure | None
    metrics: bool
    _loaded_input: object = field(default=None, init=False)
    # The notes and the duration of the latest run that succeeded alone.
    _notes: list[str] = field(default_factory=list, init=False)
    _run_seconds: float = field(default=BATCH_SECONDS, init=False)

    @property
    def model_name(self) -> str:
        """The ``name`` that the model's class declares, or else the name of the class."""
        return str(vars(self.model).get("name", self.model.__name__))

    def list_paths(self) -> list[Path]:
        """Return the paths that the input, options and grid name."""
        paths: list[Path] = []
        _map_paths(self, lambda path: paths.append(Path(path)))
        return paths

    def build_model(self, run: int, **defaults: Any) -> Simulation:
        """Return the model of `run`, before its first step."""
        arguments = self._get_arguments()
        keywords = {**defaults, **self.options, **self.plan.get_values(run)}
        if not is_bundled(self.model):  # a user's model may mutate its arguments
            arguments, keywords = copy.deepcopy((arguments, keywords))
        model = self.model(*arguments, rng=self.plan.get_seed(run), **keywords)
        if self._loaded_input is None and self._can_reuse_input:
            self._loaded_input = model.get_loaded_input()
        return model

    def execute_run(self, run: int) -> Outcome:
        """Run the model and measure it. An exception becomes the outcome's ``error``."""
        start = time.monotonic()
        try:
            result = self.build_model(run, **self._frame_defaults).run()
            model = result.model
            self._notes = [
                *(n for source in model.sources for n in source.notes),
                *model.input_notes,
            ]
            outcome = Outcome(run, json.dumps(self._describe_result(result)))
        except (Exception, SystemExit) as error:
            return Outcome(run, error=format_error(error))
        self._run_seconds = time.monotonic() - start
        return outcome

    def execute_as_class(self, runs: Sequence[int]) -> list[Outcome]:
        """Execute `runs` as the learners of one model, or separately if that fails."""
        if len(runs) > 1:
            settings = [self.plan.get_values(run) for run in runs]
            vary = {name: [values[name] for values in settings] for name in self.plan.grid}
            with (
                suppress(Exception),
                warnings.catch_warnings(action="ignore", category=KnownetWarning),
            ):
                keywords = {**self._frame_defaults, **self.options, "vary": vary}
                result = self.model(
                    *self._get_arguments(), rng=0, learners=len(runs), **keywords
                ).run()
                return [
                    Outcome(run, json.dumps(self._describe_result(result.of(number))))
                    for run, number in zip(runs, result.numbers, strict=True)
                ]
        return [self.execute_run(run) for run in runs]

    def run_batch(self, runs: Sequence[int]) -> list[Outcome]:
        """Execute `runs` in order until `BATCH_SECONDS` have passed."""
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + BATCH_SECONDS
        # A model and its learners form a reference cycle, so their arrays accumulate between
        # automatic collections. Freezing all older objects makes a collection per batch cheap.
        gc.freeze()
        try:
            with quiet(), limit_blas_threads():
                while pending := runs[len(outcomes) :]:
                    size = min(
                        int(BATCH_SECONDS / (self._run_seconds or 1e-3)), self.max_class_size
                    )
                    outcomes += self.execute_as_class(pending[: max(size, 1)])
                    if time.monotonic() > deadline:
                        break
            gc.collect()
        finally:
            gc.unfreeze()
        return outcomes

    def check_model_builds(self, message: str) -> None:
        """Raise if runs across the whole grid fail to build with the `InputError` `message`."""
        for run in set(np.linspace(1, len(self.plan), 12, dtype=int).tolist()):
            try:
                self.build_model(run)
                return
            except (Exception, SystemExit) as error:
                if format_error(error) != message or not isinstance(error, InputError):
                    return
                input_error = error
        raise input_error

    def _describe_result(self, result: Result) -> dict[str, Any]:
        """Return a run's measures, parameters and notes, and the pruning of its graph."""
        model, measures = result.model, dict(result.summary)
        graph_metrics = {}
        if self.metrics or not (measures or self.measure):
            for name, value in _compute_graph_metrics(result).items():
                if name not in measures:
                    graph_metrics[name] = value
                elif measures[name] != value and not np.isnan(value):
                    graph_metrics[f"{name}_of_graph"] = value
        custom = self.measure(result) if self.measure else {}
        if not isinstance(custom, Mapping):
            raise KnownetError(f"measure must return a dict, not {custom!r:.40}")
        parameters = result.learner.params.model_dump(exclude={*model.varied, *self.plan.grid})
        measures |= {**graph_metrics, **custom}
        data = {
            "measures": {str(name): to_cell(value) for name, value in measures.items()},
            "parameters": {name: to_cell(value) for name, value in parameters.items()},
            "notes": self._notes,
        }
        if model.links_note and (graph_metrics or self.measure):
            names = [name for name in graph_metrics if name not in custom]
            data["pruning"] = {"links": model.links, "note": model.links_note, "measures": names}
        return data

    def _get_arguments(self) -> list[Any]:
        input = self.input if self._loaded_input is None else self._loaded_input
        return [] if input is None else [input]

    @cached_property
    def max_class_size(self) -> int:
        """How many runs may be the learners of one model, which gives the same outcomes."""
        can_share_model = (
            is_bundled(self.model)
            and self.model.is_deterministic
            and not self.measure  # It could read the model.
            and all(map(self.model.parameter_class.has_parameter, self.plan.grid))
            and self.options.keys().isdisjoint({"learners", "vary", "prior"})
        )
        return MAX_CLASS_SIZE if can_share_model else 1

    @cached_property
    def _can_reuse_input(self) -> bool:
        """Whether no swept or shared argument can affect how the input is read."""
        independent = {*self.model.parameter_class.model_fields, *list_keywords(Simulation)}
        return is_bundled(self.model) and {*self.plan.grid, *self.options} <= independent

    @cached_property
    def _frame_defaults(self) -> dict[str, int]:
        """Keep only the last frame, unless a user's `measure` could read the others."""
        return {"frames": 1} if not self.measure and "frames" in list_keywords(self.model) else {}


class SerializedJob:
    """A job as bytes, which a worker deserializes once.

    With `include_files`, it also carries the files that the input, options and grid name.
    """

    def __init__(self, job: Job, include_files: bool = False) -> None:
        self._version, self._payload = __version__, _serialize(job)
        self._files = _read_job_files(job) if include_files else {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "job"}

    def run_batch(self, runs: list[int]) -> list[Outcome]:
        """Call `Job.run_batch` on a worker."""
        with _process_lock:
            return self.job.run_batch(runs)

    @cached_property
    def job(self) -> Job:
        """The job, with its files in temporary directories that last as long as this object."""
        if self._version != __version__:
            raise ValueError(f"the worker has knownet {__version__}, the sweep {self._version}")
        local_paths = {}
        for path, files in self._files.items():
            directory = Path(tempfile.mkdtemp(prefix="knownet-"))
            weakref.finalize(self, shutil.rmtree, directory, ignore_errors=True)
            local_paths[path] = directory / next(iter(files), "").partition("/")[0]
            for name, content in files.items():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                (directory / name).write_bytes(content)
        return _map_paths(pickle.loads(self._payload), lambda p: local_paths.get(str(p), p))


def _compute_graph_metrics(result: Result) -> dict[str, float]:
    """Return the numeric metrics of the final graph, averaged over the learners."""
    rows = [metrics.summary(result.of(number).graph_arrays) for number in result.numbers]
    return {
        name: value if len(rows) == 1 else float(np.mean([row[name] for row in rows]))
        for name, value in rows[0].items()
        if isinstance(value, int | float)
    }


def _serialize(job: Job) -> bytes:
    """Pickle `job`, with a user's classes by value so that a worker need not import them."""
    model = job.model
    model.parameter_class.model_rebuild()  # a deferred validator cannot be pickled
    classes = [*model.__mro__, *model.learner_class.__mro__, *model.parameter_class.__mro__]
    module_names = {getattr(value, "__module__", "") for value in [*classes, job.measure]}
    with ExitStack() as stack:
        for name in module_names - cloudpickle.list_registry_pickle_by_value():
            if name in sys.modules and is_user_module(name):
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        try:
            return bytes(cloudpickle.dumps(copy.replace(job)))  # without the loaded input
        except Exception as error:
            cause = format_error(error)
            raise InputError(f"the model cannot be sent to a worker ({cause})") from error


def list_cluster_files(job: Job) -> dict[str, dict[str, Path]]:
    """Return the files at each path that `job` names. Raise if they are too large to send."""
    files_by_path = {str(path): list_input_files(path) for path in job.list_paths()}
    size = sum(file.stat().st_size for files in files_by_path.values() for file in files.values())
    if size > MAX_CLUSTER_INPUT_BYTES:
        raise LimitError(
            f"the input is over the limit of {MAX_CLUSTER_INPUT_BYTES / 1e9:g} GB for a cluster; "
            "split it, or run the sweep on this machine"
        )
    return files_by_path


def _read_job_files(job: Job) -> dict[str, dict[str, bytes]]:
    """Return the content of the files at each path that `job` names."""
    try:
        return {
            path: {name: file.read_bytes() for name, file in files.items()}
            for path, files in list_cluster_files(job).items()
        }
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error


def _map_paths(job: Job, function: Callable[[PurePath], object]) -> Job:
    """Return a copy of `job` with `function` applied to each path in its arguments."""

    def convert(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(convert, value))
        return function(value) if isinstance(value, PurePath) else value

    options = {name: convert(value) for name, value in job.options.items()}
    plan = copy.replace(job.plan, grid={name: convert(v) for name, v in job.plan.grid.items()})
    return copy.replace(job, input=convert(job.input), options=options, plan=plan)
