"""``knownet read --model landscape``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from knownet.models.landscape.parameters import LandscapeParameters
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.core.result import Result

MODELS = {"landscape": LandscapeParameters}

_SPACE_HELP = (
    "hf:NAME, spacy:NAME, from space train, or word2vec or GloVe text.  [default: WordLlama]"
)

#: The options of this family of models. Each defaults to None.
OPTIONS: dict[str, Any] = {
    "units": Annotated[
        Literal["words", "forms", "clauses"] | None,
        typer.Option(help="A node is a lemma, an inflected word or a clause.  [default: words]"),
    ],
    "cycles": Annotated[
        Literal["sentences", "clauses"] | None,
        typer.Option(help="What is read in one step.  [default: sentences]"),
    ],
    "phrases": Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Expressions that count as one word, one a line."),
    ],
    "parser": Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR",
            help="A spaCy pipeline, such as en_core_web_sm.  [default: built-in rules]",
        ),
    ],
    "similarity": Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Your own cosines between units, as a square table."),
    ],
    "space": Annotated[str | None, typer.Option(metavar="PATH|none", help=_SPACE_HELP)],
    "language": Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Of the text, such as de.  [default: the space's]"),
    ],
    "connections": Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="The original model's source,target,type."),
    ],
}

#: For the commands that cannot run without a space.
SPACE_OPTIONS: dict[str, Any] = {
    "space": Annotated[Path | None, typer.Option(metavar="PATH", help=_SPACE_HELP)],
    "language": OPTIONS["language"],
}


def run_model(
    model: str, file: Path, encoding: str | None, options: dict[str, Any], settings: dict[str, Any]
) -> Result:
    """Run `model` on `file`, with the `OPTIONS` given and the model's keywords in `settings`."""
    from knownet.io.tables.frames import load_table
    from knownet.models.landscape.model import Landscape, is_space_disabled
    from knownet.text.languages import LANGUAGES
    from knownet.text.parser.pipeline import resolve_pipeline_language
    from knownet.text.reading import read_text
    from knownet.text.spaces.loading import load_space, resolve_language

    space = options.pop("space", None)
    space = space if space is None or is_space_disabled(space) else load_space(space)
    language = options.pop("language", None)
    if "parser" in options:
        language = resolve_pipeline_language(options["parser"], language)
    language = resolve_language(space, language)
    tables = {
        name: load_table(options.pop(name), name, encoding, LANGUAGES[language].code_page)
        for name in ("similarity", "connections")
        if name in options
    }
    text = read_text(file, language=language, encoding=encoding, **options)
    return Landscape(text, space=space, **tables, **settings).run()


def format_summary(result: Result, file: Path) -> list[str]:
    """Return the model-specific lines of the printed summary."""
    from knownet.plot.styles import truncate_label

    summary = result.first_learner_result.summary
    most_active = result.first_learner_result.nodes.nlargest(6, "summed_activation")["Label"]
    lines = [
        f"Read {file.name}: {format_count(summary['units'], 'unit')} "
        f"in {format_count(summary['cycles'], 'cycle')}.",
        f"Most active: {' | '.join(map(truncate_label, most_active))}",
    ]
    if (recall := result.first_learner_result.tables.get("recall")) is not None:
        best_recalled = recall.nlargest(3, "predicted_recall")["text"]
        lines.append(f"Highest predicted recall: {' | '.join(map(truncate_label, best_recalled))}")
    return lines
