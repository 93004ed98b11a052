"""The command `example`."""

from pathlib import Path
from typing import Annotated

import typer

import extractml
from extractml.cli import options
from extractml.cli.output import say, show


def example(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Leave it out to list them.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write to.")] = Path(),
    force: options.Force = False,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """List the bundled examples, or write one with its data."""
    result = extractml.example(name, output, force)
    if format or not result.paths:
        show(result, format, None, quiet)
        return
    print(result.paths[0])
    if not quiet:
        for note in result.notes:
            say(note)
