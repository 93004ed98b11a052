"""The `kinetics` command."""

from typing import Annotated, Any, Literal

from typer import Option

import extractml
from extractml.cli import options
from extractml.cli.lab_output import ONLY, shows_lab_result


@shows_lab_result
def kinetics(
    table: options.Table,
    time: Annotated[str | None, Option(help="The column of times.")] = None,
    response: Annotated[list[str] | None, Option("--response", "-r", help="A column of yields. Default: all.")] = None,
    by: Annotated[list[str] | None, Option(help="A column of conditions, each with its own curves.")] = None,
    model: Annotated[
        list[str] | None,
        Option("--model", "-m", help="first-order, second-order (or peleg), power-law or two-site. Default: all."),
    ] = None,
    cumulative: Annotated[
        bool | None,
        Option(help="Whether each yield is a running total of fractions. Default: allow for it where in doubt."),
    ] = None,
    only: Annotated[Literal["parameters", "manuscript"] | None, ONLY] = None,
    **source: Any,
) -> Any:
    """Fit curves of yield against time, and find when extraction is all but complete."""
    return extractml.kinetics(
        table,
        time=time,
        response=response or (),
        by=by or (),
        models=model or (),
        cumulative=cumulative,
        **source,
    )
