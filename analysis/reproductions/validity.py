"""The models against people's data that none of the papers used, each beside its baseline.

python -m analysis.reproductions.validity

A verdict follows from the 95% interval of the difference from the baseline. A row's check fails
if its verdict changes, or if its score leaves the range around the recorded value.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

import knownet as kn
from analysis.reproductions.table import Row, Verdict, get_data_directory, print_rows
from knownet.models.landscape.equations import compute_probe_activation
from knownet.studies.fitting.validation import summarize_scores
from knownet.text.spaces.loading import WordLlama
from knownet.text.spaces.similarity import Similarity
from knownet.text.words import lemmatize_word

TITLE = "Validity against human data"
REFERENCE_HEADING = "Baseline"

TOLERANCE = 0.03  # of a correlation or a standardised coefficient
RUGGED_TOLERANCE = 0.08  # With several parameters, rounding errors change the path of the search.
PUPIL_COUNT = 20

_RECALL_SETS = {
    "6 stories (Cutler et al. 2019)": "recall/cutler",
    "4 narratives (Georgiou et al. 2025)": "human/recall/georgiou",
}
#: Each fit's name in the table, its model and its bounds.
_FITS: list[tuple[str, str, dict[str, tuple[float, float]]]] = [
    ("LS-R", "landscape", {"decay": (0.05, 0.9)}),
    ("LS-R", "landscape", {"decay": (0.05, 0.9), "capacity": (1, 20), "learning_rate": (0, 2)}),
    ("CI", "ci", {"buffer_size": (0, 8)}),
    ("CECI", "ceci", {"buffer_size": (0, 8)}),
]
#: The recorded score and verdict of each row. A fit's key has its number of free parameters.
_EXPECTED: dict[str, tuple[float, Verdict]] = {
    "landscape 1 cutler": (0.22, "not above baseline"),
    "landscape 1 georgiou": (0.21, "not above baseline"),
    "landscape 3 cutler": (0.13, "not above baseline"),
    "landscape 3 georgiou": (0.24, "not above baseline"),
    "ci 1 cutler": (0.27, "not above baseline"),
    "ci 1 georgiou": (0.32, "not above baseline"),
    "ceci 1 cutler": (0.20, "not above baseline"),
    "ceci 1 georgiou": (0.11, "not above baseline"),
    "strength": (0.19, "below baseline"),
    "coefficient": (0.19, "above baseline"),
    "probe": (0.15, "below baseline"),
    "mean probe": (0.25, "not above baseline"),
    "multiplication": (0.50, "below baseline"),
}


def build_row(
    key: str,
    quantity: str,
    baseline: str,
    computed: str,
    score: float,
    difference: Mapping,
    tolerance: float = TOLERANCE,
) -> Row:
    """Return the row for `score`, whose lead over the baseline is `difference`."""
    low, high = difference["low"], difference["high"]
    verdict: Verdict = (
        "above baseline" if low > 0 else "below baseline" if high < 0 else "not above baseline"
    )
    expected_score, expected_verdict = _EXPECTED[key]
    passed = abs(score - expected_score) <= tolerance and verdict == expected_verdict
    computed += f"; lead {difference['difference']:+.2f} ({low:+.2f} to {high:+.2f})"
    return Row(quantity, baseline, computed, verdict, bool(passed))


def compare_by_text(scores: pd.DataFrame, model: str, baseline: str) -> pd.Series:
    """Return the mean of the column `baseline`, and the lead of `model` with its t interval."""
    table = pd.DataFrame({"fitted": scores[model], "baseline": scores[baseline]}).dropna()
    return summarize_scores(table).iloc[1]


def compute_recall_rows() -> list[Row]:
    """Return a row for each reading model and data set, with each text held out of its fit."""
    rows = []
    for label, model, bounds in _FITS:
        for description, directory in _RECALL_SETS.items():
            fit = kn.fit_parameters(model, get_data_directory() / directory, bounds)
            overall = fit.overall.set_index("predictor")
            rho = overall["score"]
            baseline = rho[["length", "position"]].idxmax()
            rows.append(
                build_row(
                    f"{model} {len(bounds)} {directory.rpartition('/')[2]}",
                    f"Recall of {description}: {label}, fitting {', '.join(bounds)}",
                    f"{baseline.capitalize()}, ρ = {rho[baseline]:.2f}",
                    f"ρ = {rho['fitted']:.2f} held out, {rho['default']:.2f} at the defaults",
                    rho["fitted"],
                    overall.loc[baseline],
                    TOLERANCE if len(bounds) == 1 else RUGGED_TOLERANCE,
                )
            )
    return rows


def score_paragraph(
    prose: str, recall: pd.DataFrame, recognition: pd.DataFrame
) -> dict[str, float]:
    """Return the correlations of LS-R and its baselines with the word memory for one paragraph."""
    text = kn.Text.from_prose(prose)
    model = kn.Landscape(text, rng=0)
    reader = model.run().learner
    shares = (recall["recalled"] / recall["tests"]).groupby(
        recall["word"].astype(str).map(lemmatize_word)
    )
    # The table omits the words that nobody recalled.
    recalled = shares.max().reindex([unit.lower() for unit in text.units], fill_value=0)
    mentions = pd.Series([m.node for passage in text.passages for m in passage.mentions])
    counts = mentions.value_counts()[list(text.units)]
    lures = recognition[recognition["in_text"] == 0]
    lure_vectors = Similarity.from_space(lures["word"].tolist(), WordLlama()).data
    cosines, false_alarms = lure_vectors @ model.cosines.data.T, lures["said_yes"] / lures["tests"]
    mean_activation = reader.summed_activation.to_numpy() / model.total_steps
    mean_probe = compute_probe_activation(cosines, mean_activation, reader.params)
    rarity = np.log(np.linalg.norm(WordLlama().embed(list(text.labels)), axis=1))
    predictors = np.column_stack([reader.strength, np.log(counts), rarity, model.cosines.sums])
    coefficients = np.linalg.lstsq(stats.zscore(predictors), stats.zscore(recalled))[0]
    return {
        "strength": stats.spearmanr(reader.strength, recalled).statistic,
        "count": stats.spearmanr(counts, recalled).statistic,
        "coefficient": coefficients[0],
        "zero": 0.0,
        "probe": stats.spearmanr(reader.probe(cosines), false_alarms).statistic,
        "mean probe": stats.spearmanr(mean_probe, false_alarms).statistic,
        "cosine": stats.spearmanr(cosines.mean(axis=1), false_alarms).statistic,
    }


def compute_word_rows() -> list[Row]:
    """Return the rows for word recall and false recognition, as means over the paragraphs."""
    texts, recall, recognition = (
        pd.read_csv(
            get_data_directory() / f"human/word_memory/{name}.csv",
            index_col="text_id",
            keep_default_na=False,
        )
        for name in ("texts", "recall", "recognition")
    )
    scores = pd.DataFrame(
        score_paragraph(prose, recall.loc[[key]].reset_index(), recognition.loc[[key]])
        for key, prose in texts["text"].items()
        if key in recall.index and key in recognition.index
    )
    rows, means = [], scores.mean()
    for model, baseline, quantity, baseline_label, symbol in (
        (
            "strength",
            "count",
            f"Word recall in {len(scores)} paragraphs (Andrews 2019): LS-R strength",
            "The word's count",
            "ρ",
        ),
        (
            "coefficient",
            "zero",
            "The same, in a regression with count, vector length and summed cosines",
            "No contribution",
            "β",
        ),
        (
            "probe",
            "cosine",
            "False recognition of other words there: LS-R probe after the last sentence",
            "Mean cosine",
            "ρ",
        ),
        (
            "mean probe",
            "cosine",
            "The same: LS-R probe, averaged over the sentences",
            "Mean cosine",
            "ρ",
        ),
    ):
        cells = (
            f"{baseline_label}, {symbol} = {means[baseline]:.2f}",
            f"{symbol} = {means[model]:.2f}",
        )
        rows.append(
            build_row(
                model, quantity, *cells, means[model], compare_by_text(scores, model, baseline)
            )
        )
    return rows


def compute_multiplication_rows() -> list[Row]:
    """Return the row for adults' error rates by problem, with a bootstrap over the problems."""
    adults = pd.read_csv(get_data_directory() / "human/multiplication/problems.csv")
    run = kn.Multiplication("full", learners=PUPIL_COUNT, frames=1, rng=0).run()
    pupils = run.tables["problems"].groupby(["a", "b"], as_index=False)["percent_wrong"].mean()
    table = adults[adults["task"] == "stroop"].merge(pupils, on=["a", "b"])
    columns = table["error_rate"], table["percent_wrong"], table["a"] * table["b"]

    def compute_lead(observed: np.ndarray, model: np.ndarray, product: np.ndarray) -> float:
        rho = stats.spearmanr(np.array([observed, model, product]), axis=1).statistic
        return rho[0, 1] - rho[0, 2]

    interval = stats.bootstrap(
        columns, compute_lead, paired=True, n_resamples=1000, method="percentile", rng=0
    ).confidence_interval
    model_rho, product_rho = (stats.spearmanr(columns[0], x).statistic for x in columns[1:])
    return [
        build_row(
            "multiplication",
            f"Adults' errors on {len(table)} problems (Soh 2025): {PUPIL_COUNT} pupils",
            f"The product a × b, ρ = {product_rho:.2f}",
            f"ρ = {model_rho:.2f}",
            model_rho,
            {"difference": model_rho - product_rho, **interval._asdict()},
        )
    ]


def compute_rows() -> list[Row]:
    """Return all rows of the table."""
    return [*compute_recall_rows(), *compute_word_rows(), *compute_multiplication_rows()]


if __name__ == "__main__":
    with kn.quiet():
        print_rows(compute_rows(), REFERENCE_HEADING)
