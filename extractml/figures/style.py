"""The look of the lab steps' figures, which are drawn on matplotlib's own axes."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from extractml.errors import InputError
from extractml.figures.encoding import VECTOR_SETTINGS, tiff_of
from extractml.figures.fonts import font_findings, font_settings, missing_letters, quiet_fonts
from extractml.figures.page import DOUBLE_COLUMN_MM, MM_PER_INCH, SINGLE_COLUMN_MM
from extractml.figures.palette import COLOURS
from extractml.findings import Finding
from extractml.outputs import write

# A journal's columns, in inches.
SINGLE_COLUMN = SINGLE_COLUMN_MM / MM_PER_INCH
DOUBLE_COLUMN = DOUBLE_COLUMN_MM / MM_PER_INCH
DPI = 300

# Without dates, the same figure is the same file. Light compression halves the time of a PNG.
_SAVING: dict[str, Any] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "eps": {},
}


@cache
def _settings() -> dict[Any, Any]:
    """Our changes to matplotlib's settings."""
    return {
        **font_settings(),
        **VECTOR_SETTINGS,
        "font.size": 7,
        "axes.titlesize": 7.5,
        "axes.titlelocation": "left",
        "axes.linewidth": 0.6,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.formatter.useoffset": False,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "text.parse_math": False,  # a column named $x_1$ shows as typed
    }


@contextmanager
def styled() -> Iterator[None]:
    """Applies the shared look. Figures must be both drawn and saved inside it."""
    with matplotlib.rc_context(_settings()), quiet_fonts():
        yield


def new_figure(panels: int = 1, columns: int = 3, height: float = 2.1) -> tuple[Figure, list[Any]]:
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
    return figure, [figure.add_subplot(grid[index]) for index in range(panels)]


def shortened(name: str, most: int = 26) -> str:
    """Cuts a name to at most so many characters."""
    if len(name) <= most:
        return name
    return f"{name[: most - 1]}…"


def render(figure: Figure, kind: str, dpi: int = DPI) -> bytes:
    """Makes the content of a `png`, `tif`, `svg`, `pdf` or `eps` file."""
    if kind == "tif":
        return tiff_of(Image.open(io.BytesIO(render(figure, "png", dpi))), dpi)
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=dpi, **_SAVING[kind])
    return stream.getvalue()


def save_figure(figure: Figure, path: Path) -> tuple[Finding, ...]:
    """Saves a figure in the format that the file's ending names, and tells of letters that could not be drawn."""
    kind = path.suffix.lower().removeprefix(".").replace("tiff", "tif")
    if kind not in (*_SAVING, "tif"):
        raise InputError(f"{path}: a figure's name ends in .png, .tif, .svg, .pdf or .eps.")
    write(path, render(figure, kind))
    return font_findings(missing_letters(figure))
