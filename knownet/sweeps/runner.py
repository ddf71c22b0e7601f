"""Run or resume a sweep."""

import copy
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from knownet.core.simulation import Simulation
from knownet.errors import OutputError, ParameterError
from knownet.io.atomic import check_output_directory
from knownet.io.files import PathLike
from knownet.report.figures import parse_figure_formats
from knownet.sweeps.checkpoint import JOURNAL_NAME, describe_settings, open_journal, resume_or_reset
from knownet.sweeps.executor import connect_to_scheduler, run_locally, run_on_cluster
from knownet.sweeps.fingerprint import ignore_side_effects
from knownet.sweeps.grid import Plan, validate_grid
from knownet.sweeps.inputs import resolve_model, validate_input
from knownet.sweeps.result import Sweep
from knownet.sweeps.saving import SweepDirectory
from knownet.sweeps.worker import Job, Measure, list_cluster_files
from knownet.utils.seeds import resolve_seed
from knownet.utils.validation import validate_integer

MAX_JOBS = 1024


def sweep(
    model: str | type[Simulation],
    grid: Mapping[str, Any] | None = None,
    *,
    input: object = None,
    options: Mapping[str, Any] | None = None,
    replicates: int = 1,
    rng: int | None = None,
    measure: Measure | None = None,
    metrics: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
    figures: str | Iterable[str] = "png",
) -> Sweep:
    """Run a model at every combination of some parameters' values, several times each.

    A run is ``model(input, rng=seed, **options, **values).run()``. A run that fails is
    recorded with its error, and the others continue. The table does not depend on the workers.

    Parameters
    ----------
    model : str or type
        A subclass of `Simulation`, a bundled model's name, or ``"FILE.py:Class"``.
    grid : dict, optional
        For each parameter, a list of values or a single one.
    input : object, optional
        The model's first argument, such as a text or a path. By default, the model's sample.
    options : dict, optional
        Further arguments for every run, such as ``prior`` or ``vary``.
    replicates : int, default 1
        The number of runs at each combination.
    rng : int, optional
        The seed from which the runs' seeds derive. By default a seed is drawn and recorded.
    measure : callable, optional
        A function from a run's `Result` to a dict of further columns.
    metrics : bool, default False
        Add the metrics of the final graph. A model with no summary always gets them.
    jobs : int, optional
        The maximum number of concurrent runs. By default one for each core or cluster worker.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then execute the runs.
    out : path-like, optional
        The directory for the tables, plots and report. Each finished run is committed there, so
        the same call resumes an interrupted sweep.
    force : bool, default False
        Replace a finished sweep in ``out``, or an unfinished one with other settings.
    figures : str or iterable of str, default "png"
        The formats of the plots in ``out``: any of ``"png"``, ``"svg"`` and ``"pdf"``.

    Returns
    -------
    Sweep
        The table of runs and its summary.

    Raises
    ------
    ParameterError
        Before anything runs, if a parameter is unknown or a value outside its range.
    OutputError
        If ``out`` holds something else, or a sweep with other settings.

    Examples
    --------
    >>> study = sweep("landscape", {"capacity": [3, 7]}, rng=1)
    >>> study.runs[["capacity", "current_share"]].round(1)
       capacity  current_share
    0       3.0            0.9
    1       7.0            0.5
    """
    model, options = resolve_model(model), dict(options or {})
    replicates = validate_integer("replicates", replicates)
    axes = validate_grid(model, {} if grid is None else grid, options, replicates)
    if jobs is not None and (jobs := validate_integer("jobs", jobs)) > MAX_JOBS:
        raise ParameterError(f"jobs must be at most {MAX_JOBS:,}, not {jobs:,}")
    if measure is not None and not callable(measure):
        raise ParameterError(f"measure must be a function of a result, not {measure!r:.40}")
    input = validate_input(model, input)
    job = Job(model, input, options, Plan(axes, replicates, resolve_seed(rng)), measure, metrics)

    path = None if out is None else Path(out)
    if path:
        formats, settings = parse_figure_formats(figures), describe_settings(job)
        check_output_directory(path, force=force or (path / JOURNAL_NAME).is_file())
        if isinstance(input, Path) and path.resolve().is_relative_to(input.resolve()):
            raise OutputError(f"{path} is inside the input {input}; choose an --out beside it")
    with ExitStack() as stack:
        if scheduler is not None:
            list_cluster_files(job)  # checks their size before connecting
            client = stack.enter_context(closing(connect_to_scheduler(scheduler)))
        journal = stack.enter_context(open_journal(path))
        if path:
            sources = [source.path for source in getattr(input, "sources", ())]
            directory = SweepDirectory(path, journal, [*job.list_paths(), *sources])
            stack.enter_context(ignore_side_effects(model, measure))
            seed = resume_or_reset(
                journal, job, settings, has_seed=rng is not None, force=force, out=path
            )
            job.plan = copy.replace(job.plan, seed=seed)
        resumed, notes = len(journal.get_finished_runs()), []
        if scheduler is None:
            notes = run_locally(job, journal, jobs)
        else:
            run_on_cluster(job, journal, jobs, client)
        result = Sweep(job, journal.iter_outcomes(), resumed, notes)
        if path:
            directory.save(result, settings, formats)
    return result
