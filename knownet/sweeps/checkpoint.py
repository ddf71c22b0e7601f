"""The journal of finished runs, and the decision whether a sweep may resume from it.

The journal is an SQLite file with a commit for each batch, so it survives a kill at any moment.
SQLite's lock keeps a second sweep out of the directory, and is released when the process ends.
"""

import copy
import json
import math
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from knownet._version import __version__
from knownet.errors import OutputError
from knownet.io.manifest import to_json
from knownet.sweeps.fingerprint import FINGERPRINT_SCHEME, compute_fingerprint
from knownet.sweeps.grid import to_cell
from knownet.sweeps.worker import Job, Outcome

JOURNAL_NAME = "journal.sqlite"
FORMAT_VERSION = 1

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS runs (run INTEGER PRIMARY KEY, data TEXT, error TEXT);
COMMIT;
PRAGMA user_version = {FORMAT_VERSION};
"""
_PLAIN_TYPES = int | float | str | Path | None
_CHANGE_MESSAGES = {
    "model": "another model ({model})",
    "grid": "other parameter values ({grid:.120})",
    "replicates": "another number of replicates ({replicates})",
    "metrics": "another choice of metrics",
    "knownet": "another version of knownet",
    "input": "another input",
    "options": "other options",
    "grid_values": "other parameter values",
    "model_code": "other code for the model",
    "measure": "another measure",
    "seed": "another seed ({seed})",
}


class Journal:
    """The outcomes of finished runs, and named facts about the sweep."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get_fact(self, name: str) -> Any:
        """Return the JSON value stored under `name`, or None."""
        row = self._database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else None

    def set_fact(self, name: str, value: object) -> None:
        """Commit `value` under `name`."""
        with self._database as database:
            database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def add_outcomes(self, outcomes: Iterable[Outcome]) -> None:
        """Commit the outcomes of finished runs."""
        with self._database as database:
            database.executemany("REPLACE INTO runs VALUES (?, ?, ?)", outcomes)

    def clear(self) -> None:
        """Delete all outcomes and facts."""
        self._database.executescript("BEGIN; DELETE FROM runs; DELETE FROM facts; COMMIT;")

    def get_finished_runs(self) -> set[int]:
        """Return the numbers of the finished runs."""
        return {run for (run,) in self._database.execute("SELECT run FROM runs")}

    def iter_outcomes(self) -> Iterator[Outcome]:
        """Yield the outcomes in run order."""
        return map(Outcome._make, self._database.execute("SELECT * FROM runs ORDER BY run"))


@contextmanager
def open_journal(directory: Path | None) -> Iterator[Journal]:
    """Open or create the journal in `directory`, or a temporary journal for None.

    A new journal that receives no run is deleted, as is a directory created for it.
    """
    path = directory / JOURNAL_NAME if directory else ""
    created = [p for p in (Path(path), directory) if not p.exists()] if directory else []
    try:
        if directory:
            directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write {directory}: {error.strerror}") from error
    try:
        with closing(sqlite3.connect(path, timeout=0.5, check_same_thread=False)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # also works on network drives
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise OutputError(f"{path} is from a newer knownet; upgrade, or change --out")
            database.executescript(_SCHEMA)
            try:
                yield Journal(database)
            finally:
                candidates, created = created, []  # if the query fails, nothing is deleted
                if not database.execute("SELECT 1 FROM runs LIMIT 1").fetchall():
                    created = candidates
    except sqlite3.DatabaseError as error:
        if "BUSY" in error.sqlite_errorname:
            created = []
            raise OutputError(f"another sweep is running in {directory}; wait for it") from None
        if any(code in error.sqlite_errorname for code in ("CORRUPT", "NOTADB")):
            raise OutputError(f"{path} is damaged; delete it, or choose another --out") from None
        raise OutputError(f"cannot write {path or 'a temporary file'}: {error}") from error
    finally:
        with suppress(OSError):
            for unused in created:
                unused.rmdir() if unused.is_dir() else unused.unlink(missing_ok=True)


def describe_settings(job: Job) -> dict[str, Any]:
    """Return everything but the seed that the results depend on, as JSON values."""
    input = {"name": job.input.name} if isinstance(job.input, Path) else {}
    input["fingerprint"] = compute_fingerprint(job.input)
    return {
        "model": job.model_name,
        "grid": [[name, list(map(to_cell, axis))] for name, axis in job.plan.grid.items()],
        "replicates": job.plan.replicates,
        "metrics": job.metrics,
        "knownet": __version__,
        "input": None if job.input is None else input,
        "options": {name: compute_fingerprint(value) for name, value in job.options.items()},
        "grid_values": compute_fingerprint(job.plan.grid),
        "model_code": compute_fingerprint(job.model),
        "measure": job.measure and compute_fingerprint(job.measure),
    }


def resume_or_reset(
    journal: Journal, job: Job, settings: dict[str, Any], *, has_seed: bool, force: bool, out: Path
) -> int:
    """Resume the sweep in `journal` or start a new one, and return the seed to use.

    `force` never discards an unfinished sweep with the same settings, because users resume by
    repeating their command with all its options.
    """
    settings = settings | {"seed": job.plan.seed}
    stored, is_resumed = journal.get_fact("settings"), False
    if stored and not (force and journal.get_fact("complete")):
        expected = settings if has_seed else settings | {"seed": stored["seed"]}
        change = _find_change(journal, job, stored, expected)
        if change and not force and journal.get_finished_runs():
            grid = " ".join(f"{name}={','.join(map(str, axis))}" for name, axis in stored["grid"])
            raise OutputError(
                f"{out} holds a sweep with {change.format_map(stored | {'grid': grid})}; resume it "
                "with the same settings, choose another --out, or give --force to discard it"
            )
        if is_resumed := not change:
            settings = expected
    if not is_resumed:
        for file in out.iterdir():
            if file.name in (journal.get_fact("files") or ()):
                try:
                    file.unlink()
                except OSError as error:
                    raise OutputError(
                        f"cannot remove {file}: {error.strerror}; close the file if it is open, "
                        "and repeat the command"
                    ) from error
        journal.clear()
    journal.set_fact("settings", settings | {"scheme": FINGERPRINT_SCHEME})
    return int(settings["seed"])


def _find_change(
    journal: Journal, job: Job, stored: dict[str, Any], current: dict[str, Any]
) -> str | None:
    """Return a message template for the first setting that differs from the journal's, if any."""
    changed = [name for name in current if to_json(current[name]) != to_json(stored.get(name))]
    if stored.get("scheme") == FINGERPRINT_SCHEME:
        return _CHANGE_MESSAGES[changed[0]] if changed else None
    # Under another scheme, only the fingerprints of files and plain values are comparable.
    arguments = {
        "input": [job.input],
        "options": list(job.options.values()),
        "grid_values": [value for axis in job.plan.grid.values() for value in axis],
        "model_code": [job.model],
        "measure": [job.measure],
    }
    for name in changed:
        is_plain = all(isinstance(value, _PLAIN_TYPES) for value in arguments.get(name, ()))
        if name != "knownet" and (is_plain or not stored.get(name)):
            return _CHANGE_MESSAGES[name]
    job = copy.replace(job, plan=copy.replace(job.plan, seed=stored["seed"]))
    return None if _repeat_finished_runs(journal, job) else "other results for its finished runs"


def _repeat_finished_runs(journal: Journal, job: Job) -> bool:
    """Return whether the first, middle and last successful runs repeat their stored measures."""
    runs = [outcome.run for outcome in journal.iter_outcomes() if not outcome.error]
    sample = {runs[0], runs[len(runs) // 2], runs[-1]} if runs else set()
    repeated = []
    for outcome in [outcome for outcome in journal.iter_outcomes() if outcome.run in sample]:
        repeated += job.run_batch([outcome.run])
        measures = json.loads(repeated[-1].data).get("measures", {})
        for name, stored in json.loads(outcome.data)["measures"].items():
            actual = measures.get(name)
            if isinstance(stored, float) and isinstance(actual, float):
                actual = stored if math.isclose(stored, actual, rel_tol=1e-6) else actual
            if repr(actual) != repr(stored):  # NaN equals NaN
                return False
    journal.add_outcomes(repeated)  # they may carry notes that the stored outcomes lack
    return True
