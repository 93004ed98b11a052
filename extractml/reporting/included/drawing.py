"""Draws the lab steps' figures in the formats of the report's own."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import matplotlib

from extractml.config.figures import FiguresSpec
from extractml.figures.fonts import font_chain, installed_fonts, missing_letters
from extractml.plots.rendering import Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 24  # more would not fit on a page, so such a step has only its table


@dataclass(frozen=True)
class LabPlot:
    """A lab step's figure that is still to be drawn."""

    draw: Callable[[], "Figure"]

    def rendered(self, spec: FiguresSpec, formats: Collection[str]) -> Image:
        """Draws it with the font and the resolution that `report.figures` asks for."""
        # Imported here, as matplotlib's figures are slow to load and most reports include no lab step.
        from extractml.figures.style import render, styled

        fonts: Any = {}
        if spec.font:
            fonts = {"font.family": list(installed_fonts(font_chain(spec.font)))}
        with styled(), matplotlib.rc_context(fonts):
            figure = self.draw()
            files = {name: render(figure, name, spec.dpi) for name in formats}
            return Image(files, figure.get_figwidth(), missing_letters(figure))
