"""The ``knownet`` command."""

import gc
import glob
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from knownet._version import __version__
from knownet.cli.output import enter_command_scope
from knownet.errors import KnownetError

#: Modules of this package, each with a Typer ``app`` for the command of the same name.
#: They import heavy libraries only when run.
COMMAND_MODULES = (
    "demo",
    "read",
    "parse",
    "compare",
    "probe",
    "score",
    "evaluate",
    "fit",
    "space",
    "memory",
    "multiply",
    "maps",
    "convert",
    "metrics",
    "network",
    "pathfinder",
    "spread",
    "sweep",
    "lesson",
    "explore",
)


def build_app(module_names: Sequence[str] = COMMAND_MODULES) -> typer.Typer:
    """Return the Typer application with the commands of `module_names`."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(print_overview)
    for module_name in module_names:
        app.add_typer(import_module(f"knownet.cli.{module_name}").app)
    return app


def print_overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Simulate how knowledge networks form in a mind. Start with: knownet demo"""
    if version or not context.invoked_subcommand:
        typer.echo(f"knownet {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: Sequence[str]) -> int:
    """Run a command and return its exit status. Invalid input prints one line and gives 2."""
    try:
        # Only the overview and the error for an unknown command need every module.
        app = build_app([m for m in COMMAND_MODULES if m in arguments[:1]] or COMMAND_MODULES)
        with enter_command_scope():
            status = app(list(arguments), prog_name="knownet", standalone_mode=False)
    except KnownetError as error:
        return _print_error(str(error), 2)
    except typer.TyperException as error:
        return _print_error(error.format_message(), 2)
    except KeyboardInterrupt, typer.Abort:
        return _print_error("interrupted", 130)
    except OSError as error:  # such as a full disk under a cache or a temporary directory
        return _print_error(f"{error.filename or 'the system'}: {error.strerror or error}", 2)
    except MemoryError:
        return _print_error("out of memory; try a smaller input", 2)
    return status if isinstance(status, int) else 0


def main() -> NoReturn:
    """Configure the process, run the command in ``sys.argv``, and exit with its status."""
    gc.set_threshold(100_000)  # the default threshold slows imports and large graphs
    os.environ.setdefault("MPLBACKEND", "agg")  # figures go to files, never to a window
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack λ, or é
    # SystemExit unwinds the stack, so SIGTERM removes temporary files as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = run(expand_wildcards(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:])
    gc.freeze()  # skips the collection of the libraries' objects at exit
    sys.exit(status)


def expand_wildcards(arguments: Sequence[str]) -> list[str]:
    """Replace each pattern such as ``*.txt`` by its matches, as no shell on Windows does."""
    expanded = []
    for argument in arguments:
        pattern = argument.replace("[", "[[]")  # on Windows, brackets are ordinary characters
        matches = glob.glob(pattern) if {"*", "?"} & set(argument) else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded


def _print_error(message: str, status: int) -> int:
    print("knownet:", " ".join(message.split("\n")), file=sys.stderr)
    return status
