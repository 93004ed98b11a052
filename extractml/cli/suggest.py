"""The command `suggest`."""

from typing import Annotated, Any

import typer

import extractml
from extractml.cli import options
from extractml.cli.output import explain_result, show
from extractml.cli.shared import on_study
from extractml.errors import InputError, argument_named


@on_study
def suggest(
    path: options.Study,
    count: Annotated[
        int | None, typer.Option("-n", "--runs", help="How many runs. Default: an adaptive design's batch, or 3.")
    ] = None,
    append: Annotated[
        bool, typer.Option("--append", help="Add them to the table or, if that is not safe, write them to paste.")
    ] = False,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Choose the next runs, and say how far the study has come."""
    try:
        result = extractml.suggest(path, count, output, force, append, **study)
    except InputError as error:
        # Other commands spell their `n` as --n.
        raise error.reworded(str(error).replace(argument_named("n"), "-n")) from None
    if output and len(result.table):
        explain_result(result, output, quiet)
    else:
        show(result, format, None, quiet)
