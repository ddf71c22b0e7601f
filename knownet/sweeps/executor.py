"""Run a sweep's pending runs on joblib's (loky) executors or on a Dask cluster."""

import copy
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from knownet.errors import InputError, KnownetError, KnownetWarning
from knownet.sweeps.checkpoint import Journal
from knownet.sweeps.inputs import format_error
from knownet.sweeps.worker import Job, Outcome, SerializedJob
from knownet.utils.extras import build_missing_extra_error
from knownet.utils.progress import track_progress

if TYPE_CHECKING:
    from distributed import Client

CRASH_MESSAGE = "the process died during this run; it crashed or ran out of memory"
RATE_INTERVAL_SECONDS = 1.0  # how often the remaining time is estimated
MIN_PARALLEL_SECONDS = 4.0  # the remaining time from which local workers are started
CONNECT_TIMEOUT_SECONDS = 10
WORKER_TIMEOUT_SECONDS = 600  # a batch system may take minutes to grant a cluster its first worker

_MAX_BATCH_SIZE = 500
_SWITCH_INTERVAL_SECONDS = 0.0005  # or the calling process's own run delays its worker threads
_WORKER_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}

_worker_job: SerializedJob  # set in each local worker


class RunQueue:
    """The runs that `journal` lacks. Threads take batches from it and record the outcomes."""

    def __init__(self, job: Job, journal: Journal) -> None:
        self._job, self._journal = job, journal
        finished = journal.get_finished_runs()
        self._pending = deque(run for run in range(1, len(job.plan) + 1) if run not in finished)
        self.remaining = len(self._pending)
        self.stopped, self.lock = threading.Event(), threading.RLock()
        self._error: BaseException | None = None
        self._progress = (run for run in track_progress(range(self.remaining), "Sweeping"))
        if next(self._progress, None) is None:
            self.stopped.set()

    def consume(self, run_batch: Callable[[list[int]], list[Outcome]], max_size: int) -> None:
        """Pass batches to `run_batch`, which may return early, until the queue stops.

        If it raises `BrokenExecutor`, each run of the batch is retried alone, once.
        """
        size = 1
        while not self.stopped.is_set():
            with self.lock:
                batch = [self._pending.popleft() for _ in range(min(size, len(self._pending)))]
            if not batch:
                self.stopped.wait(0.05)  # another thread may return part of its batch
                continue
            try:
                outcomes = run_batch(batch)
                self._pending.extendleft(reversed(batch[len(outcomes) :]))
                size = min(2 * len(outcomes), max_size)
                self._record(outcomes)
            except BrokenExecutor:
                for run in batch:
                    outcomes = [Outcome(run, error=CRASH_MESSAGE)]
                    with suppress(BrokenExecutor):
                        outcomes = run_batch([run])
                    self._record(outcomes)

    def start_thread(self, target: Callable[[], None]) -> None:
        """Call `target` in a thread. An exception stops the queue, and `close` re-raises it."""

        def call_target() -> None:
            try:
                target()
            except BaseException as error:
                with self.lock:
                    self._error = self._error if self.stopped.is_set() else error
                    self.stopped.set()

        threading.Thread(target=call_target, daemon=True).start()

    def close(self) -> None:
        """Stop recording outcomes, and raise the first exception of any thread."""
        with self.lock:
            self.stopped.set()
            self._progress.close()
        if self._error:
            raise self._error

    def _record(self, outcomes: list[Outcome]) -> None:
        """Commit `outcomes` to the journal, and stop the queue after the last run."""
        with self.lock:
            if self.stopped.is_set():
                return
            error = outcomes[0].error
            if self.remaining == len(self._job.plan) and error not in ("", CRASH_MESSAGE):
                self._job.check_model_builds(error)
            self._journal.add_outcomes(outcomes)
            self.remaining -= len(outcomes)
            for _ in outcomes:
                next(self._progress, None)
            if not self.remaining:
                self.stopped.set()


def run_locally(job: Job, journal: Journal, jobs: int | None) -> list[str]:
    """Execute the pending runs in at most `jobs` processes, and return notes for the user.

    A worker takes seconds to start, so the calling process begins at once and workers join only a
    long sweep. If the previous attempt died, a worker replaces the calling process.
    """
    queue, serialize = RunQueue(job, journal), cache(partial(SerializedJob, job))
    executors: list[Executor] = []
    notes: list[str] = []
    # A worker reads end-of-file from this pipe when the calling process ends, however it ends.
    parent_reader, parent_writer = multiprocessing.Pipe(duplex=False)

    def start_worker() -> Executor:
        # Each worker is an executor of its own, because a crash breaks a whole executor.
        from joblib.externals.loky import ProcessPoolExecutor

        with queue.lock:
            if queue.stopped.is_set():
                raise CancelledError
            executor: Executor = ProcessPoolExecutor(
                1, initializer=_initialize_worker, initargs=(serialize(), parent_reader),
                env=_WORKER_ENVIRONMENT,
            )  # fmt: skip
            executors.append(executor)
        with _block_interrupts():
            started = executor.submit(_run_worker_batch, [])
        started.result()
        return executor

    def consume_on_worker() -> None:
        executor: Executor | None

        def run_batch(batch: list[int]) -> list[Outcome]:
            nonlocal executor
            executor = executor or start_worker()
            try:
                return executor.submit(_run_worker_batch, batch).result()
            except BrokenExecutor:
                executor = None
                raise

        try:
            executor = start_worker()
        except Exception as error:
            notes.append(f"A worker could not start: {format_error(error):.200}.")
        else:
            queue.consume(run_batch, _MAX_BATCH_SIZE)

    def start_workers_if_slow() -> None:
        previous = queue.remaining
        while not queue.stopped.wait(RATE_INTERVAL_SECONDS):
            rate = (previous - queue.remaining) / RATE_INTERVAL_SECONDS
            if queue.remaining >= MIN_PARALLEL_SECONDS * rate:
                from joblib import cpu_count

                for _ in range(min(jobs or cpu_count(), queue.remaining) - 1):
                    queue.start_thread(consume_on_worker)
                return
            previous = queue.remaining

    def stop_workers() -> None:
        for executor in executors:
            executor.shutdown(kill_workers=True)  # type: ignore[call-arg]

    previous_attempt_died = journal.get_fact("running")
    with parent_reader, parent_writer, ExitStack() as stack:
        journal.set_fact("running", True)
        stack.callback(journal.set_fact, "running", None)
        stack.callback(stop_workers)
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        stack.enter_context(closing(queue))
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        if jobs != 1:
            queue.start_thread(start_workers_if_slow)
        if previous_attempt_died and queue.remaining:
            consume_on_worker()
        queue.consume(job.run_batch, max_size=job.max_class_size)
        return notes[:1]


def _block_interrupts() -> ExitStack:
    """Return a context whose child processes ignore Ctrl-C from their start, where possible."""
    stack = ExitStack()
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # starting it later would unblock the signal
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
    return stack


def _initialize_worker(job: SerializedJob, parent_reader: Connection) -> None:
    """Store `job`, leave Ctrl-C to the calling process, and exit when that process ends."""

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent_reader.recv_bytes()
        os._exit(1)

    global _worker_job
    _worker_job = job
    warnings.simplefilter("ignore", KnownetWarning)  # the calling process issues them
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _run_worker_batch(batch: list[int]) -> list[Outcome]:
    """Execute `batch` in a local worker."""
    return _worker_job.run_batch(batch)


def connect_to_scheduler(address: str) -> Client:
    """Return a Dask client for `address` that does not become the process's default client."""
    try:
        from distributed import Client
    except ImportError:
        raise build_missing_extra_error("a Dask scheduler", "cluster") from None
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"scheduler must be an address like tcp://127.0.0.1:8786, not {address!r}")
    try:
        return Client(address.strip(), timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address} ({format_error(error):.100}); "
            "give the address that `dask scheduler` printed"
        ) from error


def run_on_cluster(job: Job, journal: Journal, jobs: int | None, client: Client) -> None:
    """Execute the pending runs with two batches submitted per worker, or `jobs` in total."""
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    disconnected = KnownetError(f"lost the scheduler at {client.scheduler.address}; restart it")
    with warnings.catch_warnings():
        # Dask advises scattering large data, but scattered data is lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        remote_job = client.submit(copy.copy, SerializedJob(job, include_files=True), pure=False)

    def run_batch(batch: list[int]) -> list[Outcome]:
        try:
            future = client.submit(SerializedJob.run_batch, remote_job, batch, pure=False)
            return list(future.result())
        except KilledWorker as error:
            raise BrokenExecutor from error
        except Exception as error:
            # A transfer can fail before the client notices that the scheduler is gone.
            if client.status != "running" or isinstance(error, CancelledError | CommClosedError):
                raise disconnected from error
            raise KnownetError(
                f"a worker cannot load the sweep ({format_error(error)}); "
                "install the same Python, knownet and model imports on every machine"
            ) from error

    with closing(RunQueue(job, journal)) as queue:
        thread_count, idle_since, has_warned = 0, time.monotonic(), False
        while not queue.stopped.is_set():
            if client.status != "running":
                raise disconnected
            try:
                worker_count = len(client.nthreads(callback_timeout=60))
            except OSError as error:
                raise disconnected from error
            while thread_count < min(jobs or 2 * worker_count, queue.remaining):
                queue.start_thread(partial(queue.consume, run_batch, _MAX_BATCH_SIZE))
                thread_count += 1
            idle_since = time.monotonic() if worker_count else idle_since
            if time.monotonic() > idle_since + WORKER_TIMEOUT_SECONDS:
                raise KnownetError("the scheduler has no workers; start some with `dask worker`")
            if time.monotonic() > idle_since + 3 and not has_warned:
                logging.getLogger("knownet").warning("The scheduler has no workers yet. Waiting.")
                has_warned = True
            queue.stopped.wait(1)
