"""The look that all figures share: journal column widths, colours that everyone can tell apart, text as typed."""

import io
import logging
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from extractml.errors import InputError
from extractml.figures.fonts import font_findings, font_settings, missing_letters
from extractml.findings import Finding
from extractml.outputs import write
from extractml.text import with_unit

# Okabe and Ito's palette.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
PURPLE = "#CC79A7"
ORANGE = "#E69F00"
SKY_BLUE = "#56B4E9"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY_BLUE, "#000000", "#999999")

# A journal's columns, in inches.
SINGLE_COLUMN = 85 / 25.4
DOUBLE_COLUMN = 175 / 25.4
DPI = 300

_LEGEND_ROOM = 55  # characters across a single column
_LEGEND_MARK = 6  # characters that a mark and its gaps take

# Without dates, the same figure is the same file. Light compression halves the time of a PNG.
_SAVING: dict[str, Any] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


@cache
def _settings() -> dict[Any, Any]:
    """Our changes to matplotlib's settings."""
    return {
        **font_settings(),
        "font.size": 7,
        "axes.titlesize": 7.5,
        "axes.titlelocation": "left",
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.formatter.useoffset": False,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "hatch.linewidth": 0.3,
        "text.parse_math": False,  # a column named $x_1$ shows as typed
        "svg.fonttype": "none",
        "svg.hashsalt": "extractml",
        "pdf.fonttype": 42,
    }


@contextmanager
def styled() -> Iterator[None]:
    """Applies the shared look. Figures must be both drawn and saved inside it."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(
    panels: int = 1, columns: int = 3, height: float = 2.1, projection: str | None = None
) -> tuple[Figure, list[Any]]:
    """Starts a figure and its panels, `height` inches a row. One panel is a column wide; more span the page."""
    if panels == 4 and columns == 3:
        columns = 2  # so that no panel stands alone in its row
    columns = min(columns, panels)
    rows = math.ceil(panels / columns)
    size = (DOUBLE_COLUMN, height * rows)
    if panels == 1:
        size = (SINGLE_COLUMN, height * 1.2)
    figure = Figure(size, dpi=DPI, layout="constrained")
    figure.get_layout_engine().set(wspace=0.05, hspace=0.05)  # type: ignore[union-attr, call-arg]
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index], projection=projection) for index in range(panels)]


def add_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    """Adds a legend below the panels, where it hides nothing."""
    columns = len(handles)
    height = 0.25
    length = sum(len(name) + _LEGEND_MARK for name in handles)
    if figure.get_figwidth() < DOUBLE_COLUMN and length > _LEGEND_ROOM:
        columns = 2
        height = 0.4
    figure.set_figheight(figure.get_figheight() + height)
    figure.legend(
        handles.values(), handles, loc="outside lower center", ncols=columns, columnspacing=1.2, handletextpad=0.4
    )


def thin_ticks(panel: Any, most: int = 5) -> None:
    """Sets fewer ticks where the numbers are long, so that they cannot run into each other."""
    low, high = panel.get_xlim()
    has_long_numbers = max(abs(low), abs(high)) >= 2000 or abs(high - low) < 0.02  # four digits or more
    panel.locator_params(axis="x", nbins=3 if has_long_numbers else most)
    panel.locator_params(axis="y", nbins=most)


def columns_for(panels: int) -> int:
    """Tells how many small panels go in a row: three, or four if they would need more than two rows."""
    return 4 if panels > 6 else 3


def shortened(name: str, most: int = 26) -> str:
    """Cuts a name to at most so many characters."""
    if len(name) <= most:
        return name
    return f"{name[: most - 1]}…"


def wrapped(text: str, width: int = 32) -> str:
    """Breaks a title or label into lines that fit a panel."""
    return textwrap.fill(text, width)


def axis_label(name: str, unit: str | None = None, width: int = 32) -> str:
    """Labels an axis as a table's column is labelled, in lines that fit a panel."""
    return wrapped(with_unit(name, unit), width)


def render(figure: Figure, kind: str) -> bytes:
    """Makes the content of a `png`, `svg` or `pdf` file."""
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=DPI, **_SAVING[kind])
    return stream.getvalue()


def save_figure(figure: Figure, path: Path) -> tuple[Finding, ...]:
    """Saves a figure in the format that the file's ending names, and tells of letters that could not be drawn."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _SAVING:
        raise InputError(f"{path}: a figure's name ends in .png, .svg or .pdf.")
    write(path, render(figure, kind))
    return font_findings(missing_letters(figure))
