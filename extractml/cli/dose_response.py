"""The `dose-response` command."""

from typing import Annotated, Literal

from typer import Option

from extractml.cli import options
from extractml.cli.lab_output import Figure, deliver


def dose_response(
    table: options.Table,
    dose: Annotated[str | None, Option(help="The column of doses or concentrations.")] = None,
    response: Annotated[
        list[str] | None, Option("--response", "-r", help="A column of percentages. Default: all.")
    ] = None,
    sample: Annotated[list[str] | None, Option("--sample", "--by", help="A column that tells samples apart.")] = None,
    n: Annotated[
        int | None, Option("--n", "-n", min=2, max=10**6, help="The replicates behind each mean and SD.")
    ] = None,
    only: Annotated[Literal["manuscript"] | None, Option(help="Give just this table.")] = None,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    figure: Figure = None,
    output: options.Output = None,
    force: options.Force = False,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Fit dose-response curves, and give each sample's IC50 with its limits."""
    from extractml.api.dose_response import dose_response

    result = dose_response(
        table, dose=dose, response=response or (), sample=sample or (), n=n, sheet=sheet, cells=cells
    )
    deliver(result, only, format, output, figure, force, quiet)
