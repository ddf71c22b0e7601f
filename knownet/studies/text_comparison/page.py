"""The summary and the page of a comparison of texts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from knownet.models.registry import MODELS
from knownet.report.pages.render import format_value, render_template
from knownet.utils.formatting import format_count

MAX_SHOWN_TEXTS = 24
MAX_SHOWN_READERS = 8
MAX_SHOWN_CYCLES = 400
MAX_SHOWN_PASSAGE_LENGTH = 600  # characters
MAX_SUMMARY_ROWS = 500

type Tables = Mapping[str, pd.DataFrame]


def summarize_texts(tables: Tables) -> pd.DataFrame:
    """Return each text's features and its means over readers, indexed by name."""
    means = tables["texts"].groupby("text")[["cohesion", "weak_connections"]].mean()
    return tables["text_features"].set_index("text").join(means)


def describe_comparison(tables: Tables) -> Iterator[str]:
    """Yield sentences on the most and the least cohesive text, and on weak connections."""
    summary, reader_count = summarize_texts(tables), len(tables["readers"])
    scores = summary["cohesion"].dropna()
    if len(scores) == 1:
        chance = summary.loc[scores.index[0], "chance_cohesion"]
        yield f"“{scores.index[0]}” has a cohesion of {scores.iloc[0]:.3f}; chance is {chance:.3f}."
    elif len(scores) and f"{scores.max():.3f}" == f"{scores.min():.3f}":
        yield f"The texts have the same cohesion, {scores.max():.3f}."
    elif len(scores):
        highest, lowest = scores.idxmax(), scores.idxmin()
        yield (
            f"“{highest}” has the highest cohesion ({scores.max():.3f}), and “{lowest}” the lowest "
            f"({scores.min():.3f})."
        )
        if reader_count > 1:
            by_reader = tables["texts"].pivot(index="reader", columns="text", values="cohesion")
            count = (by_reader[highest] > by_reader[lowest]).sum()
            yield f"That order holds for {count:,} of the {reader_count:,} readers."
    weak_steps = tables["steps"].query("weak").drop_duplicates(["text", "step"])
    counts = weak_steps["text"].value_counts()
    if counts.empty:
        yield "No connection is marked as weak."
    else:
        is_unique_maximum = len(summary) > 1 and (counts == counts.iloc[0]).sum() == 1
        readers = ", for at least one reader" if reader_count > 1 else ""
        yield (
            f"“{counts.index[0]}” has {'the most ' if is_unique_maximum else ''}weak connections: "
            f"{counts.iloc[0]:,} of {summary.loc[counts.index[0], 'cycles']:,} cycles{readers}."
        )


def render_comparison(tables: Tables, settings: Mapping[str, Any], notes: Sequence[str]) -> str:
    """Return the HTML page, with a table of scores and a column for each text."""
    summary, readers = summarize_texts(tables), tables["readers"]
    steps, shown_names = tables["steps"], summary.index[:MAX_SHOWN_TEXTS]
    steps = steps[steps["text"].isin(shown_names) & (steps["step"] <= MAX_SHOWN_CYCLES)]
    by_step = steps.groupby(["text", "step"]).agg({"cohesion": "mean", "weak": "sum"})
    passages = tables["passages"].join(by_step, on=["text", "step"], how="inner")
    reader_columns = {}
    if 1 < len(readers) <= MAX_SHOWN_READERS:
        scores = tables["texts"].pivot(index="text", columns="reader", values="cohesion")
        for reader in readers.to_dict("records"):
            values = [f"{name} {format_value(reader[name])}" for name in settings["varied"]]
            reader_columns[reader["reader"]] = ", ".join(values), scores[reader["reader"]].to_dict()
    if len(summary) > MAX_SHOWN_TEXTS:
        notes = [*notes, f"The first {MAX_SHOWN_TEXTS} texts are shown; the CSV files have all."]
    return render_template(
        "text_comparison.html",
        subtitle=f"{format_count(len(summary), 'text')} and {format_count(len(readers), 'reader')}"
        f" · {MODELS[settings['model']].title}",
        sentences=list(describe_comparison(tables)),
        summary=summary.head(MAX_SUMMARY_ROWS).to_dict("index"),
        max_cohesion=summary["cohesion"].max(),
        reader_columns=reader_columns,
        reader_count=len(readers),
        passages={
            name: rows.to_dict("records") for name, rows in passages.groupby("text", sort=False)
        },
        max_step_cohesion=passages["cohesion"].quantile(0.95),
        max_passage_length=MAX_SHOWN_PASSAGE_LENGTH,
        filenames=[f"{name}.csv" for name in tables],
        settings=settings,
        notes=notes,
    )
