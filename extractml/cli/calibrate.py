"""The `calibrate` command."""

from typing import Annotated, Any, Literal

from typer import Option

import extractml
from extractml.cli import options
from extractml.cli.lab_output import ONLY, shows_lab_result


@shows_lab_result
def calibrate(
    table: options.Table,
    concentration: Annotated[str | None, Option(help="The column of known concentrations.")] = None,
    signal: Annotated[
        list[str] | None, Option(help="The absorbance or area column. Repeat it for repeated readings.")
    ] = None,
    samples: Annotated[str | None, Option(metavar="TABLE", help="A second table, of samples to read off.")] = None,
    dilution: Annotated[float, Option(help="How many times the extract was diluted.")] = 1,
    volume: Annotated[float | None, Option(help="The extract's volume in mL, for a yield in mg/g.")] = None,
    mass: Annotated[float | None, Option(help="The mass that was extracted, in g.")] = None,
    unit: Annotated[str | None, Option(help="The concentration's unit, such as ug/mL, if no header says.")] = None,
    weight: Annotated[Literal["none", "1/x", "1/x2"], Option(help="For scatter that grows with x.")] = "none",
    within: Annotated[
        tuple[float, float] | None, Option("--range", metavar="LOW HIGH", help="Use only these standards.")
    ] = None,
    exclude_row: Annotated[list[int] | None, Option(help="A data row to leave out, counted from 1.")] = None,
    only: Annotated[Literal["curve", "standards", "samples", "checks", "manuscript"] | None, ONLY] = None,
    **source: Any,
) -> Any:
    """Fit a standard curve, and work out concentrations, yields, precision and recovery."""
    return extractml.calibrate(
        table,
        concentration=concentration,
        signal=signal or (),
        samples=samples,
        dilution=dilution,
        volume=volume,
        mass=mass,
        unit=unit,
        weight=weight,
        within=within,
        exclude_rows=exclude_row or (),
        **source,
    )
