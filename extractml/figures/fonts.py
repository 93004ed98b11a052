"""The figures' fonts: common ones, so that a figure looks the same on a publisher's computer."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text

from extractml.errors import listing
from extractml.findings import Finding

# The first that is installed is used, and an SVG names them all. Liberation Sans has the widths of Arial.
_MAIN_FONTS = ("Arial", "Liberation Sans", "Helvetica", "DejaVu Sans")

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
    return {"font.family": ["sans-serif", *_installed(_FALLBACK_FONTS)], "font.sans-serif": list(_MAIN_FONTS)}


def missing_letters(figure: Figure) -> str:
    """The letters of a figure that none of its fonts can draw."""
    texts = "".join(text.get_text() for text in figure.findobj(Text))
    missing = [letter for letter in dict.fromkeys(texts) if not letter.isascii() and letter.isprintable()]
    for family in (_installed(_MAIN_FONTS)[0], *_installed(_FALLBACK_FONTS)):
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


def _installed(families: Iterable[str]) -> list[str]:
    installed = set(fontManager.get_font_names())
    return [family for family in families if family in installed]
