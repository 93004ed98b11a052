"""How the report's figures look."""

from typing import Annotated, Literal

from pydantic import Field

from extractml.config.base import Spec, one_or_more

FigureFormat = Literal["png", "svg", "pdf", "tif", "eps"]


class FiguresSpec(Spec):
    font: str | None = None
    """The typeface. Default: Arial, or else Liberation Sans, which has the same widths."""
    dpi: int = Field(300, ge=50, le=1200)
    """The resolution of PNG and TIFF files."""
    formats: Annotated[tuple[FigureFormat, ...], one_or_more(FigureFormat)] = ("png", "svg")
    """The files that are written for each figure."""
    hold: Literal["centre", "optimum"] = "centre"
    """Where the factors are held that a figure does not show."""
