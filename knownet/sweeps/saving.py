"""Write the tables, plots, report and manifest of a sweep beside its journal."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from knownet.io.atomic import check_replacement, write_directory_atomically
from knownet.io.manifest import MANIFEST_NAME, read_manifest_files, write_manifest
from knownet.io.tables.csv_writer import write_csv
from knownet.sweeps.checkpoint import JOURNAL_NAME, Journal
from knownet.sweeps.report import write_report
from knownet.sweeps.result import Sweep

RESULT_FILENAMES = ("runs.csv", "summary.csv", "report.html", MANIFEST_NAME)


class SweepDirectory:
    """The output directory at `path`. No file in `inputs` is replaced or removed."""

    def __init__(self, path: Path, journal: Journal, inputs: list[Path]) -> None:
        self._path, self._journal, self._inputs = path, journal, inputs
        self._check_replacement([*RESULT_FILENAMES])

    def save(self, sweep: Sweep, settings: dict[str, Any], formats: list[str]) -> None:
        """Write the results. If the sweep was already complete, write only the missing files."""
        record = {name: value for name, value in settings.items() if name != "grid_values"}
        record |= {"grid": sweep.grid, "seed": sweep.seed, "runs": len(sweep.runs)}
        record |= {"failed": sweep.failed, "notes": sweep.notes}
        # The tables are committed first, so that a failure in plotting cannot withhold them.
        with self._add_files() as staging:
            write_csv(sweep.runs, staging / "runs.csv")
            write_csv(sweep.summary, staging / "summary.csv")
        with self._add_files() as staging:
            write_report(sweep, staging, formats)
            write_manifest(staging, record, [JOURNAL_NAME, *self._get_written_files()])
        self._journal.set_fact("complete", True)

    def _get_written_files(self) -> list[str]:
        """Return the names of the files that this sweep has written."""
        return self._journal.get_fact("files") or []

    def _check_replacement(self, names: list[str]) -> None:
        """Raise if writing `names` would destroy an input or a file that no earlier run wrote."""
        listed = [*self._get_written_files(), *read_manifest_files(self._path)]
        check_replacement(self._path, listed, names, self._inputs)

    @contextmanager
    def _add_files(self) -> Iterator[Path]:
        """Yield a staging directory whose files are added, replacing another command's run."""
        written = self._get_written_files()
        outdated = set(read_manifest_files(self._path)) - {JOURNAL_NAME, *written}
        with write_directory_atomically(
            self._path, force=True, outdated=outdated, replaceable=written, inputs=self._inputs,
            marker=MANIFEST_NAME,
        ) as staging:  # fmt: skip
            yield staging
            names = [file.name for file in staging.iterdir()]
            self._check_replacement(names)
            for name in names if self._journal.get_fact("complete") else ():
                if (self._path / name).exists():
                    (staging / name).unlink()
            self._journal.set_fact("files", sorted({*written, *names}))
