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
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

from extractml.errors import InputError
from extractml.files import replacing
from extractml.text import with_unit

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "os^Dv<>P"
SINGLE_COLUMN, DOUBLE_COLUMN = 85 / 25.4, 175 / 25.4  # inches
DPI = 300
# Without dates, the same figure is the same file. Light compression halves the time of a PNG.
_SAVING: dict[str, Any] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}

# DejaVu Sans comes with matplotlib; the others fill in Chinese, Japanese and Korean on Windows, macOS and Linux.
_FALLBACK_FONTS = (
    *("Microsoft YaHei", "SimHei", "Malgun Gothic", "Yu Gothic", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Droid Sans Fallback"),
)


@cache
def _settings() -> dict[Any, Any]:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": ["DejaVu Sans", *(font for font in _FALLBACK_FONTS if font in installed)],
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
    """Draw and save inside this."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(
    panels: int = 1, columns: int = 3, height: float = 2.1, projection: str | None = None
) -> tuple[Figure, list[Any]]:
    """A figure and its panels, `height` inches a row. One panel is a journal's column wide; more span the page."""
    columns = 2 if panels == 4 and columns == 3 else min(columns, panels)
    rows = math.ceil(panels / columns)
    size = (SINGLE_COLUMN, height * 1.2) if panels == 1 else (DOUBLE_COLUMN, height * rows)
    figure = Figure(size, dpi=DPI, layout="constrained")
    figure.get_layout_engine().set(wspace=0.05, hspace=0.05)  # type: ignore[union-attr, call-arg]
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index], projection=projection) for index in range(panels)]


def add_legend(figure: Figure, handles: Mapping[str, Any]) -> None:
    """Below the panels, where it hides nothing."""
    crowded = figure.get_figwidth() < DOUBLE_COLUMN and sum(len(name) + 6 for name in handles) > 55
    columns = 2 if crowded else len(handles)
    figure.set_figheight(figure.get_figheight() + (0.4 if crowded else 0.25))
    figure.legend(
        handles.values(), handles, loc="outside lower center", ncols=columns, columnspacing=1.2, handletextpad=0.4
    )


def thin_ticks(panel: Any, most: int = 5) -> None:
    """Fewer ticks where the numbers are long, so that they cannot run into each other."""
    low, high = panel.get_xlim()
    long = max(abs(low), abs(high)) >= 2000 or abs(high - low) < 0.02
    panel.locator_params(axis="x", nbins=3 if long else most)
    panel.locator_params(axis="y", nbins=most)


def shortened(name: str, most: int = 26) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def axis_label(name: str, unit: str | None = None, width: int = 32) -> str:
    return textwrap.fill(with_unit(name, unit), width)


def render(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=DPI, **_SAVING[kind])
    return stream.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _SAVING:
        raise InputError(f"{path}: a figure's name ends in .png, .svg or .pdf.")
    with replacing(path) as scratch:
        scratch.write_bytes(render(figure, kind))
