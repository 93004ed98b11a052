"""The command `schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import extractml
from extractml.outputs import write


def schema(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write it to this file.")] = None,
) -> None:
    """Print the config's JSON Schema, with which an editor completes and checks configs."""
    text = json.dumps(extractml.schema(), indent=1)
    if output is None:
        print(text)
        return
    write(output, text.encode())
