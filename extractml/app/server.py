"""Starts the server, on this computer only."""

import os
import re
import socket
import threading
import webbrowser
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import uvicorn
from shiny import App, Inputs, Outputs, Session
from shiny.ui import page_html
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from extractml.app.folder import CONFIG_ENDINGS, StudyFolder
from extractml.app.guard import TokenGuard
from extractml.app.session import serve_tab
from extractml.app.transfers import download, upload
from extractml.app.work import WorkPool
from extractml.errors import InputError

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_CLOSE = 1  # that open tabs get, after Ctrl-C


def serve(target: Path, port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serves a folder until the process is interrupted.

    Args:
        target: The folder, or a config, which opens at once and whose folder is then served.
        port: The port to listen on; by default any free one.
        open_browser: Whether to show the page in the default browser.
        announce: Gets the address, once it can be opened.
    """
    folder, first_study = _folder_and_study(target)
    pool = WorkPool(folder)
    with _listener(port) as listener:
        bound_port = listener.getsockname()[1]
        guard = TokenGuard(_site(folder, pool, first_study), bound_port, _inline_scripts())
        address = f"http://{_LOOPBACK}:{bound_port}/?token="
        announce(address + guard.token)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=(f"{address}{guard.launch_token}",), daemon=True).start()
        settings = uvicorn.Config(
            guard,
            log_level="error",
            access_log=False,  # it would hold the token
            lifespan="off",
            proxy_headers=False,
            ws_per_message_deflate=False,
            ws_ping_timeout=None,  # a laptop may sleep
            timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
        )
        try:
            uvicorn.Server(settings).run([listener])
        except KeyboardInterrupt:
            pass  # the usual way to end
        finally:
            pool.close()


def _folder_and_study(target: Path) -> tuple[StudyFolder, str]:
    if target.is_dir():
        return StudyFolder(target.resolve()), ""
    if not target.is_file():
        raise InputError(f"{target}: there is no such folder or config.")
    if target.suffix.lower() not in CONFIG_ENDINGS:
        raise InputError(f"{target} is not a config. Give its folder, and choose the table on the first page.")
    return StudyFolder(target.parent.resolve()), target.name


def _listener(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise InputError(
            f"{port} cannot be used ({reason}). Leave it out to get a free one.", argument="port"
        ) from None
    # Without this, a short answer to a drag may wait 40 ms for the one before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _page() -> Any:
    return page_html(Path(__file__).with_name("page.html"), deps_replace_pattern="<!-- Shiny's scripts -->")


def _inline_scripts() -> list[str]:
    """The scripts that Shiny writes into the page itself."""
    return re.findall(r"<script>(.*?)</script>", _page().render()["html"], re.DOTALL)


def _site(folder: StudyFolder, pool: WorkPool, first_study: str) -> Starlette:
    def start_session(inputs: Inputs, outputs: Outputs, session: Session) -> None:
        serve_tab(folder, pool, first_study, inputs, session)

    routes = [
        Route("/upload", partial(upload, folder), methods=["POST"]),
        Route("/files/{name:path}", partial(download, folder)),
        Route("/plotly.js", _plotly_script),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Mount("/", App(_page(), start_session)),
    ]
    return Starlette(routes=routes)


async def _plotly_script(request: Request) -> FileResponse:
    """Plotly's own copy of plotly.js. Importing the package for it would be slow."""
    package = find_spec("plotly")
    assert package and package.origin
    return FileResponse(Path(package.origin).with_name("package_data") / "plotly.min.js", media_type="text/javascript")
