"""What a report is made of. Every text is plain: each format escapes it in its own way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

MOST_PANELS = 12  # of one figure, which then fills a page


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: bool = False  # the answer itself


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    sheet: str  # tables with one sheet's name are stacked there
    caption: str
    shown: pd.DataFrame
    numbers: pd.DataFrame | None = None  # for Excel, where `shown` has numbers inside text
    keys: dict[str, str] = field(default_factory=dict)  # tell stacked tables apart
    appendix: bool = False  # folded away in HTML, and left out of Word


@dataclass(frozen=True)
class Image:
    png: bytes
    svg: bytes
    inches: float  # its width


@dataclass(frozen=True)
class Figure:
    """Called, it draws itself; so it is also a job for `Workers`."""

    name: str  # the stem of its files
    caption: str
    draw: Callable[..., Any]
    arguments: tuple[Any, ...]
    kind, size, heavy = "figure", 1, False

    def __call__(self) -> Image:
        from extractml.figures.style import render, styled
        from extractml.threads import one_thread

        with styled(), one_thread():
            figure = self.draw(*self.arguments)
            # Laid out once, and not again for each format.
            figure.get_layout_engine().execute(figure)
            figure.set_layout_engine("none")
            return Image(render(figure, "png"), render(figure, "svg"), figure.get_figwidth())


Block = Paragraph | Bullets | Table | Figure


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: dict[str, list[Block]]
    own_names: frozenset[str]  # the user's, which stay as typed even if one of our columns has the same name

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in self.sections.values() for block in blocks]

    def numbers(self) -> dict[int, int]:
        """Each figure's and each main table's number, by the block's id; the same in HTML and Word."""
        figures = [block for block in self.blocks if isinstance(block, Figure)]
        tables = [block for block in self.blocks if isinstance(block, Table) and not block.appendix]
        return {id(block): number for kind in (figures, tables) for number, block in enumerate(kind, 1)}

    def headers(self, table: pd.DataFrame) -> list[str]:
        return [self._header(str(name)) for name in table.columns]

    def _header(self, name: str) -> str:
        if name in HEADERS and name not in self.own_names:
            return HEADERS[name]
        theirs = any(name == own or name.startswith((f"{own} ", f"{own}_")) for own in self.own_names)
        return name if theirs else name[:1].upper() + name[1:].replace("_", " ")


HEADERS = {
    **{
        name: name.upper()
        for name in ("ss", "ms", "f", "se", "sd", "vif", "mse", "rmse", "mae", "tic", "vsr", "dffits")
    },
    **{name: name for name in ("df", "p", "n", "r", "t")},
    "r2": "R²",
    "adjusted_r2": "Adjusted R²",
    "predicted_r2": "Predicted R²",
    "train_r2": "Training R²",
    "train_rmse": "Training RMSE",
    "lack_of_fit_p": "Lack-of-fit p",
    "actual_se": "SE (actual)",
    "actual_p": "p (actual)",
    "aicc": "AICc",
    "cooks_distance": "Cook's distance",
    "mre_pct": "MRE %",
    "sep_pct": "SEP %",
    "discrepancy_pct": "Discrepancy %",
    "validation_mse": "Validation MSE",
    "vsr_low": "VSR, low",
    "vsr_high": "VSR, high",
    "sobol_first": "Sobol, first order",
    "sobol_total": "Sobol, total",
}
