"""The `dose-response` command."""

from typing import Annotated, Any, Literal

from typer import Option

import extractml
from extractml.cli import options
from extractml.cli.lab_output import ONLY, Replicates, shows_lab_result


@shows_lab_result
def dose_response(
    table: options.Table,
    dose: Annotated[str | None, Option(help="The column of doses or concentrations.")] = None,
    response: Annotated[
        list[str] | None, Option("--response", "-r", help="A column of percentages. Default: all.")
    ] = None,
    sample: Annotated[list[str] | None, Option("--sample", "--by", help="A column that tells samples apart.")] = None,
    n: Replicates = None,
    only: Annotated[Literal["manuscript"] | None, ONLY] = None,
    **source: Any,
) -> Any:
    """Fit dose-response curves, and give each sample's IC50 with its limits."""
    return extractml.dose_response(table, dose=dose, response=response or (), sample=sample or (), n=n, **source)
