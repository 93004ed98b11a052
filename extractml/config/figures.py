"""How figures look, in the report and from `plot`."""

from typing import Annotated, Literal

from pydantic import Field

from extractml.config.base import Spec, one_or_more

FigureFormat = Literal["png", "svg", "pdf", "tif", "eps"]
Hold = Literal["centre", "optimum"] | dict[str, float | str]
# From nearly level to nearly overhead, and any way round.
View = tuple[Annotated[float, Field(ge=5, le=80)], Annotated[float, Field(ge=-360, le=360)]]


class FiguresSpec(Spec):
    font: str | None = None
    """The typeface. Default: Arial, or else Liberation Sans, which has the same widths."""
    dpi: int = Field(300, ge=50, le=1200)
    """The resolution of PNG and TIFF files."""
    width: float | None = Field(None, ge=50, le=400)
    """In millimetres. Default: 85, 130 or 175, by the panels in a row."""
    formats: Annotated[tuple[FigureFormat, ...], one_or_more(FigureFormat)] = ("png", "svg")
    """The files that are written for each figure."""
    hold: Hold = "centre"
    """Where the factors are held that a figure does not show: `centre`, `optimum`, or some factors' values."""
    pairs: tuple[tuple[str, str], ...] = Field((), max_length=15)
    """The pairs of factors to draw, as in `[[time, ethanol]]`. Default: all, or the most important."""
    view: View | None = None
    """A surface's elevation and azimuth, in degrees. Default: from its lowest corner."""
    whole_range: bool = False
    """Draw each factor over all its levels, and not only from coded −1 to +1."""
