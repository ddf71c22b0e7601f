"""``knownet read --model ci`` and ``--model ceci``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from knownet.cli import read_landscape
from knownet.errors import ParameterError
from knownet.models.ceci.parameters import PRIOR_PREFIX, CECIParameters
from knownet.models.construction_integration.parameters import CIParameters
from knownet.models.registry import get_model_class
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.core.result import Result

MODELS = {"ci": CIParameters, "ceci": CECIParameters}

_PROSE_OPTIONS = ("cycles", "phrases", "language", "parser")

#: The options of this family of models. Each defaults to None.
OPTIONS: dict[str, Any] = {
    **{name: read_landscape.OPTIONS[name] for name in _PROSE_OPTIONS},
    "knowledge": Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE|X",
            help="(ci, ceci) A file of beliefs in plain words, which needs --parser. "
            "(ceci) A number: a factor on every prior, in(0).  [0 to 1000; default: 1.0]",
        ),
    ],
    "cue": Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORD",
            help="(ceci) Words that prompt recall.  [default: the most frequent]",
        ),
    ],
    "overrides": Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE",
            help="(ci, ceci) source,target,weight: entries of W, or links known beforehand.",
        ),
    ],
    "protocol": Annotated[
        Path | None,
        typer.Option(
            metavar="TABLE", help="(ci, ceci) Score against the ids that people recalled."
        ),
    ],
    "replay": Annotated[
        list[str] | None,
        typer.Option(
            metavar="STEPS",
            help="(ci, ceci) The cycles whose iterations are saved.  [default: the first 12]",
        ),
    ],
}


def split_knowledge_option(options: dict[str, Any], parameters: dict[str, Any]) -> None:
    """Move a numeric ``--knowledge`` to `parameters`, and keep a file in `options` as a path."""
    for value in options.pop("knowledge", ()):
        try:
            float(value.replace(",", "."))
        except ValueError:
            if "knowledge" in options:
                raise ParameterError("--knowledge takes one file; merge the beliefs") from None
            options["knowledge"] = Path(value)
        else:
            parameters["knowledge"] = value
    if "knowledge" in options and "parser" not in options:
        raise ParameterError(
            f"--knowledge {options['knowledge']} is not a number, and a file of beliefs needs a "
            "parser; add --parser en_core_web_sm"
        )


def run_model(
    model: str, file: Path, encoding: str | None, options: dict[str, Any], settings: dict[str, Any]
) -> Result:
    """Run `model` on `file`, with the `OPTIONS` given and the model's keywords in `settings`."""
    for name in ("cue", "prior", "replay"):
        if values := options.pop(name, None):
            if model == "ci" and name == "cue":
                raise ParameterError(f"--{name} applies to --model ceci, not ci")
            options[name] = [
                part.strip() for text in values for part in text.split(",") if part.strip()
            ]
    for spec in options.pop("prior", ()):
        name, equals, value = spec.partition("=")
        if not equals:
            raise ParameterError(f"--prior takes ID=X, such as K1=0.35, not {spec}")
        options[PRIOR_PREFIX + name.strip()] = value

    from knownet.text.parsing import parse_propositions
    from knownet.text.reading import read_text

    prose_options = {name: options.pop(name) for name in _PROSE_OPTIONS if name in options}
    text: Any = read_text(file, encoding=encoding, **prose_options)
    if "knowledge" in options:
        text = parse_propositions(text, knowledge=options.pop("knowledge"), encoding=encoding)
    model_class = get_model_class("ceci" if model == "ceci" else "construction_integration")
    result: Result = model_class(text, encoding=encoding, **options, **settings).run()
    return result


def format_summary(result: Result, file: Path) -> list[str]:
    """Return the model-specific lines of the printed summary."""
    from knownet.models.propositional.outcomes import find_retained_misconceptions
    from knownet.plot.styles import truncate_label

    model: Any = result.model
    reader: Any = result.learner
    text, cycles = model.text, format_count(len(model.text.cycles), "cycle")
    top_recall = reader.recalled[reader.recalled > 0].nlargest(4)
    best_recalled = [
        f"{truncate_label(text.units[text.index[i]].label)} {value:.2f}"
        for i, value in top_recall.items()
    ]
    cues = (
        f" (cue: {truncate_label(', '.join(model.cues.words), 60) or 'none'})"
        if model.name == "ceci"
        else ""
    )
    fallbacks = f", with {format_count(text.fallback_count, 'fallback row')}"
    lines = [
        f"Read {file.name}: {format_count(len(text.units), 'proposition')} in {cycles}"
        f"{fallbacks if text.fallback_count else ''}.",
        f"Best recalled{cues}: {' | '.join(best_recalled) or 'nothing'}",
    ]
    latest_contradictions = reader.contradictions.drop_duplicates(["first", "second"], keep="last")
    for row in latest_contradictions.head(3).itertuples():
        verdict = "detected" if row.detected else "not detected"
        lines.append(
            f"Contradiction {row.first} - {row.second}: {verdict} "
            f"({row.first_activation:.2f} against {row.second_activation:.2f})."
        )
    for i, is_retained in list(
        find_retained_misconceptions(text, reader.compute_recall_values()).items()
    )[:3]:
        lines.append(f"Misconception {text.ids[i]}: {'kept' if is_retained else 'given up'}.")
    if (scores := reader.compute_scores()) is not None:
        lines += [
            f"Against {row.protocol}, at threshold {row.threshold:.3g}: sensitivity "
            f"{row.sensitivity:.2f}, specificity {row.specificity:.2f}, "
            f"effectiveness {row.effectiveness:.2f}.".replace(" nan,", " undefined,")
            for row in scores[scores["best"]].head(5).itertuples()
        ]
    return lines + (_format_class_outcomes(result) if len(result.numbers) > 1 else [])


def _format_class_outcomes(result: Result) -> list[str]:
    from knownet.models.propositional.outcomes import find_flips, get_boolean_outcomes

    lines = []
    for outcome, phrase in list(get_boolean_outcomes(result).items())[:6]:
        line = f"In the class, {result.summary[outcome]:.0%} {phrase}"
        for flip in find_flips(result, outcome).head(1).itertuples():
            line += (
                f": {flip.share_below:.0%} with {flip.parameter} below {flip.flips_at:.3g}, "
                f"and {flip.share_above:.0%} above"
            )
        lines.append(f"{line}.")
    return lines
