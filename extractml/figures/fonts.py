"""The figures' fonts: common ones, so that a figure looks the same on a publisher's computer."""

import logging
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from extractml.errors import InputError, listing, nearest
from extractml.findings import Finding

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The first that is installed is used, and an SVG names them all. Liberation Sans has the widths of Arial.
_MAIN_FONTS = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")
# The free fonts with the same widths, which stand in for one that is not installed.
_TWINS = {
    "Arial": ("Liberation Sans", "Arimo", "Helvetica"),
    "Helvetica": ("Arial", "Liberation Sans", "Arimo"),
    "Times New Roman": ("Liberation Serif", "Tinos", "STIXGeneral"),
    "Times": ("Times New Roman", "Liberation Serif", "Tinos", "STIXGeneral"),
    "Calibri": ("Carlito",),
    "Cambria": ("Caladea",),
    "Courier New": ("Liberation Mono", "Cousine"),
}

# These fill in the letters that the main font lacks, on Windows, macOS and Linux.
_FALLBACK_FONTS = (
    "DejaVu Sans",  # symbols; it comes with matplotlib
    # Chinese, Japanese and Korean.
    *("Microsoft YaHei", "SimHei", "Malgun Gothic", "Yu Gothic", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Droid Sans Fallback"),
    # Thai, and the scripts of India.
    *("Leelawadee UI", "Tahoma", "Thonburi", "Noto Sans Thai"),
    *("Nirmala UI", "Kohinoor Devanagari", "Noto Sans Devanagari"),
)


@cache
def font_settings() -> dict[str, Any]:
    """Matplotlib's settings for these fonts."""
    return {"font.family": ["sans-serif", *installed_fonts(_FALLBACK_FONTS)], "font.sans-serif": list(_MAIN_FONTS)}


@cache
def font_chain(font: str | None) -> tuple[str, ...]:
    """The fonts in which each letter is sought, for a font that the user named, or else for the usual one."""
    if font is None:
        return tuple(dict.fromkeys([*_MAIN_FONTS, *installed_fonts(_FALLBACK_FONTS)]))
    known = {name.casefold(): name for name in (*fontManager.get_font_names(), *_TWINS)}
    name = known.get(font.strip().casefold(), font)
    families = (name, *_TWINS.get(name, ()))
    if name == _MAIN_FONTS[0]:
        families = _MAIN_FONTS
    if not installed_fonts(families):
        hint = nearest(font, sorted(set(fontManager.get_font_names())))
        raise InputError(f"the font '{font}' is not installed on this computer. {hint}", argument="font")
    return tuple(dict.fromkeys([*families, *installed_fonts(_FALLBACK_FONTS)]))


@contextmanager
def quiet_fonts() -> Iterator[None]:
    """Silences matplotlib on fonts and letters that it lacks. `font_findings` tells the user what matters."""
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def missing_letters(figure: "Figure") -> str:
    """The letters of a figure that none of its fonts can draw."""
    return letters_without_font("".join(text.get_text() for text in figure.findobj(Text)))


def letters_without_font(text: str, font_name: str | None = None) -> str:
    """The letters of a text that neither this font nor those behind it can draw."""
    missing = [letter for letter in dict.fromkeys(text) if not letter.isascii() and letter.isprintable()]
    for family in installed_fonts(font_chain(font_name)):
        if not missing:
            break
        font = get_font(findfont(FontProperties(family=[family])))
        missing = [letter for letter in missing if not font.get_char_index(ord(letter))]
    return "".join(missing)


def font_findings(letters: str) -> tuple[Finding, ...]:
    """A finding about the letters that could not be drawn, if there are any."""
    if not letters:
        return ()
    message = (
        f"The figures' fonts on this computer lack {listing(dict.fromkeys(letters))}, so these show as boxes in PNG "
        "and PDF files. Use the SVG, which keeps them as text, or write the names in other letters."
    )
    return (Finding("missing-letters", message),)


def installed_fonts(families: Iterable[str]) -> list[str]:
    """Those of the families that this computer has."""
    installed = set(fontManager.get_font_names())
    return [family for family in families if family in installed]
