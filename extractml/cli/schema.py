"""The command `schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import extractml
from extractml.files import replacing


def schema(
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write it to this file.")] = None,
) -> None:
    """Print the config's JSON Schema, with which an editor completes and checks configs."""
    text = json.dumps(extractml.schema(), indent=1)
    if output is None:
        print(text)
        return
    with replacing(output) as scratch:
        scratch.write_text(text, encoding="utf-8")
