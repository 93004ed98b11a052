"""What single-factor, calibrate and kinetics share: a table and a figure for a manuscript."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from extractml.cli.output import say, show

if TYPE_CHECKING:
    from extractml.api.calibrate import Calibration
    from extractml.api.kinetics import Kinetics
    from extractml.api.single_factor import SingleFactor

Figure = Annotated[Path | None, Option("--figure", metavar="FILE", help="Draw a .png, .svg or .pdf file.")]


def deliver(
    result: "SingleFactor | Calibration | Kinetics",
    only: str | None,
    format: str | None,
    output: Path | None,
    figure: Path | None,
    force: bool,
    quiet: bool,
) -> None:
    """Shows all the tables, or `only` the one that the result holds under that name."""
    if figure:
        result = replace(result, findings=(*result.findings, *result.save_figure(figure, force)))
    if only:
        result = replace(result, title=only.capitalize(), table=getattr(result, only), details={})
    show(result, format, output, quiet)
    if figure and not quiet:
        say(f"Wrote {figure}")
