"""What is asked of a kind of figure, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from extractml.config.figures import Hold, View
from extractml.errors import InputError
from extractml.figures.page import Page

MOST_PANELS = 12  # of one figure, which then fills a page


@dataclass(frozen=True)
class Request:
    """What to draw. Whatever is left out follows the choice of models and `report.figures`."""

    responses: tuple[str, ...] = ()
    models: tuple[tuple[str, str], ...] = ()  # each a response and a label, in place of the chosen ones
    x: str | None = None
    y: str | None = None
    hold: Hold | None = None
    view: View | None = None
    whole_range: bool | None = None
    summary: bool = False  # one figure for all the responses, and not one for each


@dataclass(frozen=True)
class Plot:
    """A planned figure."""

    name: str  # the stem of its files
    caption: str
    drawing: Page
    numbers: Callable[[], pd.DataFrame]  # what it shows, as a table


class NothingToPlot(InputError):
    """The study cannot have this kind of figure. The message says why."""
