"""The explorer's web server, which listens on loopback and accepts only same-origin requests."""

import asyncio
import socket
import tempfile
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import FrameType
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from knownet.classroom.explorer.controls import build_controls
from knownet.classroom.explorer.inputs import INPUT_LIMIT_MESSAGE, MAX_INPUT_BYTES
from knownet.classroom.explorer.messages import adapt_message
from knownet.classroom.explorer.profiles import PROFILES
from knownet.classroom.explorer.runs import DownloadRequest, RunManager, RunRequest
from knownet.errors import KnownetError, ParameterError
from knownet.io.manifest import to_json
from knownet.models.registry import MODELS
from knownet.report.pages.render import render_template
from knownet.text.languages import LANGUAGES
from knownet.utils.threads import limit_blas_threads

HOST = "127.0.0.1"

_JSON_TYPE, _BINARY_TYPE = "application/json", "application/octet-stream"
_MAX_JSON_BYTES = 2 * MAX_INPUT_BYTES  # JSON escapes line breaks and quotation marks.

type Handler = Callable[[Request], Awaitable[Response]]


def create_app(run_manager: RunManager) -> Starlette:
    """Return the ASGI application that serves the page, uploads, runs and downloads."""
    page = render_template("explorer.html", config=_build_page_config())

    async def handle_upload(request: Request) -> Response:
        filename, content = request.query_params.get("name", ""), await request.body()
        upload_id = run_manager.inputs.save_upload(filename, content)
        return Response(to_json({"id": upload_id}), media_type=_JSON_TYPE)

    async def handle_run(request: Request) -> Response:
        settings = RunRequest.model_validate_json(await request.body())
        content = await _run_until_disconnect(
            request, lambda cancelled: to_json(run_manager.execute_run(settings, cancelled))
        )
        return Response(content, media_type=_JSON_TYPE)

    async def handle_download(request: Request) -> Response:
        settings = DownloadRequest.model_validate_json(await request.body())
        content = await _run_until_disconnect(
            request, lambda cancelled: run_manager.export_file(settings, cancelled)
        )
        return Response(content, media_type=_BINARY_TYPE)

    return Starlette(
        routes=[
            Route("/", lambda _: HTMLResponse(page, headers={"X-Frame-Options": "DENY"})),
            _build_post_route("/upload", handle_upload, _BINARY_TYPE, MAX_INPUT_BYTES),
            _build_post_route("/run", handle_run, _JSON_TYPE, _MAX_JSON_BYTES),
            _build_post_route("/download", handle_download, _JSON_TYPE, _MAX_JSON_BYTES),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])],
    )


def run_server(port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until interrupted, and pass the URL to `on_ready`. Port 0 selects a free port."""
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise ParameterError(f"cannot listen on port {port}; choose another --port") from error
    # Connections inherit this. Without it, a response body waits 40 ms for the headers' ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            run_manager.stop()  # otherwise shutdown waits for the runs to finish
            super().handle_exit(sig, frame)

    # The BLAS limit is global, so concurrent runs must not restore it for each other.
    with (
        listener,
        tempfile.TemporaryDirectory(prefix="knownet-") as directory,
        limit_blas_threads(),
    ):
        run_manager = RunManager(Path(directory))
        config = uvicorn.Config(create_app(run_manager), log_level="warning", ws="none")
        on_ready(f"http://{HOST}:{listener.getsockname()[1]}/")
        Server(config).run([listener])


def _build_page_config() -> dict[str, Any]:
    """Return the page's data, which ``static/explorer/types.js`` documents."""
    models = {
        name: {
            "title": MODELS[name].title,
            "description": MODELS[name].description,
            "inputKind": profile.input_kind,
            "inputHelp": profile.input_help,
            "samples": [sample._asdict() for sample in profile.samples],
            "controls": build_controls(name),
            "experiments": [experiment._asdict() for experiment in profile.experiments],
        }
        for name, profile in PROFILES.items()
    }
    return {
        "models": models,
        "languages": {code: language.name for code, language in LANGUAGES.items()},
        "maxInputBytes": MAX_INPUT_BYTES,
        "inputLimitMessage": INPUT_LIMIT_MESSAGE,
    }


def _build_post_route(path: str, handler: Handler, content_type: str, max_bytes: int) -> Route:
    """Return a route that validates the request's headers, and returns errors as JSON."""

    async def handle_request(request: Request) -> Response:
        # A cross-origin page can post a form, but these types need a CORS preflight, which fails.
        if request.headers.get("content-type") != content_type:
            return _build_error_response(f"Content-Type must be {content_type}", 415)
        if int(request.headers.get("content-length", max_bytes + 1)) > max_bytes:
            return _build_error_response(INPUT_LIMIT_MESSAGE, 413)
        try:
            return await handler(request)
        except KnownetError as error:
            return _build_error_response(adapt_message(str(error)), 400)
        except ValidationError as error:
            return _build_error_response(f"invalid request: {error.errors()[0]['msg']}", 400)
        except ClientDisconnect:
            return _build_error_response("the request was cancelled", 400)
        except OSError as error:
            location = tempfile.gettempdir()
            return _build_error_response(f"cannot write in {location}: {error.strerror}", 507)
        except MemoryError:
            return _build_error_response("out of memory; try a smaller input", 507)

    return Route(path, handle_request, methods=["POST"])


async def _run_until_disconnect[Value](
    request: Request, function: Callable[[threading.Event], Value]
) -> Value:
    """Call `function` in a thread, with an event that is set if the client disconnects."""
    cancelled = threading.Event()
    # The body has been read, so the only remaining message is the disconnect.
    disconnect = asyncio.ensure_future(request.receive())
    disconnect.add_done_callback(lambda _: cancelled.set())
    try:
        return await run_in_threadpool(function, cancelled)
    finally:
        disconnect.cancel()


def _build_error_response(message: str, status_code: int) -> Response:
    return Response(to_json({"error": message}), status_code, media_type=_JSON_TYPE)
