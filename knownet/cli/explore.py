"""``knownet explore``: the interactive explorer."""

import json
import threading
import webbrowser
from importlib.util import find_spec
from typing import Annotated

import typer

from knownet.cli import options as shared

app = typer.Typer()


@app.command()
def explore(
    port: Annotated[
        int, typer.Option(metavar="N", help="The port.  [default: a free one]", show_default=False)
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    as_json: shared.AsJson = False,
) -> None:
    """Pick a model, move its sliders and watch the network change."""
    if not (find_spec("starlette") and find_spec("uvicorn")):
        from knownet.utils.extras import build_missing_extra_error

        raise build_missing_extra_error("explore", "classroom")

    from knownet.classroom.explorer.server import run_server

    def announce_url(url: str) -> None:
        message = f"The explorer is at {url} on this computer only. Ctrl-C stops it."
        print(json.dumps({"url": url}) if as_json else message, flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    run_server(port, announce_url)
