"""The command `plot`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import extractml
from extractml.cli import options
from extractml.cli.assignments import factor_values
from extractml.cli.output import explain_result
from extractml.cli.shared import on_study
from extractml.errors import InputError

_KINDS = (
    "surface, contour, profiles, overlay, desirability, pareto-front, optimum-search, progress, predicted, regression, "
    "deviations, comparison, residuals, pareto, half-normal, importance, convergence, learning-curves, hidden-sizes "
    "or networks."
)


@on_study
def plot(
    path: options.Study,
    kind: Annotated[str, Argument(metavar="KIND", help=_KINDS, show_default=False)],
    output: Annotated[
        Path,
        Option("--output", "-o", help="A .png, .tif, .svg, .pdf or .eps file; or .csv or .xlsx for the numbers."),
    ],
    response: Annotated[
        list[str] | None, Option("--response", help="A response to draw; may be repeated. Default: all.")
    ] = None,
    model: options.Model = None,
    x: Annotated[str | None, Option("--x", metavar="FACTOR", help="The factor that runs across.")] = None,
    y: Annotated[str | None, Option("--y", metavar="FACTOR", help="The factor that runs up.")] = None,
    hold: Annotated[
        list[str] | None,
        Option("--hold", help="Where the other factors are: centre, optimum, or FACTOR=VALUE (may be repeated)."),
    ] = None,
    view: Annotated[
        str | None, Option("--view", metavar="ELEVATION,AZIMUTH", help="A surface's view in degrees, as in 25,-130.")
    ] = None,
    whole_range: Annotated[
        bool, Option("--whole-range", help="Draw all of each factor's levels, not only coded -1 to +1.")
    ] = False,
    font: Annotated[str | None, Option("--font", help="The typeface. Default: Arial.")] = None,
    dpi: Annotated[int | None, Option("--dpi", help="Of a PNG or TIFF file. Default: 300.")] = None,
    width: Annotated[
        float | None, Option("--width", metavar="MM", help="Default: 85, 130 or 175, by the panels in a row.")
    ] = None,
    force: options.Force = False,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Draw one figure for a journal, or write the numbers behind it."""
    result = extractml.plot(
        path,
        kind,
        output,
        response=response,
        model=model,
        x=x,
        y=y,
        hold=_held(hold),
        view=_angles(view),
        whole_range=whole_range or None,
        font=font,
        dpi=dpi,
        width=width,
        force=force,
        **study,
    )
    explain_result(result, output, quiet)


def _held(texts: list[str] | None) -> str | dict[str, str] | None:
    if texts and len(texts) == 1 and "=" not in texts[0]:
        return texts[0].replace("center", "centre")
    return factor_values(texts, "hold")


def _angles(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        elevation, azimuth = map(float, text.split(","))
    except ValueError:
        raise InputError(f"write two angles, as in 25,-130, not '{text}'.", argument="view") from None
    return elevation, azimuth
