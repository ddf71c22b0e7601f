"""The output directory of a command, and the summary and notes that it prints."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knownet.errors import KnownetWarning
from knownet.io.atomic import Inputs, reserve_unused_name
from knownet.utils.formatting import format_count

if TYPE_CHECKING:
    from knownet.core.result import Result

#: The files that every saved model run has.
RUN_FILENAMES = (
    *("report.html", "graph.gexf", "timeline.gexf"),
    *("nodes.csv", "edges.csv", "steps.csv"),
)


@dataclass
class _CommandState:
    """The reservations that a command holds, and its warnings that are not printed yet."""

    reservations: ExitStack = field(default_factory=ExitStack)
    pending_warnings: dict[str, None] = field(default_factory=dict)


_STATE = ContextVar[_CommandState]("command_state")


@contextmanager
def enter_command_scope() -> Iterator[None]:
    """Hold reserved output names during the block, and turn `KnownetWarning` into notes."""
    state = _CommandState()
    with _STATE.set(state), state.reservations, warnings.catch_warnings():
        show_other_warning = warnings.showwarning

        def collect_warning(message: Warning | str, *arguments: Any, **keywords: Any) -> None:
            if isinstance(message, KnownetWarning):
                state.pending_warnings[str(message)] = None
            else:
                show_other_warning(message, *arguments, **keywords)

        warnings.simplefilter("always", KnownetWarning)
        warnings.showwarning = collect_warning
        yield
        _print_notes(_pop_warnings([]))


def reserve_default_directory(stem: str) -> Path:
    """Return an unused directory name, which no other command gets until this one ends."""
    return _STATE.get().reservations.enter_context(reserve_unused_name(stem))


def resolve_output_directory(
    out: Path | None, stem: str, force: bool, *, inputs: Inputs = (), filenames: Iterable[str] = ()
) -> Path:
    """Return the output directory, after the checks that can precede the computation.

    Parameters
    ----------
    out
        The value of ``--out``. Without it, a new directory is named after `stem`.
    inputs
        The files that the command reads.
    filenames
        The files that the command is known to write.
    """
    if out is None:
        return reserve_default_directory(stem)

    from knownet.io.manifest import check_result_directory

    check_result_directory(out, force=force, inputs=inputs, filenames=filenames)
    return out


def print_summary(
    lines: Iterable[str], summary: dict[str, Any], as_json: bool, notes: Iterable[str] = ()
) -> None:
    """Print `lines`, or `summary` as JSON. Notes and warnings go to standard error, once each."""
    notes = list(notes)
    extra_notes = _pop_warnings(notes)
    _print_notes([*notes, *extra_notes])
    if as_json:
        from knownet.io.manifest import to_json

        if extra_notes:
            summary = summary | {
                "notes": [*dict.fromkeys([*summary.get("notes", ()), *extra_notes])]
            }
        lines = [to_json(summary)]
    print("\n".join(lines))


def print_run_summary(
    result: Result, output_directory: Path, lines: Iterable[str], as_json: bool
) -> None:
    """Print `lines`, then the size, seed and files of a saved model run."""
    model, graph, learner_count = result.model, result.graph_arrays, len(result.numbers)
    summary = {
        "model": model.name,
        "out": str(output_directory),
        "seed": result.seed,
        "learners": learner_count,
        "steps": model.steps,
        "nodes": len(graph.nodes),
        "edges": len(graph.weight),
        **result.summary,
        "notes": result.notes,
    }
    lines = list(lines)
    if learner_count > 1:
        noun = model.display().learner.capitalize()
        lines.append(f"{noun} 1 of {learner_count:,} is shown; learners.csv has them all.")
    pruning = "" if model.links == "all" else f" (each node's {model.links} strongest)"
    lines += [
        f"Network: {format_count(len(graph.nodes), 'node')}, "
        f"{format_count(len(graph.weight), 'link')}{pruning}. Seed: {result.seed}.",
        f"Explore: {output_directory / 'report.html'}",
        f"Gephi:   {output_directory / 'graph.gexf'}, {output_directory / 'timeline.gexf'}",
    ]
    print_summary(
        lines, summary, as_json, [note for note in result.notes if note != model.links_note]
    )


def _pop_warnings(notes: list[str]) -> list[str]:
    """Clear the pending warnings, and return those whose text is in none of `notes`."""
    pending = _STATE.get().pending_warnings
    messages = [text for text in pending if not any(text.rstrip(".") in note for note in notes)]
    pending.clear()
    return messages


def _print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"Note: {note}", file=sys.stderr)
