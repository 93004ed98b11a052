"""The `kinetics` command."""

from typing import Annotated, Literal

from typer import Option

from extractml.cli import options
from extractml.cli.lab_output import Figure, deliver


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
        Option(help="Whether each yield is a running total of fractions. Default: limits that hold either way."),
    ] = None,
    only: Annotated[Literal["parameters", "manuscript"] | None, Option(help="Give just this table.")] = None,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    figure: Figure = None,
    output: options.Output = None,
    force: options.Force = False,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Fit curves of yield against time, and find when extraction is all but complete."""
    from extractml.api.kinetics import kinetics

    result = kinetics(
        table,
        time=time,
        response=response or (),
        by=by or (),
        models=model or (),
        cumulative=cumulative,
        sheet=sheet,
        cells=cells,
    )
    deliver(result, only, format, output, figure, force, quiet)
