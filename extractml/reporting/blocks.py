"""What a report is made of. Every text is plain: each format escapes it in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from extractml.export.headers import header_of

MOST_PANELS = 12  # of one figure, which then fills a page
LONG_TABLE = 70  # rows; a longer table would break up the text, so it goes to the appendix


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    text: str
    lead: bool = False  # the answer itself, which stands out


@dataclass(frozen=True)
class Bullets:
    """A list with a bullet before each item."""

    items: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A table as HTML and Word show it, and as Excel holds it."""

    sheet: str  # tables with one sheet's name are stacked there
    caption: str
    shown: pd.DataFrame
    numbers: pd.DataFrame | None = None  # for Excel, where `shown` has numbers inside text
    keys: dict[str, str] = field(default_factory=dict)  # tell stacked tables apart
    appendix: bool = False  # folded away in HTML, and left out of Word


@dataclass(frozen=True)
class Image:
    """A figure that has been drawn."""

    png: bytes
    svg: bytes
    inches: float  # its width
    missing_letters: str = ""  # those that no font could draw


@dataclass(frozen=True)
class Figure:
    """A figure that is still to be drawn, by `draw(*arguments)`. Calling it does so, in any process."""

    name: str  # the stem of its files
    caption: str
    draw: Callable[..., Any]
    arguments: tuple[Any, ...]

    # What `Workers` asks of a piece of work.
    kind = "figure"
    size = 1
    heavy = False

    def __call__(self) -> Image:
        from extractml.figures.fonts import missing_letters
        from extractml.figures.style import render, styled
        from extractml.threads import one_thread

        with styled(), one_thread():
            figure = self.draw(*self.arguments)
            # Laid out once, and not again for each format.
            figure.get_layout_engine().execute(figure)
            figure.set_layout_engine("none")
            return Image(render(figure, "png"), render(figure, "svg"), figure.get_figwidth(), missing_letters(figure))


Block = Paragraph | Bullets | Table | Figure


@dataclass(frozen=True)
class Report:
    """A whole report, in no format yet."""

    title: str
    subtitle: str
    sections: dict[str, list[Block]]
    users_names: frozenset[str]  # the factors and responses, which stay as typed in a header

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in self.sections.values() for block in blocks]

    def numbers(self) -> dict[int, int]:
        """Numbers the figures and the main tables, alike for HTML and Word. The key is the block's id."""
        figures = [block for block in self.blocks if isinstance(block, Figure)]
        tables = [block for block in self.blocks if isinstance(block, Table) and not block.appendix]
        return {id(block): number for kind in (figures, tables) for number, block in enumerate(kind, 1)}

    def headers(self, table: pd.DataFrame) -> list[str]:
        """The headers of a table's columns, as a manuscript writes them."""
        return [header_of(str(name), self.users_names) for name in table.columns]
