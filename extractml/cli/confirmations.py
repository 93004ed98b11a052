"""The command `confirmations`."""

from typing import Annotated, Any

import typer

import extractml
from extractml.cli import options
from extractml.cli.shared import shows_result


@shows_result
def confirmations(
    path: options.Study,
    remove: Annotated[
        list[str] | None, typer.Option("--remove", metavar="ID", help="Remove the set with this id or name.")
    ] = None,
    **study: Any,
) -> Any:
    """List or remove the measurements that `confirm` has kept."""
    return extractml.confirmations(path, remove or (), **study)
