"""Yeari and van den Broek's (2016) three simulations, as far as they can be repeated.

python -m analysis.reproductions.landscape

We have neither the paper's passages, its LSA space nor its recall data. Simulations I and II run
on model-written items in WordLlama, and III on other people's recall data, so these rows test
whether the paper's patterns carry over, not its numbers.
"""

import pandas as pd

import knownet as kn
from analysis.reproductions.table import Row, get_data_directory, print_rows
from knownet.text.sentences import split_sentences

TITLE = "The Landscape model of reading (Yeari and van den Broek 2016)"


def format_effect(test) -> str:
    """Return the means and the t test in a row of ``Probes.tests`` as text."""
    return f"{test['mean']:.4f} against {test.control_mean:.4f}, {format_t_test(test)}"


def format_t_test(test) -> str:
    """Return a t test as text."""
    return f"t({test.df}) = {test.t:.2f}, p = {test.p:.3f}"


def format_f_test(test) -> str:
    """Return an F test as text."""
    return f"F({test.df}, {test.df_error}) = {test.F:.2f}, p = {test.p:.3f}"


def select_test(table: pd.DataFrame, measure: str = "activation", **filters: str) -> pd.Series:
    """Return the first row of `table` for `measure` whose columns equal `filters`."""
    for column, value in {"measure": measure, **filters}.items():
        table = table[table[column] == value]
    return table.iloc[0]


def compute_inference_rows() -> list[Row]:
    """Return the rows for the inference effects, which must be positive and significant."""
    rows = []
    for name, published in {
        "I. Predictive": ".056 against .049, t(13) = 2.6",
        "II. Bridging": ".111 against .104, t(15) = 3.6",
    }.items():
        path = get_data_directory() / f"reading/probes_{name.split()[1].lower()}.csv"
        for units, unit_name in (("words", "lemmas"), ("forms", "word forms")):
            tests = kn.probe(path, units=units).tests
            test, cosine = select_test(tests), select_test(tests, "cosine")
            computed = f"{format_effect(test)}; plain cosine t = {cosine.t:.2f}"
            passed = test.t > 0 and test.p < 0.05
            rows.append(
                Row(f"{name} inference, {unit_name}", published, computed, "approximate", passed)
            )
    return rows


def compute_introduction_rows() -> list[Row]:
    """Return the rows for the effect of a competing introduction in simulation I."""
    items = pd.read_csv(kn.sample("probes.csv"))
    introduced = kn.probe(items[items["introduction"] != "none"])
    interaction = select_test(introduced.interactions)
    neutral = select_test(introduced.tests, level="neutral")
    default, tripled = (
        select_test(result.tests, level="competing")
        for result in (introduced, kn.probe(items, capacity=15))
    )
    return [
        Row(
            "I. A competing introduction weakens the inference more than a neutral one",
            "F = 4.6, p < .05",
            format_f_test(interaction),
            "not reproduced",
            interaction.p > 0.05 and neutral.t > 0 and neutral.p < 0.05,
        ),
        Row(
            "I. After a competing introduction, only a tripled capacity shows the inference",
            "t(13) = 1.5 at capacity 5, 2.5 at 15",
            f"t({default.df}) = {default.t:.2f} at 5, {tripled.t:.2f} at 15",
            "not reproduced",
            default.p < 0.05 and 0 < tripled.t < default.t,
        ),
    ]


def compute_sentence_rows() -> list[Row]:
    """Return the row for the effect of a second sentence in simulation II."""
    two_sentences = pd.read_csv(get_data_directory() / "reading/probes_bridging.csv").assign(
        sentences="two"
    )
    one_sentence = two_sentences.assign(
        sentences="one", text=[split_sentences(text)[0] for text in two_sentences["text"]]
    )
    result = kn.probe(pd.concat([one_sentence, two_sentences]))
    short_effect, long_effect = (
        select_test(result.tests, level=level).difference for level in ("one", "two")
    )
    return [
        Row(
            "II. The effect is larger with two sentences than with one",
            ".007 against .005, F(1, 15) = 4.7",
            f"{long_effect:.5f} against {short_effect:.5f}, "
            + format_f_test(select_test(result.interactions)),
            "not reproduced",
            0 < long_effect < short_effect,
        )
    ]


def compute_centrality_rows() -> list[Row]:
    """Return the rows for simulation III."""
    rho = kn.evaluate(get_data_directory() / "recall").overall.set_index("predictor")["rho"]
    rows = [
        Row(
            f"III. {name.replace('_', ' ').capitalize()} against recall",
            f"ρ = {published} over 13 group means",
            f"ρ = {rho[name]:.2f} over single units; length in words {rho['length']:.2f}",
            "not reproduced",
            0.2 < rho[name] < 0.3,
        )
        for name, published in (("strength", ".70"), ("summed_activation", ".46"))
    ]
    return [
        *rows,
        Row.without_value("III. Strength against rated centrality", "ρ = .79", "–"),
    ]


def compute_rows() -> list[Row]:
    """Return all rows of the table."""
    return [
        *compute_inference_rows(),
        *compute_introduction_rows(),
        *compute_sentence_rows(),
        *compute_centrality_rows(),
    ]


if __name__ == "__main__":
    with kn.quiet():
        print_rows(compute_rows())
