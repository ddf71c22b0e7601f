"""The result of `score_protocols`, and its output directory."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knownet.errors import OutputError
from knownet.io.files import PathLike, Source
from knownet.io.manifest import describe_sources, read_manifest, write_result_directory
from knownet.io.tables.csv_writer import write_csv
from knownet.report.pages.render import render_template
from knownet.studies.protocols.page import build_page_data
from knownet.utils.formatting import format_count

FILENAMES = ("scores.csv", "recall.csv", "participants.csv", "report.html")
#: A probability is uncertain if it is closer than this to the threshold.
UNCERTAINTY_MARGIN = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class ProtocolScores:
    """The result of `score_protocols`.

    Parameters
    ----------
    title : str
        The name of the text.
    details : pandas.DataFrame
        The columns of `scores`, and also: ``automatic``, the verdict before corrections;
        ``checked``; ``manual``, if the verdict is a person's; ``uncertain``, if it is automatic
        and near the threshold; ``negated``, if opposite polarity prevented credit; and ``start``
        and ``end``, the offsets of the matched words in the transcript.
    units : pandas.DataFrame
        The columns of `recall` that describe the units.
    transcripts : dict
        Each participant's transcript.
    agreement : dict or None
        If rows were checked: the number of ``rows`` and ``participants``, and the ``accuracy`` and
        Cohen's ``kappa`` of the automatic verdicts on them. After calibration these two are
        cross-validated, and ``uncalibrated_kappa`` is κ at the default threshold.
    skipped : tuple of str
        The name and cause of each protocol that could not be read.
    settings : dict
        The space, language and threshold, as ``run.json`` records them.
    sources : tuple of Source
        The name and hash of each input file.
    notes : tuple of str
        Remarks on the input.
    """

    title: str
    details: pd.DataFrame
    units: pd.DataFrame
    transcripts: dict[Hashable, str]
    agreement: dict[str, Any] | None
    skipped: tuple[str, ...]
    settings: dict[str, Any]
    sources: tuple[Source, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        protocols = format_count(len(self.transcripts), "protocol")
        return f"<ProtocolScores {self.title!r}: {protocols}, {len(self.units)} units>"

    @property
    def threshold(self) -> float:
        """The probability from which a unit counts as recalled."""
        return float(self.settings["threshold"])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """``participant``, ``unit``, ``probability``, ``recalled`` and ``evidence``.

        The rows are by participant, and then in reading order.
        """
        return self.details[["participant", "unit", "probability", "recalled", "evidence"]]

    @cached_property
    def recall(self) -> pd.DataFrame:
        """``unit``, ``cycle``, ``text``, ``recall`` (a share of participants) and ``id``."""
        table = self.units.copy()
        table.insert(3, "recall", self._get_matrix("recalled").mean(axis=0))
        return table

    @cached_property
    def participants(self) -> pd.DataFrame:
        """Each ``participant``'s totals.

        These are the ``words`` written, the units ``recalled`` and their ``proportion``, the
        ``expected`` number (the sum of the probabilities, or of verdicts where a person gave
        them), and the number of ``uncertain`` verdicts.
        """
        recalled, probability = self._get_matrix("recalled"), self._get_matrix("probability")
        expected = np.where(self._get_matrix("manual"), recalled, probability)
        return pd.DataFrame(
            {
                "participant": list(self.transcripts),
                "words": [len(text.split()) for text in self.transcripts.values()],
                "recalled": recalled.sum(axis=1),
                "proportion": recalled.mean(axis=1),
                "expected": expected.sum(axis=1).round(4),
                "uncertain": self._get_matrix("uncertain").sum(axis=1),
            }
        )

    def summarize(self) -> list[str]:
        """Describe the result.

        Returns
        -------
        list of str
            Sentences on the amount recalled, the uncertain verdicts and the agreement.
        """
        totals = self.participants
        uncertain_count = int(totals["uncertain"].sum())
        sentences = [
            f"Scored {format_count(len(totals), 'protocol')} against "
            f"{format_count(len(self.units), 'unit')}: {totals['proportion'].mean():.0%} were "
            f"recalled, from {totals['recalled'].min()} to {totals['recalled'].max()} a person.",
            f"{uncertain_count:,} of {len(self.details):,} verdicts lie within "
            f"{UNCERTAINTY_MARGIN} of the threshold {self.threshold:.2g} and are unchecked.",
        ]
        if agreement := self.agreement:
            kappa = "undefined" if np.isnan(agreement["kappa"]) else f"{agreement['kappa']:.2f}"
            comparison = f" (cross-validated; {agreement['uncalibrated_kappa']:.2f} uncalibrated)"
            sentences.append(
                f"On {format_count(agreement['rows'], 'checked row')}, agreement is "
                f"{agreement['accuracy']:.0%} and κ is {kappa}"
                f"{comparison * self.settings['calibrated']}."
            )
        return sentences

    def save(self, path: PathLike, *, force: bool = False) -> Path:
        """Write ``scores.csv``, ``recall.csv``, ``participants.csv`` and ``report.html``.

        Parameters
        ----------
        path : path-like
            The output directory. It is written completely or not at all.
        force : bool, default False
            Replace the files of an earlier run in `path`, unless its ``scores.csv`` was edited.

        Returns
        -------
        pathlib.Path
            The output directory.
        """
        check_scores_unedited(path)
        record = {
            "command": "score",
            **self.settings,
            "agreement": self.agreement,
            "skipped": self.skipped,
            "inputs": describe_sources(self.sources),
            "notes": self.notes,
        }
        page_data = build_page_data(self.details, self.units, self.transcripts, self.threshold)
        with write_result_directory(path, record, force=force) as directory:
            write_csv(self._build_editable_table(), directory / "scores.csv")
            write_csv(self.recall, directory / "recall.csv")
            write_csv(self.participants, directory / "participants.csv")
            page = render_template("scoring.html", result=self, data=page_data)
            (directory / "report.html").write_text(page, encoding="utf-8", errors="replace")
            record["scores_sha256"] = _hash_file(directory / "scores.csv")
        return Path(path)

    def _get_matrix(self, column: str) -> np.ndarray:
        """Return a column of `details` with a row per participant and a column per unit."""
        return np.asarray(self.details[column]).reshape(len(self.transcripts), len(self.units))

    def _build_editable_table(self) -> pd.DataFrame:
        participant_count = len(self.transcripts)
        return self.scores.assign(
            recalled=self.details["recalled"].astype(int),
            unit_text=np.tile(self.units["text"], participant_count),
            checked=self.details["checked"].astype(int),
            automatic=self.details["automatic"].astype(int),
            id=np.tile(self.units["id"], participant_count),
        )


def check_scores_unedited(directory: PathLike) -> None:
    """Raise `OutputError` if `directory` holds a ``scores.csv`` that changed after its run."""
    expected = (read_manifest(directory) or {}).get("scores_sha256")
    file = Path(directory, "scores.csv")
    if expected and file.is_file() and _hash_file(file) != expected:
        raise OutputError(
            f"{file} was edited, and replacing it would lose the corrections; "
            "move it away, or give another --out"
        )


def _hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
