"""Turns a canvas into the content of files."""

import io
import struct
import zlib
from collections.abc import Collection
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from PIL import Image

from extractml.errors import InputError
from extractml.figures.canvas import Canvas
from extractml.figures.fonts import quiet_fonts
from extractml.figures.lettering import POINTS_PER_INCH

_RASTER_FORMATS = ("png", "tif")

_MOST_PIXELS = 150_000_000  # a full page at 1200 dpi; each takes ten bytes of memory
_METRES_PER_INCH = 0.0254
# Text stays text, and fonts are embedded as TrueType, as publishers ask.
VECTOR_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "extractml", "pdf.fonttype": 42, "ps.fonttype": 42}
# Without dates, the same figure is the same file.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "eps": None}


def encoded(canvas: Canvas, formats: Collection[str], dpi: int) -> dict[str, bytes]:
    """Makes a file's content for each format. The raster formats share one rendering."""
    files = {}
    with quiet_fonts():
        if any(name in _RASTER_FORMATS for name in formats):
            picture = _picture(canvas, dpi)
        for name in formats:
            if name == "png":
                files[name] = _png(picture, dpi)
            elif name == "tif":
                files[name] = tiff_of(picture, dpi)
            elif name == "svg":
                files[name] = _svg(canvas)
            else:
                files[name] = _vector(canvas, name)
    return files


def _picture(canvas: Canvas, dpi: int) -> Image.Image:
    width = round(canvas.width / POINTS_PER_INCH * dpi)
    height = round(canvas.height / POINTS_PER_INCH * dpi)
    if width * height > _MOST_PIXELS:
        raise InputError(
            f"the figure would have {width} × {height} pixels, and the limit is {_MOST_PIXELS // 10**6} million. "
            "Lower the dpi or the width, or ask for PDF, which is sharp at any size.",
            argument="dpi",
        )
    renderer = RendererAgg(width, height, dpi)
    np.asarray(renderer.buffer_rgba()).fill(255)
    canvas.render(renderer)
    return Image.frombuffer("RGBX", (width, height), renderer.buffer_rgba(), "raw", "RGBX", 0, 1)


def _png(picture: Image.Image, dpi: int) -> bytes:
    """Writes an RGB PNG with no filter. Pillow tries every filter on each row, which takes three times as long."""
    width, height = picture.size
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # each starts with its filter's number
    rows[:, 1:] = np.frombuffer(picture.tobytes("raw", "RGB"), np.uint8).reshape(height, -1)
    per_metre = round(dpi / _METRES_PER_INCH)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + zlib.compress(rows.data, 1),
        b"IEND",
    )
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"".join([b"\x89PNG\r\n\x1a\n", *framed])


def tiff_of(picture: Image.Image, dpi: int) -> bytes:
    """Writes a TIFF as publishers ask: RGB, with LZW compression."""
    stream = io.BytesIO()
    picture.convert("RGB").save(stream, "tiff", compression="tiff_lzw", dpi=(dpi, dpi))
    return stream.getvalue()


def _svg(canvas: Canvas) -> bytes:
    stream = io.StringIO()
    with matplotlib.rc_context(VECTOR_SETTINGS):
        renderer = RendererSVG(canvas.width, canvas.height, stream, metadata={"Date": None})
        canvas.render(renderer)
        renderer.finalize()
    return stream.getvalue().encode()


class _CanvasArtist(Artist):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.canvas = canvas

    def draw(self, renderer: Any) -> None:
        self.canvas.render(renderer)


def _vector(canvas: Canvas, name: str) -> bytes:
    """Writes a PDF or EPS file, whose fonts only a whole `Figure` embeds."""
    from matplotlib.figure import Figure  # slow to import

    stream = io.BytesIO()
    # A user's own settings, such as a tight bounding box, must not change the size.
    with matplotlib.rc_context(VECTOR_SETTINGS | {"savefig.bbox": None, "text.usetex": False}):
        figure = Figure((canvas.width / POINTS_PER_INCH, canvas.height / POINTS_PER_INCH))
        figure.set_layout_engine("none")
        figure.add_artist(_CanvasArtist(canvas))
        figure.savefig(stream, format=name, dpi=POINTS_PER_INCH, facecolor="white", metadata=_METADATA[name])
    return stream.getvalue()
