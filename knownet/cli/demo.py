"""``knownet demo``: run every model on its bundled sample."""

import typer

from knownet.cli import options as shared
from knownet.cli.output import print_summary, resolve_output_directory
from knownet.models.registry import MODELS

app = typer.Typer()


@app.command("demo")
def run_demo(
    out: shared.Out = None,
    force: shared.Force = False,
    as_json: shared.AsJson = False,
    seed: shared.Seed = None,
) -> None:
    """Run every model on a bundled sample. Needs no network."""
    output_directory = resolve_output_directory(out, "knownet-demo", force)

    from knownet.cli.precompile import precompile_in_background

    with precompile_in_background():
        from knownet.report.demo import INDEX_NAME, write_demo

        seed = write_demo(output_directory, seed=seed, force=force)
    index = output_directory / INDEX_NAME
    lines = [f"{entry.title}: {entry.description}" for entry in MODELS.values()]
    summary = {"out": str(output_directory), "index": str(index), "models": [*MODELS], "seed": seed}
    print_summary([*lines, f"Open in a browser: {index}"], summary, as_json)
