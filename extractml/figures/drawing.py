"""The job of drawing one figure. It imports little, so that a worker process starts quickly."""

import hashlib
import io
import pickle
from dataclasses import dataclass

import matplotlib

from extractml.figures.encoding import encoded
from extractml.figures.fonts import font_chain, installed_fonts, letters_without_font, quiet_fonts
from extractml.figures.page import MM_PER_INCH, Page
from extractml.version import __version__


@dataclass(frozen=True)
class Image:
    """A figure that has been drawn."""

    files: dict[str, bytes]  # by format
    inches: float  # its width
    missing_letters: str = ""  # those that no font could draw


@dataclass(frozen=True)
class DrawingJob:
    """A figure with its look and its formats. Calling it draws it, in any process."""

    page: Page
    formats: tuple[str, ...]
    font: str | None
    dpi: int
    width: float | None  # in millimetres; None for the page's usual one

    heavy = False  # this, `kind` and `size` are what `Workers` asks of a piece of work

    @property
    def kind(self) -> str:
        return type(self.page.panels[0]).__name__

    @property
    def size(self) -> int:
        return len(self.page.panels)

    @property
    def inches(self) -> float:
        return (self.width or self.page.usual_width) / MM_PER_INCH

    def __call__(self) -> Image:
        with quiet_fonts():
            canvas = self.page.drawn(self.inches * MM_PER_INCH, self.font)
            missing = letters_without_font(canvas.text, self.font)
        return Image(encoded(canvas, self.formats, self.dpi), self.inches, missing)

    def key(self) -> bytes:
        """A digest of all that decides how it looks."""
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream, protocol=4)  # only hashed, and never loaded
        pickler.fast = True  # equal values give equal bytes, whether or not they are the same object
        fonts = installed_fonts(font_chain(self.font))
        pickler.dump((__version__, matplotlib.__version__, self.font, fonts, self.dpi, self.inches, self.page))
        return hashlib.sha256(stream.getvalue()).digest()
