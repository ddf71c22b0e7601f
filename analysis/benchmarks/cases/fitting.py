"""Parameter fits, on texts of 50 passages from Reuters stories with random recall."""

from pathlib import Path

from analysis.benchmarks.cases import Case, build_script, build_sized_cases
from analysis.benchmarks.cases.reading import prepare_evaluation

_UNIT_COUNTS = (100, 300, 3000)
_FIT = """
fit = kn.fit_parameters("landscape", "texts", ["decay", "capacity", "learning_rate"])
kn.plot.save(kn.plot.fit_loss(fit), "loss.png")
"""


def prepare_fit(count: int, directory: Path) -> list[str]:
    """Write texts with `count` units in all, and return the arguments of the command."""
    prepare_evaluation(count, directory)
    return ["fit", "landscape", "texts", "--free", "decay", "--free", "capacity=1..20"]


def build_cases() -> list[Case]:
    """Return the cases of the command and of the function."""
    script = build_script(_FIT, "", prepare_evaluation)
    return [
        *build_sized_cases("fit", prepare_fit, _UNIT_COUNTS, "units"),
        *build_sized_cases("kn.fit_parameters, kn.plot.fit_loss", script, _UNIT_COUNTS, "units"),
    ]
