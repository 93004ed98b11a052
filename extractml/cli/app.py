"""The command `app`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from extractml.cli.output import say
from extractml.errors import InputError

_NEEDED = ("shiny", "plotly")


def app(
    path: Annotated[
        Path, typer.Argument(metavar="[FOLDER or CONFIG]", help="Default: this folder.", show_default=False)
    ] = Path(),
    port: Annotated[int | None, typer.Option("--port", min=0, max=65535, help="Default: any free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the whole study in a browser, on this computer only."""
    if not all(map(find_spec, _NEEDED)):
        raise InputError('The app needs its extra. In extractml\'s folder, run: python -m pip install ".[app]"')
    from extractml.app.server import serve

    serve(path, port, not no_browser, _announce)


def _announce(address: str) -> None:
    print(address)
    sys.stdout.flush()
    say("Open this address in a browser, and keep it to yourself. Press Ctrl-C here to stop.")
