"""The command `compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import extractml
from extractml.cli.shared import shows_result


@shows_result
def compare(
    studies: Annotated[list[Path], typer.Argument(metavar="STUDY...", help="Configs or runs.", show_default=False)],
    splits: Annotated[bool, typer.Option("--splits", help="Give train, validation, test and all instead.")] = False,
    **study: Any,
) -> Any:
    """Rank the models by their error on unseen runs, with a verdict."""
    return extractml.compare(studies, splits=splits, **study)
