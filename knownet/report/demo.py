"""The demo directory: one run of each model, and a page that links to them."""

from pathlib import Path

from knownet.io.atomic import check_replacement
from knownet.io.manifest import read_manifest, read_manifest_files, write_result_directory
from knownet.models.registry import DEMO_ORDER, MODELS, run_demo_model
from knownet.report.directory import save_run
from knownet.report.pages.index import render_index
from knownet.utils.progress import track_progress
from knownet.utils.seeds import resolve_seed

INDEX_NAME = "index.html"


def write_demo(path: Path, *, seed: int | None, force: bool) -> int:
    """Run every model on its sample, write the results to `path`, and return the seed."""
    seed, results = resolve_seed(seed), {}
    record = {"command": "demo", "seed": seed}
    outdated = _list_demo_files(path)
    with write_result_directory(path, record, force=force, outdated=outdated) as directory:
        filenames = [INDEX_NAME, *(f"{name}/report.html" for name in MODELS)]
        check_replacement(path, [*read_manifest_files(path), *outdated], filenames, ())
        for name in track_progress(DEMO_ORDER, "Running the models"):
            results[name] = run_demo_model(name, seed)
            save_run(results[name], directory / name, index_url=f"../{INDEX_NAME}")
        page = render_index({name: results[name] for name in MODELS})
        (directory / INDEX_NAME).write_text(page, encoding="utf-8")
    return seed


def _list_demo_files(path: Path) -> list[str]:
    """Return the files of a demo in `path` whose only manifests are those of its runs."""
    index = path / INDEX_NAME
    if read_manifest(path) or not index.is_file():
        return []
    if b'<div class="runs">' not in (page := index.read_bytes()):
        return []
    models = [name for name in MODELS if f'href="{name}/report.html"'.encode() in page]
    names = [f"{model}/{name}" for model in models for name in read_manifest_files(path / model)]
    return [INDEX_NAME, *names] if names else []
