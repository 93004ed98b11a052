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
    count: Annotated[int, typer.Option("-n", "--runs", help="How many runs.")] = 3,
    format: options.Format = None,
    output: options.Output = None,
    force: options.Force = False,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Write the next experiments as a run sheet to append to the table."""
    try:
        result = extractml.suggest(path, count, output, force, **study)
    except InputError as error:
        # Other commands spell their `n` as --n.
        raise error.reworded(str(error).replace(argument_named("n"), "-n")) from None
    if output:
        explain_result(result, output, quiet)
    else:
        show(result, format, None, quiet)
